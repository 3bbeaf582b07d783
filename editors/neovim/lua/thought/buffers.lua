-- Reads and changes the user's buffers on the server's behalf.
local M = {}

---@param uri string
---@return integer? buf Nil if it has been closed
function M.find(uri)
  return vim.iter(vim.api.nvim_list_bufs()):find(function(buf)
    return vim.api.nvim_buf_is_loaded(buf) and vim.uri_from_bufnr(buf) == uri
  end)
end

---Loads the buffer with this number, or the file or buffer with this name.
---@param name string
---@return integer buf
function M.load(name)
  local number, path = tonumber(name), vim.fs.normalize(name)
  if vim.fn.bufexists(number or path) == 0 and vim.fn.filereadable(path) == 0 then
    error("No buffer or file is named " .. name .. ".", 0)
  end
  local buf = number and vim.fn.bufexists(number) == 1 and number or vim.fn.bufadd(path)
  vim.fn.bufload(buf)
  return buf
end

---Nameless buffers all share one URI, so each gets a stand-in name until `:write FILE`.
---@param buf integer
function M.ensure_name(buf)
  if vim.api.nvim_buf_get_name(buf) ~= "" then
    return
  end
  local stand_in = "untitled:///Untitled-" .. buf
  vim.api.nvim_buf_set_name(buf, stand_in)
  local naming = vim.api.nvim_create_autocmd("BufWriteCmd", {
    buffer = buf,
    nested = true,
    callback = function(event)
      if event.match == stand_in then
        return vim.notify("No file name: use :write FILE", vim.log.levels.ERROR)
      end
      vim.cmd.saveas({ vim.fn.fnameescape(event.match), bang = vim.v.cmdbang == 1 })
    end,
  })
  vim.api.nvim_create_autocmd("BufFilePost", {
    buffer = buf,
    once = true,
    callback = function()
      vim.api.nvim_del_autocmd(naming)
    end,
  })
end

---Without this, an edit made during Insert mode joins the user's undo step and corrupts it.
---@param buf integer
local function break_undo(buf)
  vim.api.nvim_buf_call(buf, function()
    vim.cmd("let &l:undolevels = &l:undolevels")
  end)
end

---Neovim's own handler drops a stale edit yet reports success, and never checks version 0.
---@param params lsp.ApplyWorkspaceEditParams
---@return lsp.ApplyWorkspaceEditResult
function M.apply_edit(_, params)
  for _, change in ipairs(params.edit.documentChanges) do
    local buf, version = M.find(change.textDocument.uri), change.textDocument.version
    if not buf or not vim.bo[buf].modifiable then
      return { applied = false, failureReason = "The buffer is closed or cannot be changed." }
    elseif type(version) == "number" and version ~= vim.lsp.util.buf_versions[buf] then
      return { applied = false, failureReason = "The buffer has changed." }
    end
    break_undo(buf)
    vim.lsp.util.apply_text_edits(change.edits, buf, "utf-8")
    break_undo(buf)
  end
  return { applied = true }
end

---What every source of diagnostics shows, in the protocol's form.
---@param buf integer
---@param row? integer Only on this zero-based line
---@return lsp.Diagnostic[]
function M.diagnostics(buf, row)
  return vim.tbl_map(function(found)
    return {
      range = {
        start = { line = found.lnum, character = found.col },
        ["end"] = { line = found.end_lnum, character = found.end_col },
      },
      message = found.message,
      severity = found.severity,
      source = found.source,
    }
  end, vim.diagnostic.get(buf, { lnum = row }))
end

return M
