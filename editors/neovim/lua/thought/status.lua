-- Knows which model each command would use now, and whether text would leave this machine.
local client = require("thought.client")
local config = require("thought.config")
local page = require("thought.page")
local runs = require("thought.runs")

local M = {}

---@class thought.Status
---@field commands? table<string, {model: string, local: boolean}>
---@field problem? string

---@type {settings?: table, status?: thought.Status} What was last asked about, and the answer
local known = {}
local is_stale = false
---@type thought.Run? A run whose figures belong to an earlier model
local outdated_run
local last_models

-- The settings file may have been changed, here or in another program.
vim.api.nvim_create_autocmd({ "BufWritePost", "FocusGained", "ShellCmdPost", "TermLeave" }, {
  group = vim.api.nvim_create_augroup("thought.status", {}),
  callback = function()
    is_stale = true
    vim.cmd.redrawstatus()
  end,
})

---@param status thought.Status
---@param command? string Only this one's model
---@return string
function M.describe(status, command)
  if status.problem then
    return "settings need correcting"
  elseif command then
    return page.model(status.commands[command])
  end
  local each = vim.tbl_map(function(name)
    return page.model(status.commands[name])
  end, { "expand", "reason", "merge" })
  if each[1] == each[2] and each[2] == each[3] then
    return each[1]
  end
  return ("expand: %s, reason: %s, merge: %s"):format(unpack(each))
end

---@param use fun(status: thought.Status)
function M.fetch(use)
  client.execute("status", nil, use)
end

---@return thought.Status? status Nil while the server is being asked about new settings
local function current()
  local settings = config.settings()
  local changed = not vim.deep_equal(known.settings, settings)
  if (changed or is_stale) and client.is_running() then
    local asked = { settings = settings, status = not changed and known.status or nil }
    known, is_stale = asked, false
    -- Not from inside a redraw.
    vim.schedule(function()
      M.fetch(function(status)
        asked.status = status
        vim.cmd.redrawstatus({ bang = true })
      end)
    end)
  elseif changed then
    return nil
  end
  return known.status
end

---@return string
function M.line()
  local run, status = runs.latest, current()
  if run and run.state == "running" then
    return page.summary(run)
  elseif not status then
    return ""
  end
  local models = M.describe(status)
  if last_models and models ~= last_models then
    outdated_run = run
  end
  last_models = models
  return run and run ~= outdated_run and models .. " · " .. page.standing(run) or models
end

return M
