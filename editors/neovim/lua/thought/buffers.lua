-- Finds, names and describes the user's buffers.
local M = {}

---@param uri string
---@return integer? buf Nil if it has been closed
function M.find(uri)
  return vim.iter(vim.api.nvim_list_bufs()):find(function(buf)
    return vim.api.nvim_buf_is_loaded(buf) and vim.uri_from_bufnr(buf) == uri
  end)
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

---@param buf integer
---@return boolean
function M.is_empty(buf)
  return vim.api.nvim_buf_line_count(buf) == 1 and vim.fn.getbufoneline(buf, 1) == ""
end

---A buffer of the plugin's own, which goes when its last window closes.
---@param title string
---@return integer buf
function M.scratch(title)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buf, ("thought://%d/%s"):format(buf, title))
  vim.bo[buf].bufhidden, vim.bo[buf].modifiable = "wipe", true
  return buf
end

---@param buf integer
---@return boolean
function M.is_scratch(buf)
  return vim.startswith(vim.api.nvim_buf_get_name(buf), "thought://")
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
