local config = require("thought.config")

local M = {}

function M.check()
  vim.health.start("thought-ls")
  local problem = config.missing_program()
  if problem then
    return vim.health.error(problem)
  end
  vim.health.ok("Program: " .. vim.fn.exepath(config.program()))

  local given = table.concat(vim.fn.sort(vim.tbl_keys(config.settings())), ", ")
  if given ~= "" then
    vim.health.info("Set in Neovim, in place of the values below: " .. given)
  end
  local doctor = vim.system({ config.program(), "doctor", "--no-call" }, { text = true }):wait()
  local report = doctor.code == 0 and vim.health.ok or vim.health.error
  report(vim.trim(doctor.stdout .. doctor.stderr))
end

return M
