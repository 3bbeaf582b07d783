-- Runs at start-up, so it only declares things. Modules load on first use.
if vim.g.loaded_thought then
  return
end
vim.g.loaded_thought = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("thought needs Neovim 0.11 or later.", vim.log.levels.ERROR)
  return
end

local group = vim.api.nvim_create_augroup("thought", {})

-- A command is told only its range's lines, not whether they came from a selection.
local from_selection = false
vim.api.nvim_create_autocmd("CmdlineLeave", {
  group = group,
  pattern = ":",
  callback = function()
    from_selection = vim.startswith(vim.fn.getcmdline(), "'<,'>")
  end,
})

vim.api.nvim_create_user_command("Thought", function(call)
  require("thought.command").run(call, from_selection)
end, {
  desc = "Expand an outline, ask about code or merge documents",
  nargs = "+",
  range = true,
  complete = function(lead, line, column)
    return require("thought.command").complete(lead, line:sub(1, column))
  end,
})

local MAPPED = { "expand", "reason", "followup", "diff", "apply", "merge", "cancel", "actions" }
for _, name in ipairs(MAPPED) do
  local keys = ":Thought " .. name .. "<CR>"
  vim.keymap.set({ "n", "x" }, "<Plug>(thought-" .. name .. ")", keys, { silent = true })
end

-- Long enough for Neovim to have drawn its first screen.
local START_UP_MILLISECONDS = 100
vim.api.nvim_create_autocmd({ "BufWinEnter", "FileType", "BufWritePost" }, {
  group = group,
  desc = "Give files their code actions",
  callback = function(event)
    if vim.api.nvim_buf_get_name(event.buf) ~= "" and vim.bo[event.buf].buftype == "" then
      vim.defer_fn(function()
        require("thought.sharing").offer(event.buf)
      end, vim.v.vim_did_enter == 1 and 0 or START_UP_MILLISECONDS)
    end
  end,
})
