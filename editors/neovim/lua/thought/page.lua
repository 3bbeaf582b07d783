-- Turns a run into the lines that a panel shows. A model's text stays plain text.
local M = {}

local LINE_LINK = "()%[([^%[%]]+)%]%((%a+:%S-)#L(%d+)[%w-]*%)()"

---@class thought.Span
---@field row integer One-based, within the page
---@field first integer
---@field last integer
---@field highlight string
---@field uri? string With `line`, where it leads if it is a link
---@field line? integer Zero-based

---@class thought.Page
---@field lines string[]
---@field spans thought.Span[]

---@param run thought.Run
---@return boolean
local function went_wrong(run)
  return run.state == "failed" or run.state == "incomplete"
end

---Reduces links to their labels. Concealing their long targets would leave gaps in wrapped text.
---@param page thought.Page
---@param text string
local function add_linked_line(page, text)
  local row, removed = #page.lines + 1, 0
  page.lines[row] = text:gsub(LINE_LINK, function(start, label, uri, line, stop)
    local first = start - 1 - removed
    removed = removed + stop - start - #label
    local link = { row = row, first = first, last = first + #label, highlight = "Underlined" }
    link.uri, link.line = uri, tonumber(line) - 1
    table.insert(page.spans, link)
    return label
  end)
end

---@param page thought.Page
---@param text string Nothing is added if it is blank
---@param highlight? string Without one, the text is Markdown whose links can be followed
local function add_paragraph(page, text, highlight)
  if not text:find("%S") then
    return
  elseif #page.lines > 0 then
    table.insert(page.lines, "")
  end
  for line in vim.gsplit(vim.trim(text), "\r?\n") do
    if highlight then
      table.insert(page.lines, line)
      table.insert(
        page.spans,
        { row = #page.lines, first = 0, last = #line, highlight = highlight }
      )
    else
      add_linked_line(page, line)
    end
  end
end

---@param page thought.Page
---@param title string
---@param items? string[]
local function add_list(page, title, items)
  if items and #items > 0 then
    add_paragraph(page, ("%s (%d)"):format(title, #items), "Title")
    add_paragraph(page, "- " .. table.concat(items, "\n- "))
  end
end

---@param asking {question: string, options: string[]}
---@return string
local function numbered(asking)
  local lines = { asking.question, "" }
  for number, option in ipairs(asking.options) do
    table.insert(lines, ("%d  %s"):format(number, option))
  end
  return table.concat(lines, "\n")
end

---@param chosen {model: string, local: boolean}
---@return string
function M.model(chosen)
  return ("%s (%s)"):format(chosen.model, chosen["local"] and "local" or "remote")
end

---@param run thought.Run
---@return string
function M.standing(run)
  return went_wrong(run) and run.state or run.message
end

---@param run thought.Run
---@return string # The model, once it is known, and how the run stands
function M.summary(run)
  return (run.model ~= "" and M.model(run) .. " · " or "") .. M.standing(run)
end

---@param run thought.Run
---@return boolean
function M.has_fix(run)
  return type((run.result or {}).fix) == "table"
end

---@param run thought.Run
---@return thought.Page
function M.of(run)
  local page, result = { lines = {}, spans = {} }, run.result or {}
  if run.question then
    add_paragraph(page, "> " .. vim.trim(run.question):gsub("\n", "\n> "), "@markup.quote")
  end
  if went_wrong(run) or run.state == "cancelled" then
    add_paragraph(page, run.message, "WarningMsg")
  elseif run.state == "done" and run.command ~= "reason" then
    add_paragraph(page, run.message)
  end
  add_list(page, "To check", run.output and result.notes)
  add_list(page, "Statements that no source supports, marked in the draft", result.unsupported)
  add_list(page, "Facts of the sources that the draft leaves out", result.unused)
  if run.asking then
    add_paragraph(page, numbered(run.asking), "Question")
  elseif run.state == "running" and run.preview == "" then
    -- A narrow window's bar has no room for a download's figures.
    add_paragraph(page, run.message, "Comment")
  elseif run.command == "reason" or run.state ~= "done" then
    add_paragraph(page, run.preview)
  end
  if M.has_fix(run) then
    add_paragraph(page, "d show this change as a diff · p apply it", "Question")
  end
  return page
end

---@param run thought.Run The last in its panel
---@return thought.Page # The keys that are of use now
function M.footer(run)
  local keys = "q close"
  if run.asking then
    keys = "To answer, move to this window (CTRL-W b) and press a number."
  elseif run.state == "running" then
    keys = "CTRL-C cancel · q close"
  elseif run.command == "reason" then
    keys = "a ask more · x explain in full · q close\n<CR> go to line · Y copy · C copy code"
  end
  local page = { lines = {}, spans = {} }
  add_paragraph(page, keys, "Comment")
  return page
end

return M
