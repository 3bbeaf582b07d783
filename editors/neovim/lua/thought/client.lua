-- The one connection to the server.
local buffers = require("thought.buffers")
local config = require("thought.config")
local differences = require("thought.differences")
local edits = require("thought.edits")
local messages = require("thought.messages")
local runs = require("thought.runs")
local windows = require("thought.windows")

local M = {}

local MAX_RESTARTS = 3
local crashes = 0
local group = vim.api.nvim_create_augroup("thought.client", {})

---@type vim.lsp.Client?
local client
---@type fun()[] What waits for the server to finish starting
local waiting = {}
---@type {settings: table<string, any>, folder: string} What the server was last told
local told

---@param uri string
---@return boolean opened
local function open_in_browser(uri)
  if not vim.startswith(uri, "file:///") then
    return false
  end
  local path = vim.uri_to_fname(uri)
  local _, problem = vim.ui.open(path)
  if problem then
    -- The closing line names it too, but is cut to fit.
    vim.notify(("Cannot open %s: %s"):format(path, problem), vim.log.levels.WARN)
  end
  return not problem
end

local HANDLERS = {
  ["thought/run"] = function(_, run)
    windows.when_allowed(function()
      runs.update(run)
    end)
  end,
  ["workspace/applyEdit"] = function(_, params)
    local result = edits.apply(params.edit)
    if client and not result.applied then
      -- Steady typing holds changes back from the server. Any notification sends them first.
      client:notify("$/setTrace", { value = "off" })
    end
    return result
  end,
  ["window/showDocument"] = function(_, params)
    if params.external then
      return { success = open_in_browser(params.uri) }
    end
    local buf = vim.fn.bufadd(vim.fn.fnamemodify(vim.uri_to_fname(params.uri), ":."))
    vim.bo[buf].buflisted = true
    vim.fn.bufload(buf)
    windows.when_allowed(function()
      windows.open_beside(buf)
    end)
    return { success = M.attach(buf) }
  end,
  ["window/showMessage"] = function(_, params)
    messages.echo(params.message, "WarningMsg")
  end,
  -- Left unanswered, since the run's panel asks. Neovim's own prompt would take the keys being typed.
  ["window/showMessageRequest"] = function()
    coroutine.yield()
  end,
}

---Hover and go-to-definition serve only merged Markdown, so elsewhere their keys stay as they were.
---@param buf integer
local function release_keys(_, buf)
  local function serves_alone(method)
    return vim.bo[buf].filetype ~= "markdown"
      and #vim.lsp.get_clients({ bufnr = buf, method = method }) <= 1
  end
  local mapping = vim.api.nvim_buf_call(buf, function()
    return vim.fn.maparg("K", "n", false, true)
  end)
  if serves_alone("textDocument/hover") and mapping.desc == "vim.lsp.buf.hover()" then
    vim.keymap.del("n", "K", { buffer = buf })
  end
  if serves_alone("textDocument/definition") and vim.bo[buf].tagfunc == "v:lua.vim.lsp.tagfunc" then
    vim.bo[buf].tagfunc = ""
  end
end

---@param path string
---@return lsp.WorkspaceFolder[]
local function as_workspace(path)
  return { { uri = vim.uri_from_fname(path), name = path } }
end

---Sends the settings and the working directory, if they have changed.
---@param to vim.lsp.Client
local function send_surroundings(to)
  local before = told
  told = { settings = config.settings(), folder = vim.fn.getcwd() }
  if not vim.deep_equal(told.settings, before.settings) then
    to:notify("workspace/didChangeConfiguration", { settings = { thought = told.settings } })
  end
  if told.folder ~= before.folder then
    local event = { added = as_workspace(told.folder), removed = as_workspace(before.folder) }
    to:notify("workspace/didChangeWorkspaceFolders", { event = event })
  end
end

---Neovim makes some requests itself, such as those of `gra`, and they need the same care as ours.
---@param started vim.lsp.Client
local function intercept_requests(started)
  local request = started.request
  ---@diagnostic disable-next-line: duplicate-set-field
  function started.request(self, method, params, handler, buf)
    send_surroundings(self)
    if method == "textDocument/codeAction" then
      -- By default Neovim shows a server only the diagnostics that came from it.
      local context = { diagnostics = buffers.diagnostics(buf or 0, params.range.start.line) }
      params = vim.tbl_deep_extend("force", params, { context = context })
    end
    return request(self, method, params, handler, buf)
  end
end

