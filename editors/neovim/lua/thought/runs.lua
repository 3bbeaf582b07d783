-- Follows the server's runs, and decides how long each stays in view.
local messages = require("thought.messages")
local page = require("thought.page")
local panel = require("thought.panel")

local M = {}

---@class thought.Run
---@field id string
---@field command "expand"|"reason"|"merge"
---@field state "running"|"done"|"incomplete"|"failed"|"cancelled"
---@field message string
---@field model string
---@field local boolean
---@field uri? string
---@field question? string
---@field followUp? string The id of the run that it continues
---@field asking? {question: string, options: string[]}
---@field output? string The URI of the Word file that a merge has saved
---@field preview string
---@field result? table

---@type table<string, thought.Run>
local running = {}
---@type thought.Run?
M.latest = nil
---@type thought.Run?
M.latest_answer = nil

---Whether a finished draft or merge has more to say than the closing line can hold.
---@param run thought.Run
---@return boolean
local function has_more_to_say(run)
  local result = run.result or {}
  return run.output ~= nil
    or #(result.unused or {}) + #(result.unsupported or {}) > 0
    or run.command == "expand" and vim.fn.strdisplaywidth(run.message) > vim.v.echospace
end

---@param run thought.Run
function M.update(run)
  local before = running[run.id]
  running[run.id] = run.state == "running" and run or nil
  M.latest = run
  if run.command == "reason" and run.result then
    M.latest_answer = run
  end

  local is_over = run.state == "done" or run.state == "cancelled"
  local has_more = is_over and has_more_to_say(run)
  local needs_attention = not before or has_more or run.asking ~= nil and not before.asking
  if run.command ~= "reason" and is_over and not has_more then
    panel.close(run)
    messages.echo(page.summary(run))
  elseif not panel.show(run, needs_attention) and run.state ~= "running" then
    messages.echo(run.message)
  elseif run.command == "reason" and run.state == "done" then
    -- A narrow window's bar has no room for the time and tokens.
    messages.echo(page.summary(run))
  end
  vim.api.nvim_exec_autocmds("User", { pattern = "ThoughtRun", data = run, modeline = false })
  vim.cmd.redrawstatus()
end

---Ends the runs of a server that is gone.
function M.abandon()
  local ending = { state = "failed", message = "The server stopped. Run the command again." }
  for _, run in pairs(running) do
    local ended = vim.tbl_extend("force", run, ending)
    ended.asking = nil
    M.update(ended)
  end
  M.latest_answer = nil
end

return M
