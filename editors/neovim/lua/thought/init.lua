local M = {}

---Optional: the same as setting `vim.g.thought`, and it also reaches a running server.
---@param options? thought.Config
function M.setup(options)
  require("thought.config").update(options or {})
  if package.loaded["thought.client"] then
    require("thought.client").send_settings()
  end
end

---For a status line: the latest run's model, and its progress or its time and tokens.
---@return string
function M.status()
  local run = package.loaded["thought.runs"] and require("thought.runs").latest
  return run and require("thought.panel").summary(run) or ""
end

return M
