-- Applies the server's edits without disturbing what the user is doing.
local buffers = require("thought.buffers")

local M = {}

local namespace = vim.api.nvim_create_namespace("thought.edits")

---Without this, an edit made during Insert mode joins the user's undo step and corrupts it.
---@param buf integer
local function break_undo(buf)
  vim.api.nvim_buf_call(buf, function()
    vim.cmd("let &l:undolevels = &l:undolevels")
  end)
end

---Whole lines go in as lines: marks below move with their text, and no empty last line is left.
---@param buf integer
---@param edit lsp.TextEdit
local function change_text(buf, edit)
  local first, last = edit.range.start, edit.range["end"]
  local lines = vim.split(edit.newText:gsub("\r\n?", "\n"), "\n")
  if table.remove(lines) == "" and first.character == 0 and last.character == 0 then
    vim.api.nvim_buf_set_lines(buf, first.line, last.line, false, lines)
  else
    vim.lsp.util.apply_text_edits({ edit }, buf, "utf-8")
  end
end

---@param keys string
local function press(keys)
  vim.cmd.normal({ vim.keycode(keys), bang = true })
end

---@return string[]
local function selected_lines()
  return vim.fn.getregion(vim.fn.getpos("v"), vim.fn.getpos("."), { type = "V" })
end

---Neovim moves only the cursor's end of a live selection along with the text.
---@param position integer[] Zero-based row and byte
local function move_other_end(position)
  local swap_ends = vim.fn.mode():find("[sS\19]") and "<C-g>o<C-g>" or "o"
  local view = vim.fn.winsaveview()
  press(swap_ends)
  vim.api.nvim_win_set_cursor(0, { position[1] + 1, position[2] })
  press(swap_ends)
  vim.fn.winrestview(view)
end

---A live selection stays on its text or else ends, so that the next key cannot erase new text.
---@param buf integer
---@param change fun()
local function keeping_selection(buf, change)
  if buf ~= vim.api.nvim_get_current_buf() or not vim.fn.mode():find("[vV\22sS\19]") then
    return change()
  end
  local selected, row, column = selected_lines(), vim.fn.line("v") - 1, vim.fn.col("v") - 1
  local mark = vim.api.nvim_buf_set_extmark(buf, namespace, row, column, { strict = false })
  change()
  move_other_end(vim.api.nvim_buf_get_extmark_by_id(buf, namespace, mark, {}))
  vim.api.nvim_buf_del_extmark(buf, namespace, mark)
  if not vim.deep_equal(selected, selected_lines()) then
    press("<Esc>")
  end
end

---@param buf integer
---@param edits lsp.TextEdit[] In the order of the text
local function change_buffer(buf, edits)
  local was_empty = buffers.is_empty(buf)
  keeping_selection(buf, function()
    break_undo(buf)
    for edit in vim.iter(edits):rev() do
      change_text(buf, edit)
    end
    break_undo(buf)
  end)
  -- A new document is read from the top.
  for _, win in ipairs(was_empty and vim.fn.win_findbuf(buf) or {}) do
    vim.api.nvim_win_set_cursor(win, { 1, 0 })
  end
end

---Neovim's own handler drops a stale edit yet reports success, and never checks version 0.
---@param edit lsp.WorkspaceEdit
---@return lsp.ApplyWorkspaceEditResult
function M.apply(edit)
  for _, change in ipairs(edit.documentChanges) do
    local buf, version = buffers.find(change.textDocument.uri), change.textDocument.version
    if not buf or not vim.bo[buf].modifiable then
      return { applied = false, failureReason = "The buffer is closed or cannot be changed." }
    elseif type(version) == "number" and version ~= vim.lsp.util.buf_versions[buf] then
      return { applied = false, failureReason = "The buffer has changed." }
    end
    change_buffer(buf, change.edits)
  end
  return { applied = true }
end

return M
