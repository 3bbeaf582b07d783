-- Marks the words in which a conflict's versions differ, while the cursor is in it.
local M = {}

local namespace = vim.api.nvim_create_namespace("thought.differences")
local group = vim.api.nvim_create_augroup("thought.differences", {})
local latest_request = 0

---@param buf integer
---@param row integer Zero-based
---@return boolean
local function is_in_conflict(buf, row)
  return vim.iter(vim.diagnostic.get(buf, { lnum = row })):any(function(found)
    return found.source == "thought-ls" and found.severity ~= vim.diagnostic.severity.HINT
  end)
end

---@param buf integer
---@param highlights lsp.DocumentHighlight[]
local function draw(buf, highlights)
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  for _, highlight in ipairs(highlights) do
    -- The server counts in UTF-8, as Neovim does.
    local first, last = highlight.range.start, highlight.range["end"]
    vim.api.nvim_buf_set_extmark(buf, namespace, first.line, first.character, {
      end_row = last.line,
      end_col = last.character,
      hl_group = "ThoughtDifference",
    })
  end
end

---@param client vim.lsp.Client
---@param buf integer
local function update(client, buf)
  if buf ~= vim.api.nvim_get_current_buf() then
    return
  end
  latest_request = latest_request + 1
  if client:is_stopped() or not is_in_conflict(buf, vim.fn.line(".") - 1) then
    return draw(buf, {})
  end
  local request, tick = latest_request, vim.b[buf].changedtick
  local params = vim.lsp.util.make_position_params(0, "utf-8")
  client:request("textDocument/documentHighlight", params, function(_, highlights)
    local is_unchanged = vim.api.nvim_buf_is_loaded(buf) and vim.b[buf].changedtick == tick
    if request == latest_request and is_unchanged then
      draw(buf, highlights or {})
    end
  end, buf)
end

---@param client vim.lsp.Client
---@param buf integer
function M.follow(client, buf)
  vim.api.nvim_set_hl(0, "ThoughtDifference", { link = "DiffText", default = true })
  vim.api.nvim_clear_autocmds({ group = group, buffer = buf })
  -- The server sends its diagnostics again after every change to a buffer with conflicts.
  vim.api.nvim_create_autocmd({ "CursorMoved", "CursorMovedI", "DiagnosticChanged" }, {
    group = group,
    buffer = buf,
    callback = function()
      update(client, buf)
    end,
  })
end

return M
