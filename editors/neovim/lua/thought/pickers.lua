-- Questions for the user, through `vim.ui`, so that their own picker shows them.
local config = require("thought.config")
local documents = require("thought.documents")
local messages = require("thought.messages")
local page = require("thought.page")

local M = {}

---@class thought.Row
---@field label string
---@field action fun()

---@param label string
---@param use function
---@return thought.Row # It calls `use` with the remaining arguments
local function row(label, use, ...)
  local arguments, count = { ... }, select("#", ...)
  return {
    label = label,
    action = function()
      use(unpack(arguments, 1, count))
    end,
  }
end

---@param prompt string
---@param rows thought.Row[]
local function choose(prompt, rows)
  local function label(each)
    return each.label
  end
  vim.ui.select(rows, { prompt = prompt, format_item = label }, function(chosen)
    if chosen then
      messages.reporting(chosen.action)()
    end
  end)
end

---@param options table As for `vim.ui.input`
---@param use fun(text: string) Not called if the user gives up
local function input(options, use)
  vim.ui.input(options, function(typed)
    if typed then
      messages.reporting(use)(typed)
    end
  end)
end

---Calls `use` with the text, asking for it if there is none.
---@param text? string
---@param prompt string
---@param use fun(text: string)
function M.text(text, prompt, use)
  if text then
    return use(text)
  end
  input({ prompt = prompt }, use)
end

---@param typed string At a prompt, whose completion puts a backslash before each space
---@return string
local function unescaped(typed)
  return (vim.trim(typed):gsub("\\ ", " "))
end

---@param use fun(document?: thought.Document) Gets nothing if no file, or a wrong one, is named
---@return thought.Row
local function disk_row(use)
  local function ask()
    vim.ui.input({ prompt = "File: ", completion = "file" }, function(typed)
      local name, document = unescaped(typed or ""), nil
      messages.reporting(function()
        document = name ~= "" and documents.named(name) or nil
      end)()
      use(document)
    end)
  end
  return { label = "A file on disk (Word, PDF, HTML or text)…", action = ask }
end

---Ticks documents one at a time, since `vim.ui.select` gives a single choice.
---@param prompt string
---@param offered thought.Document[]
---@param endings fun(ticked: thought.Document[]): thought.Row[] The rows that finish, if any yet
local function tick(prompt, offered, endings)
  local ticked = {}
  local ask
  local function toggle(document)
    local index = vim.fn.index(ticked, document) + 1
    if index > 0 then
      table.remove(ticked, index)
    else
      table.insert(ticked, document)
    end
    ask()
  end
  local function add(document)
    if not document or vim.list_contains(ticked, document) then
      return ask()
    elseif not vim.list_contains(offered, document) then
      table.insert(offered, document)
    end
    toggle(document)
  end
  function ask()
    local rows = vim.tbl_map(function(document)
      local box = vim.list_contains(ticked, document) and "[x] " or "[ ] "
      return row(box .. documents.label(document), toggle, document)
    end, offered)
    table.insert(rows, disk_row(add))
    choose(prompt, vim.list_extend(rows, endings(ticked)))
  end
  ask()
end

---@param excluded thought.Document[]
---@return thought.Document[]
local function listed_except(excluded)
  return vim.tbl_filter(function(document)
    return not vim.list_contains(excluded, document)
  end, documents.listed())
end

---@param ticked thought.Document[]
---@param use fun(ticked: thought.Document[], base: thought.Document)
local function pick_base(ticked, use)
  local rows = vim.tbl_map(function(base)
    return row(documents.label(base), use, ticked, base)
  end, listed_except(ticked))
  table.insert(
    rows,
    disk_row(function(base)
      if base then
        return use(ticked, base)
      end
      pick_base(ticked, use)
    end)
  )
  choose("The version that they were edited from:", rows)
end

---@param base? thought.Document The base, if it is already named
---@param use fun(ticked: thought.Document[], base?: thought.Document) Gets them in the order ticked
function M.to_merge(base, use)
  tick("Documents to merge:", listed_except({ base }), function(ticked)
    local label = ("Merge these %d"):format(#ticked)
    local with_base = not base and row(label .. " with a base…", pick_base, ticked, use) or nil
    return #ticked < 2 and {} or { row(label, use, ticked, base), with_base }
  end)
end

---Calls `use` with the sources named, and with those that the user ticks if they asked to.
---@param named? thought.Document[]|{pick: boolean}
---@param use fun(sources: thought.Document[])
function M.sources(named, use)
  local sources = vim.list_slice(named or {})
  if not (named and named.pick) then
    return use(sources)
  end
  tick("Sources:", listed_except(sources), function(ticked)
    local all = vim.list_extend(vim.list_slice(sources), ticked)
    return #ticked == 0 and {} or { row(#all == 1 and "Use this" or "Use these", use, all) }
  end)
end

---Calls `use` with the path to save a Word result at, or with nothing for a new buffer.
---@param named? string
---@param spine thought.Document The source that the result is made from
---@param use fun(path?: string)
function M.word_output(named, spine, use)
  local function confirm(name)
    local path = documents.full_path(name)
    if not vim.uv.fs_stat(path) then
      return use(path)
    end
    choose(documents.label(path) .. " exists:", {
      row("Choose another name", M.word_output, nil, spine, use),
      row("Replace it", use, path),
    })
  end
  if named then
    return confirm(named)
  end
  local folder = type(spine) == "string" and vim.fs.dirname(spine) or vim.fn.getcwd()
  input({
    prompt = "Save with tracked changes as (none opens a buffer): ",
    default = documents.label(vim.fs.joinpath(folder, "merged.docx")),
    completion = "file",
  }, function(typed)
    if unescaped(typed) == "" then
      return use()
    end
    confirm(unescaped(typed))
  end)
end

---@class thought.Model
---@field label string
---@field local boolean
---@field settings table<string, any>

---@param models {current?: thought.Model, choices: thought.Model[], problem?: string}
---@param use fun(settings?: table<string, any>) Gets nothing for the user's own settings
function M.model(models, use)
  local function described(model)
    return page.model({ model = model.label, ["local"] = model["local"] })
  end
  local current = type(models.current) == "table" and models.current or nil
  local rows = vim.tbl_map(function(model)
    local is_current = current and vim.deep_equal(model.settings, current.settings)
    return row(described(model) .. (is_current and " · current" or ""), use, model.settings)
  end, models.choices)
  if config.has_chosen_model() then
    table.insert(rows, row("Back to the model in my settings", use))
  end
  choose(
    current and ("Model, now %s:"):format(described(current)) or models.problem .. " Model:",
    rows
  )
end

return M
