-- The side windows: one for the whole conversation, and one for each other run. None takes focus.
local buffers = require("thought.buffers")
local highlighting = require("thought.highlighting")
local page = require("thought.page")
local windows = require("thought.windows")

local M = {}

local namespace = vim.api.nvim_create_namespace("thought.panel")

---@class thought.Turn
---@field run thought.Run
---@field page thought.Page
---@field top integer The number of lines above it

---@type table<integer, thought.Turn[]> By buffer
local panels = {}

---@param id string A run's
---@return integer? buf, integer? index
local function find(id)
  for buf, turns in pairs(panels) do
    for index, turn in ipairs(turns) do
      if turn.run.id == id then
        return buf, index
      end
    end
  end
end

---@param buf integer
---@return thought.Run
local function last_run(buf)
  return panels[buf][#panels[buf]].run
end

---The digits are keys only while a run asks, since they are counts otherwise.
---@param buf integer
local function map_options(buf)
  local asker = vim.iter(panels[buf]):find(function(turn)
    return turn.run.asking
  end)
  local options = asker and asker.run.asking.options or {}
  for number = 1, math.max(#options, vim.b[buf].thought_options or 0) do
    if options[number] then
      vim.keymap.set("n", tostring(number), function()
        require("thought.client").execute("answer", { run = asker.run.id, option = number - 1 })
      end, { buffer = buf, desc = options[number] })
    else
      vim.keymap.del("n", tostring(number), { buffer = buf })
    end
  end
  vim.b[buf].thought_options = #options
end

---@param command string
---@return integer buf
local function create(command)
  local buf = buffers.scratch(command)
  vim.bo[buf].undolevels = -1
  -- The conversation outlasts its window.
  vim.bo[buf].bufhidden = command == "reason" and "hide" or "wipe"
  -- Not "markdown", which would wake the plugins that fetch images.
  vim.bo[buf].filetype = "thought"
  highlighting.start(buf)
  require("thought.keys").map(buf, command)
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buf,
    callback = function()
      panels[buf] = nil
    end,
  })
  return buf
end

---Takes over the window of this command's last run, or else stacks under the other panels.
---@param buf integer
---@param command string
---@return integer win
local function place(buf, command)
  local above
  for _, win in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    local shown = vim.api.nvim_win_get_buf(win)
    local run = panels[shown] and last_run(shown)
    if run and run.command == command and run.state ~= "running" then
      vim.api.nvim_win_set_buf(win, buf)
      return win
    end
    above = run and win or above
  end
  return above and vim.api.nvim_open_win(buf, false, { split = "below", win = above })
    or windows.open_beside(buf)
end

---@param win integer
local function scroll_to_end(win)
  -- From the top, so that the text fills a window that has grown.
  vim.api.nvim_win_call(win, function()
    vim.fn.winrestview({ topline = 1 })
  end)
  vim.api.nvim_win_set_cursor(win, { vim.fn.line("$", win), 0 })
end

---Writes a turn and all below it, leaving alone the lines that have not changed.
---@param buf integer
---@param from integer The turn's index
local function write(buf, from)
  local turns, lines, spans = panels[buf], {}, {}
  local top = turns[from].top
  local function add(part)
    for _, span in ipairs(part.spans) do
      table.insert(spans, { top + #lines + span.row - 1, span })
    end
    vim.list_extend(lines, part.lines)
  end
  for index = from, #turns do
    turns[index].top = top + #lines
    add(turns[index].page)
    local after = turns[index + 1]
    vim.list_extend(lines, after and not after.run.followUp and { "", "---", "" } or { "" })
  end
  add(page.footer(last_run(buf)))

  local shown, same = vim.api.nvim_buf_get_lines(buf, top, -1, false), 0
  while same < #lines and lines[same + 1] == shown[same + 1] do
    same = same + 1
  end
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, top + same, -1, false, vim.list_slice(lines, same + 1))
  vim.bo[buf].modifiable = false
  vim.api.nvim_buf_clear_namespace(buf, namespace, top, -1)
  for _, placed in ipairs(spans) do
    local row, span = unpack(placed)
    local look = { end_col = span.last, hl_group = span.highlight }
    vim.api.nvim_buf_set_extmark(buf, namespace, row, span.first, look)
  end
end

---A window follows the text for as long as its cursor is on the last line.
---@param win integer
---@return boolean
local function is_following(win)
  return vim.fn.line(".", win) == vim.fn.line("$", win)
end

---@param buf integer
---@param from integer The first turn that has changed
local function redraw(buf, from)
  local wins = vim.fn.win_findbuf(buf)
  local following = vim.tbl_filter(is_following, wins)
  write(buf, from)
  map_options(buf)
  vim.iter(following):each(scroll_to_end)
  for _, win in ipairs(wins) do
    windows.set_title(win, page.summary(last_run(buf)))
  end
end

---A finished run puts its conclusion first, where following the text may have hidden it.
---@param buf integer
local function bring_start_into_view(buf)
  local start = panels[buf][#panels[buf]].top + 1
  for win in vim.iter(vim.fn.win_findbuf(buf)):filter(is_following) do
    if vim.fn.line("w0", win) > start then
      vim.api.nvim_win_call(win, function()
        vim.fn.winrestview({ topline = start, lnum = start })
      end)
    end
  end
end

---@return thought.Turn? turn The one under the cursor, if that is in a panel
function M.current()
  return vim.iter(panels[vim.api.nvim_get_current_buf()] or {}):rfind(function(turn)
    return turn.top < vim.fn.line(".")
  end)
end

---@return integer? buf
function M.conversation()
  return vim.iter(vim.tbl_keys(panels)):find(function(buf)
    return last_run(buf).command == "reason"
  end)
end

---@param id string
---@return thought.Run? run If it is in the conversation
function M.run(id)
  local buf, index = find(id)
  return buf and panels[buf][index].run
end

---Gives a panel a window in this tab page, scrolled to its end.
---@param buf integer
---@return integer win
function M.reveal(buf)
  local win = vim.fn.bufwinid(buf)
  if win == -1 then
    win = place(buf, last_run(buf).command)
    windows.style_for_prose(win)
    vim.wo[win][0].conceallevel, vim.wo[win][0].concealcursor = 2, "nc"
    windows.set_title(win, page.summary(last_run(buf)))
  end
  scroll_to_end(win)
  return win
end

---@param run thought.Run
---@param reveal boolean Whether to open a window for it if there is none
---@return boolean in_view
function M.show(run, reveal)
  local buf, index = find(run.id)
  if buf and index then
    panels[buf][index].run, panels[buf][index].page = run, page.of(run)
  elseif reveal then
    buf = run.command == "reason" and M.conversation() or create(run.command)
    panels[buf] = panels[buf] or {}
    index = math.max(#panels[buf], 1)
    table.insert(panels[buf], { run = run, page = page.of(run), top = 0 })
  else
    return false
  end
  redraw(buf, index)
  if reveal then
    M.reveal(buf)
  end
  if run.state ~= "running" and last_run(buf) == run then
    bring_start_into_view(buf)
  end
  return vim.fn.bufwinid(buf) ~= -1
end

---@param run thought.Run
function M.close(run)
  local buf = find(run.id)
  if buf then
    vim.api.nvim_buf_delete(buf, { force = true })
  end
  for other in pairs(panels) do
    vim.iter(vim.fn.win_findbuf(other)):filter(is_following):each(scroll_to_end)
  end
end

return M
