-- The text that a command is about. It follows edits while a prompt is open or the server starts.
local buffers = require("thought.buffers")
local windows = require("thought.windows")

local M = {}

local namespace = vim.api.nvim_create_namespace("thought.selection")

---@class thought.Selection
---@field buf integer
---@field blank boolean Whether it is a bare cursor on an empty line
---@field range fun(): lsp.Range Where it is now. Call it once.

---@param call vim.api.keyset.create_user_command.command_args
---@param from_selection boolean Whether the range was typed as `'<,'>`
---@return integer[] bounds Zero-based row and byte of the start, then of the end
local function bounds(call, from_selection)
  if call.range == 0 then
    local row, column = unpack(vim.api.nvim_win_get_cursor(0))
    return { row - 1, column, row - 1, column }
  end
  local first, last, text = vim.fn.getpos("'<"), vim.fn.getpos("'>"), vim.fn.getline(call.line2)
  local characterwise = from_selection and vim.fn.visualmode() == "v"
  if not (characterwise and first[2] == call.line1 and last[2] == call.line2) then
    return { call.line1 - 1, 0, call.line2 - 1, #text }
  end
  local region = vim.fn.getregionpos(first, last, { type = "v" })
  return { call.line1 - 1, first[3] - 1, call.line2 - 1, region[#region][2][3] }
end

---@param row integer
---@param column integer
---@param end_row integer
---@param end_column integer
---@return thought.Selection
local function followed(row, column, end_row, end_column)
  local buf = vim.api.nvim_get_current_buf()
  local is_cursor = row == end_row and column == end_column
  local mark = vim.api.nvim_buf_set_extmark(buf, namespace, row, column, {
    end_row = end_row,
    end_col = end_column,
    end_right_gravity = is_cursor,
    strict = false,
  })
  return {
    buf = buf,
    blank = is_cursor and not vim.api.nvim_get_current_line():find("%S"),
    range = function()
      local now = vim.api.nvim_buf_get_extmark_by_id(buf, namespace, mark, { details = true })
      vim.api.nvim_buf_del_extmark(buf, namespace, mark)
      return {
        start = { line = now[1], character = now[2] },
        ["end"] = { line = now[3].end_row, character = now[3].end_col },
      }
    end,
  }
end

---In one of the plugin's own windows, it is the cursor of the window that the user came from.
---@param call vim.api.keyset.create_user_command.command_args
---@param from_selection boolean
---@return thought.Selection? selection Nil if only the plugin's windows are open
function M.capture(call, from_selection)
  if buffers.is_scratch(0) then
    local win = windows.of_the_user()
    if not win then
      return nil
    end
    vim.api.nvim_set_current_win(win)
    call = vim.tbl_extend("force", call, { range = 0 })
  end
  return followed(unpack(bounds(call, from_selection)))
end

return M
