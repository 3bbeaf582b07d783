-- Reads and completes the `:Thought` command line.
local documents = require("thought.documents")
local messages = require("thought.messages")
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
  elseif kind == "documents" and value == "" then
    options[name] = vim.tbl_extend("force", options[name] or {}, { pick = true })
  elseif (kind == "flag") ~= (value == "") then
    error(("Write --%s%s."):format(name, kind == "flag" and " alone" or "=VALUE"), 0)
  elseif kind == "flag" then
    options[name] = true
  elseif kind == "document" then
    options[name] = documents.named(value)
  elseif kind == "documents" then
    options[name] = vim.list_extend(options[name] or {}, { documents.named(value) })
  elseif kind == "files" then
    options[name] = vim.list_extend(options[name] or {}, { documents.on_disk(value) })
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
  local input = { options = {}, documents = {} }
  while rest ~= "" do
    local word, after = next_word(rest)
    if vim.startswith(word, "--") then
      read_option(word, subcommand.options or {}, input.options)
    elseif subcommand.takes == "documents" then
      table.insert(input.documents, documents.named(word))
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
  messages.reporting(dispatch)(call, from_selection)
end

---@param lead string
---@param prefix string
---@return string[]
local function document_names(lead, prefix)
  local typed = lead:sub(#prefix + 1)
  local found = vim.fn.getcompletion(typed, "file")
  for _, name in ipairs(vim.fn.getcompletion(typed, "buffer")) do
    if not vim.list_contains(found, name) then
      table.insert(found, name)
    end
  end
  return vim.tbl_map(function(name)
    return prefix .. name:gsub(" ", "\\ ")
  end, found)
end

---@param lead string The word being typed
---@param line string The command line up to the cursor
---@return string[]
function M.complete(lead, line)
  local name = line:match("Tho%a*%s+(%S+)%s")
  local subcommand = subcommands[name] or {}
  if subcommand.takes == "documents" and not vim.startswith(lead, "-") then
    return document_names(lead, "")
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
      return document_names(lead, prefix)
    end
  end
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

return M
