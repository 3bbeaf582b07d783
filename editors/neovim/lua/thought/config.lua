local M = {}

---@class thought.Config
---@field cmd? string The thought-ls program
---@field filetypes? string[] File types that get code actions without a command first
---@field settings? table<string, any> The server's settings

---@return string
function M.program()
  return vim.fs.normalize((vim.g.thought or {}).cmd or "thought-ls")
end

---@return table<string, any>
function M.settings()
  local settings = (vim.g.thought or {}).settings or {}
  return next(settings) and settings or vim.empty_dict()
end

---@param changes thought.Config
function M.update(changes)
  vim.g.thought = vim.tbl_extend("force", vim.g.thought or {}, changes)
end

---@return string? problem Why the server cannot start, and the remedy
function M.missing_program()
  if vim.fn.executable(M.program()) == 0 then
    local remedy = "Run `pipx install .` in a clone of thought-ls, or set vim.g.thought.cmd."
    return ("Cannot find %s. %s"):format(M.program(), remedy)
  end
end

return M
