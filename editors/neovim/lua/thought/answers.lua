-- What can be done with an answer: follow its links, copy it, and see or apply its change.
local buffers = require("thought.buffers")
local client = require("thought.client")
local messages = require("thought.messages")
local page = require("thought.page")
local panel = require("thought.panel")
local runs = require("thought.runs")
local windows = require("thought.windows")

local M = {}

---The answer under the cursor, or else the latest. A failed follow-up gives the one before it.
---@return thought.Run
function M.chosen()
  local turn = panel.current()
  local run = turn and turn.run.command == "reason" and turn.run or runs.latest_answer
  while run and not run.result do
    run = run.followUp and panel.run(run.followUp) or nil
  end
  return run or error("There is no answer yet. Ask with :Thought reason.", 0)
end

---@param text string
function M.copy(text)
  vim.fn.setreg(vim.v.register, text, "l")
  messages.echo("Copied.")
end

function M.copy_code()
  local code = M.chosen().result.code
  if code == "" then
    error("This answer has no code.", 0)
  end
  M.copy(code)
end

---@param place {uri: string, line: integer}
local function go_to(place)
  local buf = buffers.find(place.uri)
  if not buf then
    -- Neovim would fetch any other kind of address.
    local path = vim.startswith(place.uri, "file:///") and vim.uri_to_fname(place.uri)
    if not path or vim.fn.filereadable(path) == 0 then
      error("The file that this line is in has been closed or removed.", 0)
    end
    buf = vim.fn.bufadd(vim.fn.fnamemodify(path, ":."))
    vim.bo[buf].buflisted = true
  end
  windows.enter(buf)
  vim.cmd(("keepjumps normal! %dG^zv"):format(place.line + 1))
end

---Goes to the line named under the cursor, or else next on its row.
function M.follow_link()
  local turn, cursor = assert(panel.current(), "no run"), vim.api.nvim_win_get_cursor(0)
  local link = vim.iter(turn.page.spans):find(function(span)
    return span.uri and turn.top + span.row == cursor[1] and cursor[2] < span.last
  end)
  if link then
    local written = { run = turn.run.id, uri = link.uri, line = link.line }
    client.execute("locate", written, go_to, function()
      -- The server keeps only its latest answers.
      messages.reporting(go_to)(written)
    end)
  end
end

---@return string id
local function with_fix()
  local run = M.chosen()
  return page.has_fix(run) and run.id
    or error("This answer has no change to apply. Ask for one with --diff.", 0)
end

---@param id string
---@param on_applied? fun()
local function apply(id, on_applied)
  client.execute("applyFix", { run = id }, function()
    if on_applied then
      on_applied()
    end
    messages.echo("Applied. Undo it in that buffer with u.")
  end)
end

---In a tab page of its own, so that the user's windows stay as they are.
---@param id string
---@param change {uri: string, before: string, after: string}
local function show_diff(id, change)
  local origin, source = vim.api.nvim_get_current_win(), buffers.find(change.uri)
  local sides = { buffers.scratch("before"), buffers.scratch("after") }
  local function close()
    for _, buf in ipairs(sides) do
      pcall(vim.api.nvim_buf_delete, buf, { force = true })
    end
    vim.fn.win_gotoid(origin)
  end
  local name = vim.fs.basename(vim.uri_decode(change.uri))
  local titles = { name .. " now", "With the change · p apply · q close" }
  for side, text in ipairs({ change.before, change.after }) do
    local buf = sides[side]
    vim.api.nvim_buf_set_lines(buf, 0, -1, false, vim.split(text:gsub("\r?\n$", ""), "\r?\n"))
    vim.bo[buf].modifiable, vim.b[buf].thought_run = false, id
    vim.bo[buf].syntax = source and vim.bo[source].filetype or ""
    vim.cmd((side == 1 and "tab" or "vertical rightbelow") .. " sbuffer " .. buf)
    vim.cmd.diffthis()
    windows.set_title(0, titles[side])
    vim.keymap.set("n", "q", close, { buffer = buf, desc = "Close", nowait = true })
    vim.keymap.set("n", "p", function()
      apply(id, close)
    end, { buffer = buf, desc = "Apply the change" })
  end
  vim.cmd("silent! normal! G[c")
end

function M.diff()
  local id = with_fix()
  client.execute("previewFix", { run = id }, function(change)
    show_diff(id, change)
  end)
end

function M.apply()
  apply(vim.b.thought_run or with_fix())
end

return M
