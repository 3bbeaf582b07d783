-- Follows the server's runs, and decides how long each stays in view.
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
---@field preview string
---@field result? table

---@type table<string, thought.Run>
local running = {}
---@type thought.Run?
M.latest = nil
---@type thought.Run?
M.latest_answer = nil

---One line that fits, so that it never asks for a key press.
---@param text string
local function echo(text)
  local line = vim.fn.matchstr(text:gsub("%s+", " "), ("^.*\\%%<%dv"):format(vim.v.echospace))
  vim.api.nvim_echo({ { line } }, true, {})
end

---@param run thought.Run
function M.update(run)
  local is_new = not running[run.id]
  running[run.id] = run.state == "running" and run or nil
  M.latest = run
  if run.command == "reason" and run.result then
    M.latest_answer = run
  end

  if is_new then
    panel.open(run)
  end
  if run.command ~= "reason" and (run.state == "done" or run.state == "cancelled") then
    panel.close(run)
    echo(panel.summary(run))
  elseif not panel.draw(run) and run.state ~= "running" then
    echo(run.message)
  elseif run.state == "done" then
    -- A narrow window's bar has no room for the time and tokens.
    echo(panel.summary(run))
  end
  vim.api.nvim_exec_autocmds("User", { pattern = "ThoughtRun", data = run, modeline = false })
  vim.cmd.redrawstatus()
end

---Ends the runs of a server that is gone.
function M.abandon()
  local ending = { state = "failed", message = "The server stopped. Run the command again." }
  for _, run in pairs(running) do
    M.update(vim.tbl_extend("force", run, ending))
  end
  M.latest_answer = nil
end

return M
