-- The side window that shows a run. It never takes focus, and shows model text as plain text.
local buffers = require("thought.buffers")

local M = {}

local namespace = vim.api.nvim_create_namespace("thought.panel")
local LINE_LINK = "()%[([^%[%]]+)%]%(%a+:%S-#L(%d+)%S-%)()"
local ANSWER_KEYS = {
  {},
  { { "a ask more · x explain in full", "Comment" } },
  { { "<CR> go to line · Y copy · q close", "Comment" } },
}

---@class thought.Panel
---@field run thought.Run
---@field links {row: integer, first: integer, last: integer, line: integer}[]

---@type table<integer, thought.Panel> By buffer
local panels = {}

---@param run thought.Run
---@return boolean
local function went_wrong(run)
  return run.state == "failed" or run.state == "incomplete"
end

---@param run thought.Run
---@return integer? buf
local function buffer_of(run)
  return (
    vim.iter(pairs(panels)):find(function(_, panel)
      return panel.run.id == run.id and panel.run.state == "running"
    end)
  )
end

---Reduces links to their labels. Concealing their long targets would leave gaps in wrapped text.
---@param markdown string
---@return string[] lines, table[] links
local function extract_links(markdown)
  local lines, links = vim.split(vim.trim(markdown), "\r?\n"), {}
  for row, text in ipairs(lines) do
    local removed = 0
    lines[row] = text:gsub(LINE_LINK, function(start, label, line, stop)
      local first = start - 1 - removed
      removed = removed + stop - start - #label
      links[#links + 1] = { row = row, first = first, last = first + #label, line = tonumber(line) }
      return label
    end)
  end
  return lines, links
end

---Goes to the line named under the cursor, or else next on its row.
---@param panel thought.Panel
local function follow_link(panel)
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local link = vim.iter(panel.links):find(function(candidate)
    return candidate.row == row and column < candidate.last
  end)
  local buf = link and buffers.find(panel.run.uri)
  if buf then
    local win = vim.fn.bufwinid(buf)
    vim.api.nvim_set_current_win(win ~= -1 and win or M.open_window(buf))
    vim.cmd.normal({ link.line .. "G^zv", bang = true })
  elseif link then
    vim.notify("The buffer that this answer is about has been closed.", vim.log.levels.WARN)
  end
end

---@param buf integer
---@param panel thought.Panel
local function map_keys(buf, panel)
  local function map(key, description, action)
    vim.keymap.set("n", key, action, { buffer = buf, desc = description })
  end
  map("q", "Close", "<Cmd>bwipeout<CR>")
  map("<C-c>", "Cancel", function()
    if panel.run.state == "running" then
      require("thought.client").execute("cancel", { run = panel.run.id })
    end
  end)
  map("Y", "Copy", function()
    vim.fn.setreg(vim.v.register, (extract_links(panel.run.preview)))
  end)
  if panel.run.command == "reason" then
    map("a", "Ask a follow-up question", "<Cmd>Thought followup<CR>")
    map("x", "Explain in full", "<Cmd>Thought full<CR>")
    map("<CR>", "Go to the line", function()
      follow_link(panel)
    end)
  end
end

---@param run thought.Run
---@return string # The model, once it is known, and how the run stands
function M.summary(run)
  local model = ("%s (%s) · "):format(run.model, run["local"] and "local" or "remote")
  return (run.model ~= "" and model or "") .. (went_wrong(run) and run.state or run.message)
end

---@return thought.Run? run The one shown in the current window
function M.current()
  return (panels[vim.api.nvim_get_current_buf()] or {}).run
end

---@param buf integer
---@return integer win
function M.open_window(buf)
  return vim.api.nvim_open_win(buf, false, { split = "right", win = -1 })
end

---Takes over the window of this command's last run, or else stacks under the other panels.
---@param buf integer
---@param command string
---@return integer win
local function place(buf, command)
  local above
  for _, win in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    local shown = panels[vim.api.nvim_win_get_buf(win)]
    if shown and shown.run.command == command and shown.run.state ~= "running" then
      vim.api.nvim_win_set_buf(win, buf)
      return win
    end
    above = shown and win or above
  end
  return above and vim.api.nvim_open_win(buf, false, { split = "below", win = above })
    or M.open_window(buf)
end

---@param run thought.Run
function M.open(run)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buf, ("thought://%d/%s"):format(buf, run.command))
  vim.bo[buf].bufhidden, vim.bo[buf].undolevels = "wipe", -1
  local options = vim.wo[place(buf, run.command)][0]
  options.wrap, options.linebreak, options.breakindent = true, true, true
  options.number, options.relativenumber, options.spell, options.list = false, false, false, false
  options.signcolumn, options.colorcolumn, options.conceallevel = "no", "", 2
  options.statuscolumn, options.fillchars, options.foldenable = " ", "eob: ", false
  -- Not "markdown", which would wake the plugins that fetch images.
  vim.bo[buf].filetype = "thought"
  vim.treesitter.start(buf, "markdown")

  panels[buf] = { run = vim.tbl_extend("force", run, { state = "running" }), links = {} }
  map_keys(buf, panels[buf])
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buf,
    callback = function()
      panels[buf] = nil
    end,
  })
end

---@param run thought.Run
---@return boolean drawn False if the user has closed its window
function M.draw(run)
  local buf = buffer_of(run)
  if not buf then
    return false
  end
  local problem = went_wrong(run) and run.message .. "\n\n" or ""
  local question = run.question and "> " .. run.question:gsub("%s+", " ") .. "\n\n" or ""
  -- A narrow window's bar has no room for a download's figures.
  local body = run.state == "running" and run.preview == "" and run.message or run.preview
  local lines, links = extract_links(problem .. question .. body)
  panels[buf].run, panels[buf].links = run, links

  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, lines)
  vim.bo[buf].modifiable = false
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  local function mark(row, column, look)
    vim.api.nvim_buf_set_extmark(buf, namespace, row - 1, column, look)
  end
  for _, link in ipairs(links) do
    mark(link.row, link.first, { end_col = link.last, hl_group = "Underlined" })
  end
  if went_wrong(run) then
    mark(1, 0, { end_col = #lines[1], hl_group = "WarningMsg" })
  elseif run.command == "reason" and run.state == "done" then
    mark(#lines, 0, { virt_lines = ANSWER_KEYS })
  end

  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    vim.wo[win][0].winbar = " " .. M.summary(run):gsub("%%", "%%%%") .. "%<"
  end
  return true
end

---@param run thought.Run
function M.close(run)
  local buf = buffer_of(run)
  if buf then
    vim.api.nvim_buf_delete(buf, { force = true })
  end
end

return M
