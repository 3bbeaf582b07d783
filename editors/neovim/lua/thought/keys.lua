-- The keys of a panel. Each acts on the run under the cursor.
local answers = require("thought.answers")
local client = require("thought.client")
local messages = require("thought.messages")
local panel = require("thought.panel")

local M = {}

local function close()
  if not pcall(vim.cmd.close) then
    -- It is the last window.
    vim.cmd.enew()
  end
end

local function cancel()
  client.execute("cancel", { run = assert(panel.current(), "no run").run.id })
end

local function copy()
  local run = assert(panel.current(), "no run").run
  answers.copy((run.result or {}).plain or run.preview)
end

---@param buf integer
---@param command string
function M.map(buf, command)
  local function map(key, description, action)
    action = type(action) == "function" and messages.reporting(action) or action
    vim.keymap.set("n", key, action, { buffer = buf, desc = description, nowait = true })
  end
  map("q", "Close", close)
  map("<C-c>", "Cancel", cancel)
  map("Y", "Copy the text", copy)
  if command == "reason" then
    map("a", "Ask a follow-up question", "<Cmd>Thought followup<CR>")
    map("x", "Explain in full", "<Cmd>Thought full<CR>")
    map("d", "Show the change as a diff", "<Cmd>Thought diff<CR>")
    map("p", "Apply the change", "<Cmd>Thought apply<CR>")
    map("C", "Copy the code", answers.copy_code)
    map("<CR>", "Go to the line", answers.follow_link)
  end
end

return M
