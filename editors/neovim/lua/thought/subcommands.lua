-- What each `:Thought` subcommand takes and does.
local answers = require("thought.answers")
local buffers = require("thought.buffers")
local client = require("thought.client")
local config = require("thought.config")
local documents = require("thought.documents")
local messages = require("thought.messages")
local panel = require("thought.panel")
local pickers = require("thought.pickers")
local question = require("thought.question")
local status = require("thought.status")
local windows = require("thought.windows")

---@class thought.Input
---@field options table<string, any> Named as the server names them
---@field text? string What follows the options
---@field documents thought.Document[]
---@field selection fun(): thought.Selection?

---@alias thought.OptionKind "flag"|"number"|"path"|"files"|"document"|"documents"|string[]

---@class thought.Subcommand
---@field run fun(input: thought.Input)
---@field takes? "text"|"documents"
---@field options? table<string, thought.OptionKind>

---@type table<string, thought.Subcommand>
local M = {}

local QUESTION_OPTIONS = {
  style = { "auto", "draft", "chaining", "symbolism", "lexicon", "full" },
  depth = { "quick", "vote", "refine", "debate", "graph" },
  diff = "flag",
  source = "documents",
  image = "files",
}

---@param input thought.Input
---@return thought.Selection
local function required_selection(input)
  return input.selection() or error("Open a file first.", 0)
end

---@param list thought.Document[]
---@return string[]? uris Nil if there are none
local function uris(list)
  return #list > 0 and vim.tbl_map(documents.uri, list) or nil
end

---@param title string
---@param added thought.Document[]
---@return string
local function naming(title, added)
  local labels = vim.tbl_map(documents.label, added)
  return #added > 0 and ("%s, with %s"):format(title, table.concat(labels, ", ")) or title
end

---@param input thought.Input
---@param title string
---@param selection? thought.Selection
local function ask(input, title, selection)
  local argument, images = input.options, input.options.image or {}
  pickers.sources(argument.source, function(sources)
    local added = vim.list_extend(vim.list_slice(sources), images)
    question.get(input.text, naming(title, added), function(text, on_accepted)
      client.with(vim.list_extend({ selection and selection.buf }, sources), function()
        if selection then
          argument.uri, argument.range = documents.uri(selection.buf), selection.range()
          argument.diagnostics = buffers.diagnostics(selection.buf)
        end
        argument.question, argument.source, argument.image = text, nil, nil
        argument.sources, argument.images = uris(sources), uris(images)
        client.execute("conciseReason", argument, on_accepted)
      end)
    end)
  end)
end

M.expand = {
  takes = "text",
  options = {
    checklist = "flag",
    skeleton = "flag",
    docstring = "flag",
    polish = "flag",
    length = { "brief", "normal", "long" },
    route = { "auto", "skeleton", "direct" },
    revise = { "redo", "deepen" },
    points = "number",
    source = "documents",
  },
  run = function(input)
    local selection, argument = required_selection(input), input.options
    local is_commit = vim.bo[selection.buf].filetype == "gitcommit"
    local needs_topic = selection.blank and not (argument.revise or argument.docstring or is_commit)
    local topic = input.text or (not needs_topic and "" or nil)
    pickers.sources(argument.source, function(sources)
      pickers.text(topic, "Topic (none fills the empty sections): ", function(prompt)
        client.with({ selection.buf, unpack(sources) }, function()
          argument.uri, argument.range = documents.uri(selection.buf), selection.range()
          argument.prompt = prompt ~= "" and prompt or nil
          argument.source, argument.sources = nil, uris(sources)
          client.execute("outlineExpand", argument)
        end)
      end)
    end)
  end,
}

M.reason = {
  takes = "text",
  options = vim.tbl_extend("error", QUESTION_OPTIONS, { ["no-file"] = "flag" }),
  run = function(input)
    local selection = not input.options["no-file"] and input.selection()
    input.options["no-file"] = nil
    if not selection or buffers.is_empty(selection.buf) then
      return ask(input, "Question")
    end
    ask(input, "Question about " .. documents.label(selection.buf), selection)
  end,
}

M.followup = {
  takes = "text",
  options = QUESTION_OPTIONS,
  run = function(input)
    input.options.followUp = answers.chosen().id
    ask(input, "Follow-up question")
  end,
}

M.full = {
  run = function()
    client.execute("conciseReason", { followUp = answers.chosen().id, style = "full" })
  end,
}

M.diff = { run = answers.diff }

M.apply = { run = answers.apply }

M.panel = {
  run = function()
    local buf = panel.conversation() or error("There is no conversation yet.", 0)
    vim.api.nvim_set_current_win(panel.reveal(buf))
  end,
}

M.merge = {
  takes = "documents",
  options = {
    kind = { "auto", "versions", "separate" },
    base = "document",
    depth = { "quick", "graph" },
    prefer = "document",
    output = "path",
    report = "flag",
    page = "flag",
  },
  run = function(input)
    local argument = input.options
    if argument.page and argument.report then
      error("Choose --report or --page, not both.", 0)
    end
    argument.report, argument.page = argument.page and "html" or argument.report, nil
    local function merge(sources, base)
      local function send(output)
        client.with(vim.list_extend({ base }, sources), function()
          argument.uris, argument.base = uris(sources), base and documents.uri(base)
          argument.prefer = argument.prefer and documents.uri(argument.prefer)
          argument.output = output and documents.uri(output)
          client.execute("mergeDocuments", argument)
        end)
      end
      local spine = argument.prefer or sources[1]
      if argument.output or documents.is_word(spine) then
        return pickers.word_output(argument.output, spine, send)
      end
      send()
    end
    if #input.documents > 0 then
      merge(input.documents, argument.base)
    else
      pickers.to_merge(argument.base, merge)
    end
  end,
}

M.cancel = { run = client.cancel }

M.actions = {
  run = function(input)
    local selection = required_selection(input)
    client.with({ selection.buf }, function()
      local range = selection.range()
      local first, last = range.start, range["end"]
      vim.lsp.buf.code_action({
        range = not vim.deep_equal(first, last) and {
          start = { first.line + 1, first.character },
          ["end"] = { last.line + 1, math.max(last.character - 1, 0) },
        } or nil,
      })
    end)
  end,
}

M.model = {
  run = function()
    client.execute("models", nil, function(models)
      pickers.model(models, function(settings)
        config.choose_model(settings)
        -- A command may have a model of its own, or another setting may still be wrong.
        status.fetch(function(now)
          if now.problem then
            return vim.notify(now.problem, vim.log.levels.WARN)
          end
          messages.echo("Now " .. status.describe(now))
        end)
      end)
    end)
  end,
}

M.stop = {
  run = function()
    client.execute("stopEngine", nil, function(stopped)
      vim.notify(stopped and "The engine has stopped." or "No engine was running.")
    end)
  end,
}

M.last = {
  run = function()
    client.execute("lastResult", nil, function(result)
      if not result then
        return vim.notify("There is no result yet.")
      end
      local buf = vim.api.nvim_create_buf(true, false)
      vim.bo[buf].modifiable = true
      vim.api.nvim_buf_set_lines(buf, 0, -1, false, vim.split(result.text, "\r?\n"))
      vim.api.nvim_set_current_win(windows.open_beside(buf))
      vim.bo[buf].filetype = "markdown"
    end)
  end,
}

return M
