-- What each `:Thought` subcommand takes and does.
local buffers = require("thought.buffers")
local client = require("thought.client")
local config = require("thought.config")
local panel = require("thought.panel")
local pickers = require("thought.pickers")
local runs = require("thought.runs")

---@class thought.Input
---@field options table<string, any> Named as the server names them
---@field text? string What follows the options
---@field bufs integer[] The documents named
---@field selection fun(): thought.Selection

---@class thought.Subcommand
---@field run fun(input: thought.Input)
---@field takes? "text"|"documents"
---@field options? table<string, "flag"|"number"|"buffer"|"buffers"|string[]>

---@type table<string, thought.Subcommand>
local M = {}

local REASON_OPTIONS = {
  style = { "auto", "draft", "chaining", "symbolism", "lexicon", "full" },
  depth = { "quick", "vote", "refine", "debate", "graph" },
}

---@return string id The answer in the current window, or else the latest
local function answer_id()
  local shown = panel.current()
  local answer = shown and shown.command == "reason" and shown.result and shown
    or runs.latest_answer
  return answer and answer.id or error("There is no answer yet. Ask with :Thought reason.", 0)
end

M.expand = {
  takes = "text",
  options = {
    checklist = "flag",
    skeleton = "flag",
    polish = "flag",
    length = { "brief", "normal", "long" },
    route = { "auto", "skeleton", "direct" },
    revise = { "redo", "deepen" },
    points = "number",
    source = "buffers",
  },
  run = function(input)
    local selection, argument = input.selection(), input.options
    local sources = argument.source or {}
    local topic = input.text or ((argument.revise or not selection.blank) and "" or nil)
    pickers.text(topic, "Topic (none fills the empty sections): ", function(prompt)
      client.with({ selection.buf, unpack(sources) }, function()
        argument.uri, argument.range = vim.uri_from_bufnr(selection.buf), selection.range()
        argument.prompt = prompt ~= "" and prompt or nil
        argument.source, argument.sources = nil, vim.tbl_map(vim.uri_from_bufnr, sources)
        client.execute("outlineExpand", argument)
      end)
    end)
  end,
}

M.reason = {
  takes = "text",
  options = REASON_OPTIONS,
  run = function(input)
    local selection, argument = input.selection(), input.options
    pickers.text(input.text, "Question: ", function(question)
      client.with({ selection.buf }, function()
        argument.uri, argument.range = vim.uri_from_bufnr(selection.buf), selection.range()
        argument.question, argument.diagnostics = question, buffers.diagnostics(selection.buf)
        client.execute("conciseReason", argument)
      end)
    end)
  end,
}

M.followup = {
  takes = "text",
  options = REASON_OPTIONS,
  run = function(input)
    local argument = vim.tbl_extend("error", input.options, { followUp = answer_id() })
    pickers.text(input.text, "Follow-up: ", function(question)
      client.with({}, function()
        argument.question = question
        client.execute("conciseReason", argument)
      end)
    end)
  end,
}

M.full = {
  run = function()
    local argument = { followUp = answer_id(), style = "full" }
    client.with({}, function()
      client.execute("conciseReason", argument)
    end)
  end,
}

M.merge = {
  takes = "documents",
  options = {
    kind = { "auto", "versions", "separate" },
    base = "buffer",
    depth = { "quick", "graph" },
    prefer = "buffer",
    report = "flag",
    page = "flag",
  },
  run = function(input)
    local argument = input.options
    if argument.page and argument.report then
      error("Choose --report or --page, not both.", 0)
    end
    argument.report, argument.page = argument.page and "html" or argument.report, nil
    local function merge(bufs, base)
      client.with(vim.list_extend({ base }, bufs), function()
        argument.base = base and vim.uri_from_bufnr(base)
        argument.uris = vim.tbl_map(vim.uri_from_bufnr, bufs)
        argument.prefer = argument.prefer and vim.uri_from_bufnr(argument.prefer)
        client.execute("mergeDocuments", argument)
      end)
    end
    if #input.bufs > 0 then
      merge(input.bufs, argument.base)
    else
      pickers.documents(argument.base, merge)
    end
  end,
}

M.cancel = { run = client.cancel }

M.actions = {
  run = function(input)
    local selection = input.selection()
    client.with({ selection.buf }, function()
      local range = selection.range()
      local first, last = range.start, range["end"]
      vim.lsp.buf.code_action({
        -- By default Neovim shows a server only the diagnostics that came from it.
        context = { diagnostics = buffers.diagnostics(selection.buf, first.line) },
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
    local function choose(model)
      local settings = config.settings()
      -- These belong to the old provider, and its key must not reach the new one.
      settings.base_url, settings.model = nil, nil
      settings.api_key, settings.api_key_command = nil, nil
      config.update({ settings = vim.tbl_extend("force", settings, model.settings) })
      client.send_settings()
    end
    client.with({}, function()
      client.execute("models", nil, function(models)
        pickers.model(models, choose)
      end)
    end)
  end,
}

M.stop = {
  run = function()
    client.with({}, function()
      client.execute("stopEngine", nil, function(stopped)
        vim.notify(stopped and "The engine has stopped." or "No engine was running.")
      end)
    end)
  end,
}

M.last = {
  run = function()
    local function show(result)
      if not result then
        return vim.notify("There is no result yet.")
      end
      local buf = vim.api.nvim_create_buf(true, false)
      vim.bo[buf].modifiable = true
      vim.api.nvim_buf_set_lines(buf, 0, -1, false, vim.split(result.text, "\r?\n"))
      vim.api.nvim_set_current_win(panel.open_window(buf))
      vim.bo[buf].filetype = "markdown"
    end
    client.with({}, function()
      client.execute("lastResult", nil, show)
    end)
  end,
}

return M
