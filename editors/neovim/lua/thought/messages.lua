-- Tells the user things without interrupting their typing.
local M = {}

---One line that fits, so that it never asks for a key press.
---@param text string
---@param highlight? string
function M.echo(text, highlight)
  local line = vim.fn.matchstr(text:gsub("%s+", " "), ("^.*\\%%<%dv"):format(vim.v.echospace))
  vim.api.nvim_echo({ { line, highlight } }, true, {})
end

---Gives `action` with its errors shown as messages, without a stack trace.
---@generic F: function
---@param action F
---@return F
function M.reporting(action)
  return function(...)
    local ok, problem = pcall(action, ...)
    if not ok then
      vim.notify(tostring(problem), vim.log.levels.ERROR)
    end
  end
end

return M
