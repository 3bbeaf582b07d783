-- Questions for the user, through `vim.ui`, so that their own picker shows them.
local M = {}

---Calls `use` with the text, asking for it if there is none.
---@param text? string
---@param prompt string
---@param use fun(text: string)
function M.text(text, prompt, use)
  if text then
    return use(text)
  end
  vim.ui.input({ prompt = prompt }, function(typed)
    if typed then
      use(typed)
    end
  end)
end

---@param buf integer
---@return string
local function buffer_label(buf)
  local name = vim.fn.bufname(buf)
  if name ~= "" then
    return vim.fn.fnamemodify(name, ":~:.")
  end
  return "[No Name] " .. vim.fn.strcharpart(vim.fn.getbufoneline(buf, 1), 0, 40)
end

---@param candidates integer[]
---@param use fun(base: integer)
local function pick_base(candidates, use)
  local options = { prompt = "The version that they were edited from:", format_item = buffer_label }
  vim.ui.select(candidates, options, function(base)
    if base then
      vim.fn.bufload(base)
      use(base)
    end
  end)
end

---Ticks open buffers one at a time, since `vim.ui.select` gives a single choice.
---@param base? integer The base, if it is already named
---@param use fun(bufs: integer[], base?: integer) Gets them in the order ticked
function M.documents(base, use)
  local open = vim.tbl_filter(function(buf)
    return vim.bo[buf].buflisted and vim.bo[buf].buftype == "" and buf ~= base
  end, vim.api.nvim_list_bufs())
  if #open < 2 then
    error("Open at least two documents, or name them: :Thought merge a.md b.md", 0)
  end
  local ticked = {}
  local function label(item)
    if item == "merge" then
      return ("Merge these %d"):format(#ticked)
    elseif item == "base" then
      return ("Merge these %d with a base…"):format(#ticked)
    end
    return (vim.list_contains(ticked, item) and "[x] " or "[ ] ") .. buffer_label(item)
  end
  local function finish(chosen_base)
    vim.iter(ticked):each(vim.fn.bufload)
    use(ticked, chosen_base)
  end
  local function ask()
    local others = vim.tbl_filter(function(buf)
      return not vim.list_contains(ticked, buf)
    end, open)
    local items = vim.list_slice(open)
    if #ticked >= 2 then
      vim.list_extend(items, { "merge", not base and #others > 0 and "base" or nil })
    end
    vim.ui.select(items, { prompt = "Documents to merge:", format_item = label }, function(item)
      if item == "merge" then
        finish(base)
      elseif item == "base" then
        pick_base(others, finish)
      elseif item then
        local index = vim.fn.index(ticked, item) + 1
        if index > 0 then
          table.remove(ticked, index)
        else
          table.insert(ticked, item)
        end
        ask()
      end
    end)
  end
  ask()
end

---@class thought.Model
---@field label string
---@field local boolean
---@field settings table<string, any>

---@param models {current: thought.Model, choices: thought.Model[]}
---@param use fun(model: thought.Model)
function M.model(models, use)
  local where = models.current["local"] and "local" or "remote"
  vim.ui.select(models.choices, {
    prompt = ("Model, now %s (%s):"):format(models.current.label, where),
    format_item = function(model)
      return model.label
    end,
  }, function(model)
    if model then
      use(model)
    end
  end)
end

return M
