local M = {}

---Optional: the same as setting these keys of `vim.g.thought`.
---@param options? thought.Config
function M.setup(options)
  require("thought.config").update(options or {})
end

---For a status line: the model, whether it is local, and how the latest run stands.
---@return string
function M.status()
  return package.loaded["thought.client"] and require("thought.status").line() or ""
end

return M
