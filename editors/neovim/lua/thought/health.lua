local config = require("thought.config")

local M = {}

local MILLISECONDS_TO_START = 20000

---`doctor` does not see the settings that are made in Neovim.
local function report_models()
  local status, found = require("thought.status"), nil
  status.fetch(function(answer)
    found = answer
  end)
  vim.wait(MILLISECONDS_TO_START, function()
    return found ~= nil
  end)
  if not found or found.problem then
    return vim.health.error(found and found.problem or "The server did not answer.")
  end
  vim.health.ok("With Neovim's settings: " .. status.describe(found))
end

function M.check()
  vim.health.start("thought-ls")
  local problem = config.missing_program()
  if problem then
    return vim.health.error(problem)
  end
  vim.health.ok("Program: " .. vim.fn.exepath(config.program()))

  local given = table.concat(vim.fn.sort(vim.tbl_keys(config.settings())), ", ")
  if given ~= "" then
    report_models()
    vim.health.info("Set in Neovim, in place of the values below: " .. given)
  end
  local doctor = vim.system({ config.program(), "doctor", "--no-call" }, { text = true }):wait()
  local report = doctor.code == 0 and vim.health.ok or vim.health.error
  report(vim.trim(doctor.stdout .. doctor.stderr))
end

return M
