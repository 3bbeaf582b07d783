-- The window in which a question is written. It takes several lines, such as a pasted stack trace.
local buffers = require("thought.buffers")
local status = require("thought.status")
local windows = require("thought.windows")

local M = {}

local HEIGHT = 6
local KEYS = { {}, { { "<CR> ask · CTRL-J new line · CTRL-C close", "Comment" } } }
local namespace = vim.api.nvim_create_namespace("thought.question")

---@type integer? It keeps a question until the server has accepted it
local draft

---@return integer buf
local function draft_buffer()
  if not (draft and vim.api.nvim_buf_is_loaded(draft)) then
    draft = buffers.scratch("question")
    vim.bo[draft].bufhidden, vim.bo[draft].filetype = "hide", "thought-question"
  end
  return draft
end

---@param buf integer
local function hide(buf)
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    pcall(vim.api.nvim_win_hide, win)
  end
end

---@param buf integer
---@param title string
local function open(buf, title)
  hide(buf)
  local win = vim.api.nvim_open_win(buf, true, { split = "below", win = -1, height = HEIGHT })
  windows.style_for_prose(win)
  windows.set_title(win, title)
  status.fetch(function(models)
    if vim.fn.winbufnr(win) == buf then
      windows.set_title(win, status.describe(models, "reason") .. " · " .. title)
    end
  end)
  local last = vim.api.nvim_buf_line_count(buf)
  vim.api.nvim_buf_set_extmark(buf, namespace, last - 1, -1, { id = 1, virt_lines = KEYS })
  vim.api.nvim_win_set_cursor(win, { last, 0 })
  vim.cmd("startinsert!")
end

---Calls `ask` with the question, which is written in a window if there is none yet.
---@param question? string
---@param title string What it is about
---@param ask fun(question: string, on_accepted?: fun())
function M.get(question, title, ask)
  if question then
    return ask(question)
  end
  local buf, origin = draft_buffer(), vim.api.nvim_get_current_win()
  local function close()
    hide(buf)
    vim.fn.win_gotoid(origin)
  end
  local function send()
    local text = vim.trim(table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), "\n"))
    local tick = vim.b[buf].changedtick
    close()
    if text ~= "" then
      ask(text, function()
        if vim.api.nvim_buf_is_loaded(buf) and vim.b[buf].changedtick == tick then
          vim.api.nvim_buf_set_lines(buf, 0, -1, false, {})
        end
      end)
    end
  end
  local options = { buffer = buf, nowait = true }
  vim.keymap.set("n", "<Plug>(thought-send)", send, options)
  vim.keymap.set("n", "q", close, options)
  -- Insert mode ends first, or it would end in the user's window and move their cursor.
  vim.keymap.set({ "n", "i" }, "<CR>", "<C-\\><C-n><Plug>(thought-send)", options)
  vim.keymap.set({ "n", "i" }, "<C-c>", "<C-\\><C-n>q", { buffer = buf, remap = true })
  open(buf, title)
end

return M
