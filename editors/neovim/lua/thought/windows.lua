-- Opens the plugin's windows, and finds the user's.
local buffers = require("thought.buffers")

local M = {}

---@type fun()[]
local postponed = {}

---Windows cannot be opened or closed from the command-line window, so `action` waits for it.
---@param action fun()
function M.when_allowed(action)
  if #postponed == 0 and vim.fn.getcmdwintype() == "" then
    return action()
  end
  table.insert(postponed, action)
  if #postponed == 1 then
    local function resume()
      local actions = postponed
      postponed = {}
      vim.iter(actions):each(M.when_allowed)
    end
    vim.api.nvim_create_autocmd(
      "CmdwinLeave",
      { once = true, callback = vim.schedule_wrap(resume) }
    )
  end
end

---At the right edge, without taking focus.
---@param buf integer
---@return integer win
function M.open_beside(buf)
  return vim.api.nvim_open_win(buf, false, { split = "right", win = -1 })
end

---@return integer? win The window last used, or else the first, that is not the plugin's
function M.of_the_user()
  local latest = { vim.api.nvim_get_current_win(), vim.fn.win_getid(vim.fn.winnr("#")) }
  return vim.iter(vim.list_extend(latest, vim.api.nvim_tabpage_list_wins(0))):find(function(win)
    return win ~= 0
      and vim.fn.win_gettype(win) == ""
      and not buffers.is_scratch(vim.api.nvim_win_get_buf(win))
  end)
end

---Moves to a window that shows `buf`, or else shows it in the user's.
---@param buf integer
function M.enter(buf)
  local showing = vim.fn.bufwinid(buf)
  local win = showing ~= -1 and showing or M.of_the_user() or M.open_beside(buf)
  vim.api.nvim_set_current_win(win)
  vim.cmd.normal({ "m'", bang = true })
  vim.cmd(("hide buffer %d"):format(buf))
end

---Sets a window up for wrapped prose, for as long as it shows its present buffer.
---@param win integer
function M.style_for_prose(win)
  local options = vim.wo[win][0]
  options.wrap, options.linebreak, options.breakindent = true, true, true
  options.number, options.relativenumber, options.spell, options.list = false, false, false, false
  options.signcolumn, options.colorcolumn, options.foldenable = "no", "", false
  options.statuscolumn, options.fillchars, options.diff = " ", "eob: ", false
end

---@param win integer
---@param text string Shown as it is
function M.set_title(win, text)
  vim.wo[win][0].winbar = " " .. text:gsub("%c", " "):gsub("%%", "%%%%") .. "%<"
end

return M