local function on_exit(code, signal)
  local ended = assert(client, "no server")
  local attached = vim.tbl_keys(ended.attached_buffers)
  local crashed = code ~= 0 or signal ~= 0 and signal ~= 15
  client, waiting, crashes = nil, {}, crashes + (crashed and 1 or 0)
  vim.schedule(function()
    windows.when_allowed(runs.abandon)
    if crashed and ended.initialized and M.may_start_unasked() then
      vim.iter(attached):filter(vim.api.nvim_buf_is_loaded):each(M.attach)
    end
  end)
end

---@return vim.lsp.Client?
local function start()
  local problem = config.missing_program()
  if problem then
    vim.notify(problem, vim.log.levels.ERROR)
    return nil
  end
  told = { settings = config.settings(), folder = vim.fn.getcwd() }
  local id = vim.lsp.start({
    name = "thought",
    cmd = { config.program(), "serve" },
    root_dir = told.folder,
    init_options = {
      runs = true,
      settings = told.settings,
      spelling = { setting = "vim.g.thought.settings.{snake_case}" },
    },
    capabilities = { general = { positionEncodings = { "utf-8" } } },
    handlers = HANDLERS,
    on_attach = { release_keys, differences.follow },
    on_init = {
      intercept_requests,
      -- Scheduled, since Neovim sends the buffers only after this callback.
      vim.schedule_wrap(function()
        while #waiting > 0 do
          table.remove(waiting, 1)()
        end
        vim.cmd.redrawstatus()
      end),
    },
    on_exit = on_exit,
  }, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
  return id and vim.lsp.get_client_by_id(id)
end

---The server knows a buffer by its name and file type, and Neovim reports a change of neither.
---@param buf integer
local function report_changes_of_identity(buf)
  local filetype, old_uri = vim.bo[buf].filetype, nil
  local function on(event, action)
    vim.api.nvim_create_autocmd(event, { group = group, buffer = buf, callback = action })
  end
  local function detach()
    if client and client.initialized and client.attached_buffers[buf] then
      vim.lsp.buf_detach_client(buf, client.id)
    end
  end
  vim.api.nvim_clear_autocmds({ group = group, buffer = buf })
  on("BufFilePre", function()
    old_uri = vim.uri_from_bufnr(buf)
    detach()
  end)
  on("BufFilePost", function()
    if client and M.attach(buf) and client.initialized then
      M.execute("renamed", { from = old_uri, to = vim.uri_from_bufnr(buf) })
    end
  end)
  on("FileType", function()
    if client and vim.bo[buf].filetype ~= filetype then
      detach()
      M.attach(buf)
    end
  end)
end

---@return boolean
function M.is_running()
  return client ~= nil and client.initialized == true
end

---@return boolean
function M.may_start_unasked()
  return client ~= nil or crashes <= MAX_RESTARTS and not config.missing_program()
end

---Shares a buffer with the server.
---@param buf integer
---@return boolean attached
function M.attach(buf)
  client = client or start()
  if not client then
    return false
  elseif client.attached_buffers[buf] then
    return true
  end
  buffers.ensure_name(buf)
  report_changes_of_identity(buf)
  return vim.lsp.buf_attach_client(buf, client.id)
end

---Calls `action` as soon as the server has the buffers among these documents.
---@param documents thought.Document[]
---@param action fun()
function M.with(documents, action)
  client = client or start()
  if not client then
    return
  end
  action = messages.reporting(action)
  for _, document in ipairs(documents) do
    if type(document) == "number" then
      if not vim.api.nvim_buf_is_loaded(document) then
        return vim.notify("That buffer has been closed.", vim.log.levels.ERROR)
      end
      M.attach(document)
    end
  end
  if client.initialized then
    action()
  else
    table.insert(waiting, action)
  end
end

---Runs one of the server's commands, starting the server if need be.
---@param command string
---@param argument? table
---@param on_result? fun(result: any)
---@param on_error? fun() In place of showing the error
function M.execute(command, argument, on_result, on_error)
  local params = { command = "thought." .. command, arguments = { argument } }
  local function on_reply(problem, result)
    if problem and on_error then
      on_error()
    elseif problem then
      vim.notify(problem.message, vim.log.levels.ERROR)
    elseif on_result then
      messages.reporting(on_result)(result)
    end
  end
  M.with({}, function()
    assert(client, "no server"):request("workspace/executeCommand", params, on_reply)
  end)
end

function M.cancel()
  waiting = {}
  if M.is_running() then
    M.execute("cancel")
  end
end

return M
