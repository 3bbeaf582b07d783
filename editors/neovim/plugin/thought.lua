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

for _, name in ipairs({ "expand", "reason", "followup", "merge", "cancel", "actions" }) do
  local keys = ":Thought " .. name .. "<CR>"
  vim.keymap.set({ "n", "x" }, "<Plug>(thought-" .. name .. ")", keys, { silent = true })
end

vim.api.nvim_create_autocmd("FileType", {
  group = group,
  desc = "Serve the chosen file types, and merges with open conflicts",
  callback = function(event)
    local chosen = vim.list_contains((vim.g.thought or {}).filetypes or {}, event.match)
    local conflicted = event.match == "markdown"
      and vim.fn.search("<!-- thought-ls:conflict", "cnw") > 0
    if (chosen or conflicted) and vim.bo[event.buf].buftype == "" then
      require("thought.client").attach(event.buf)
    end
  end,
})
