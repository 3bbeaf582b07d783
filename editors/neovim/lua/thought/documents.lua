-- What a command can read: a loaded buffer, or a file that the server reads from disk.
local buffers = require("thought.buffers")

local M = {}

---@alias thought.Document integer|string A buffer's number, or a file's full path

---@param name string
---@return string
function M.full_path(name)
  return vim.fs.normalize(vim.fn.fnamemodify(name, ":p"), { expand_env = false })
end

---@param name string
---@return string path
function M.on_disk(name)
  local path = M.full_path(name)
  return vim.fn.filereadable(path) == 1 and path or error("No file is named " .. name .. ".", 0)
end

---@param document thought.Document
---@return boolean
function M.is_word(document)
  local path = type(document) == "number" and vim.api.nvim_buf_get_name(document) or document
  return vim.endswith(tostring(path):lower(), ".docx")
end

---@param buf integer
---@return thought.Document document Its file, if the buffer does not hold that file's text
function M.of_buffer(buf)
  local path = vim.api.nvim_buf_get_name(buf)
  local is_text = not (M.is_word(buf) or vim.endswith(path:lower(), ".pdf"))
  return is_text and vim.api.nvim_buf_is_loaded(buf) and buf or path
end

---@param name string A buffer's number or name, or a file's
---@return thought.Document
function M.named(name)
  local number, path = tonumber(name), M.full_path(name)
  local buf = number and vim.fn.bufexists(number) == 1 and number
    or buffers.find(name)
    or vim.fn.bufloaded(path) == 1 and vim.fn.bufadd(path)
  if not buf and vim.fn.filereadable(path) == 0 then
    error("No buffer or file is named " .. name .. ".", 0)
  end
  return buf and M.of_buffer(buf) or path
end

---@return thought.Document[]
function M.listed()
  return vim
    .iter(vim.api.nvim_list_bufs())
    :filter(function(buf)
      return vim.bo[buf].buflisted and (vim.bo[buf].buftype == "" or M.is_word(buf))
    end)
    :map(M.of_buffer)
    :filter(function(document)
      return type(document) == "string" and vim.fn.filereadable(document) == 1
        or type(document) == "number" and not buffers.is_empty(document)
    end)
    :totable()
end

---@param document thought.Document
---@return string
function M.uri(document)
  return type(document) == "number" and vim.uri_from_bufnr(document)
    or vim.uri_from_fname(tostring(document))
end

---@param document thought.Document
---@return string
function M.label(document)
  if type(document) == "string" then
    return vim.fn.fnamemodify(document, ":~:.")
  end
  local name = vim.api.nvim_buf_get_name(document)
  return name ~= "" and M.label(name)
    or "[No Name] " .. vim.fn.strcharpart(vim.fn.getbufoneline(document, 1), 0, 40)
end

return M
