-- Reads and completes the `:Thought` command line.
local buffers = require("thought.buffers")
local selection = require("thought.selection")
local subcommands = require("thought.subcommands")

local M = {}

---@param text string
---@return string word With its escaped spaces restored
---@return string rest
local function next_word(text)
  local match = vim.fn.matchlist(text, [[\v^\s*(%(\\ |\S)*)\s*(.*)]])
  return match[2]:gsub("\\ ", " "), match[3]
end

---@param known table<string, any>
---@return string[]
local function names(known)
  return vim.fn.sort(vim.tbl_keys(known))
end

---@param word string Such as `--polish` or `--length=brief`
---@param known table<string, string|string[]>
---@param options table<string, any> Receives it
local function read_option(word, known, options)
  local name, value = word:match("^%-%-([^=]*)=?(.*)$")
  local kind = known[name]
  if not kind then
    error(("Unknown option %s. See :help :Thought."):format(word), 0)
  elseif (kind == "flag") ~= (value == "") then
    error(("Write --%s%s."):format(name, kind == "flag" and " alone" or "=VALUE"), 0)
  elseif kind == "flag" then
    options[name] = true
  elseif kind == "buffer" then
    options[name] = buffers.load(value)
  elseif kind == "buffers" then
    options[name] = vim.list_extend(options[name] or {}, { buffers.load(value) })
  else
    options[name] = kind == "number" and tonumber(value) or value
  end
end

---@param call vim.api.keyset.create_user_command.command_args
---@param from_selection boolean
local function dispatch(call, from_selection)
  local name, rest = next_word(call.args)
  local subcommand = subcommands[name]
  if not subcommand then
    error("Choose one of: " .. table.concat(names(subcommands), ", "), 0)
  end
  local input = { options = {}, bufs = {} }
  while rest ~= "" do
    local word, after = next_word(rest)
    if vim.startswith(word, "--") then
      read_option(word, subcommand.options or {}, input.options)
    elseif subcommand.takes == "documents" then
      table.insert(input.bufs, buffers.load(word))
    elseif subcommand.takes == "text" then
      input.text, after = rest, ""
    else
      error((":Thought %s takes no arguments."):format(name), 0)
    end
    rest = after
  end
  function input.selection()
    return selection.capture(call, from_selection)
  end
  subcommand.run(input)
end

---@param call vim.api.keyset.create_user_command.command_args
---@param from_selection boolean Whether the range was typed as `'<,'>`
function M.run(call, from_selection)
  local ok, problem = pcall(dispatch, call, from_selection)
  if not ok then
    vim.notify(tostring(problem), vim.log.levels.ERROR)
  end
end

---@param lead string
---@param prefix string
---@return string[]
local function file_names(lead, prefix)
  return vim.tbl_map(function(name)
    return prefix .. name:gsub(" ", "\\ ")
  end, vim.fn.getcompletion(lead:sub(#prefix + 1), "file"))
end

---@param lead string The word being typed
---@param line string The command line up to the cursor
---@return string[]
function M.complete(lead, line)
  local name = line:match("Tho%a*%s+(%S+)%s")
  local subcommand = subcommands[name] or {}
  if subcommand.takes == "documents" and not vim.startswith(lead, "-") then
    return file_names(lead, "")
  end
  local words = name and {} or names(subcommands)
  for option, kind in vim.spairs(subcommand.options or {}) do
    local prefix = "--" .. option .. (kind == "flag" and "" or "=")
    if not vim.startswith(lead, prefix) or kind == "flag" then
      table.insert(words, prefix)
    elseif type(kind) == "table" then
      for _, value in ipairs(kind) do
        table.insert(words, prefix .. value)
      end
    elseif kind ~= "number" then
      return file_names(lead, prefix)
    end
  end
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

return M
