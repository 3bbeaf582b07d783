-- Decides which files the server gets unasked, so that they have code actions from the start.
local config = require("thought.config")
local documents = require("thought.documents")

local M = {}

---Each change sends the whole text, which for a larger buffer could be felt while typing.
local MOST_BYTES = 1e6

---@param buf integer
---@return boolean
local function has_open_conflict(buf)
  return vim.bo[buf].filetype == "markdown"
    and vim.api.nvim_buf_call(buf, function()
      return vim.fn.search("<!-- thought-ls:conflict", "cnw") > 0
    end)
end

---@param buf integer
---@return boolean
local function is_ordinary_text(buf)
  return vim.bo[buf].buftype == ""
    and not vim.bo[buf].binary
    and vim.startswith(vim.uri_from_bufnr(buf), "file:")
    and documents.of_buffer(buf) == buf
    and vim.api.nvim_buf_get_offset(buf, vim.api.nvim_buf_line_count(buf)) <= MOST_BYTES
end

---@param buf integer
function M.offer(buf)
  if not vim.api.nvim_buf_is_loaded(buf) then
    return
  end
  if config.serves(vim.bo[buf].filetype) and is_ordinary_text(buf) or has_open_conflict(buf) then
    local client = require("thought.client")
    if client.may_start_unasked() then
      client.attach(buf)
    end
  end
end

return M
