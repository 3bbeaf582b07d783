local M = {}

---@class thought.Config
---@field cmd? string The thought-ls program
---@field filetypes? string[] The file types that get code actions unasked, if not all
---@field settings? table<string, any> The server's settings

---These describe one endpoint. Its key, above all, must not reach another.
local OF_AN_ENDPOINT =
  { "base_url", "model", "api_key", "api_key_command", "concurrency", "context_tokens" }

---@type {settings: table, over: table}? The picker's model, and the settings that it was laid over
local chosen

---A setting put beside `settings` goes to the server too, which uses it or names it as unknown.
---@return table<string, any>
local function written()
  local beside = vim.g.thought or {}
  local settings = beside.settings or {}
  beside.cmd, beside.filetypes, beside.settings = nil, nil, nil
  return vim.tbl_extend("force", vim.empty_dict(), beside, settings)
end

---@return string
function M.program()
  return vim.fs.normalize((vim.g.thought or {}).cmd or "thought-ls")
end

---@param filetype string
---@return boolean
function M.serves(filetype)
  local filetypes = (vim.g.thought or {}).filetypes
  return not filetypes or vim.list_contains(filetypes, filetype)
end

---@return boolean # Whether the picker's model is in force, as it is until the settings change
function M.has_chosen_model()
  chosen = chosen and vim.deep_equal(chosen.over, written()) and chosen or nil
  return chosen ~= nil
end

---@param settings? table<string, any> Those that select the model, or nil for the user's own
function M.choose_model(settings)
  chosen = settings and { settings = settings, over = written() }
end

---@return table<string, any>
function M.settings()
  local settings = written()
  if M.has_chosen_model() then
    for _, name in ipairs(OF_AN_ENDPOINT) do
      settings[name] = nil
    end
    return vim.tbl_extend("force", settings, assert(chosen, "no model").settings)
  end
  return settings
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
