-- The one connection to the server, started when it is first needed.
local buffers = require("thought.buffers")
local config = require("thought.config")
local differences = require("thought.differences")
local panel = require("thought.panel")
local runs = require("thought.runs")

local M = {}

local MAX_RESTARTS = 3
local restarts = 0
local renames = vim.api.nvim_create_augroup("thought.renames", {})

---@type vim.lsp.Client?
local client
---@type fun()[] What waits for the server to finish starting
local waiting = {}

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

---@param params lsp.ShowDocumentParams
---@return lsp.ShowDocumentResult
local function show_document(_, params)
  if params.external then
    return { success = open_in_browser(params.uri) }
  end
  local buf = vim.fn.bufadd(vim.fn.fnamemodify(vim.uri_to_fname(params.uri), ":."))
  vim.bo[buf].buflisted = true
  panel.open_window(buf)
  return { success = M.attach(buf) }
end

---Hover serves only merged Markdown, so elsewhere `K` keeps its usual meaning.
---@param buf integer
local function release_hover_key(_, buf)
  local others = #vim.lsp.get_clients({ bufnr = buf, method = "textDocument/hover" }) > 1
  local mapping = vim.api.nvim_buf_call(buf, function()
    return vim.fn.maparg("K", "n", false, true)
  end)
  if
    vim.bo[buf].filetype ~= "markdown"
    and not others
    and mapping.desc == "vim.lsp.buf.hover()"
  then
    vim.keymap.del("n", "K", { buffer = buf })
  end
end

local function on_exit(code, signal)
  local ended = assert(client, "no server")
  local attached = vim.tbl_keys(ended.attached_buffers)
  local crashed = ended.initialized and (code ~= 0 or signal ~= 0 and signal ~= 15)
  client, waiting = nil, {}
  vim.schedule(function()
    runs.abandon()
    if crashed and restarts < MAX_RESTARTS then
      restarts = restarts + 1
      vim.iter(attached):filter(vim.api.nvim_buf_is_loaded):each(M.attach)
    end
  end)
end

---@param notify fun(message: string, level: integer) Tells the user that there is no server
---@return vim.lsp.Client?
local function start(notify)
  local problem = config.missing_program()
  if problem then
    notify(problem, vim.log.levels.ERROR)
    return nil
  end
  local id = vim.lsp.start({
    name = "thought",
    cmd = { config.program(), "serve" },
    root_dir = vim.fn.getcwd(),
    init_options = { runs = true, settings = config.settings() },
    capabilities = { general = { positionEncodings = { "utf-8" } } },
    -- A delay hides steady typing from the server, whose edits would then all be stale.
    flags = { debounce_text_changes = 0 },
    handlers = {
      ["workspace/applyEdit"] = buffers.apply_edit,
      ["window/showDocument"] = show_document,
      ["thought/run"] = function(_, run)
        runs.update(run)
      end,
    },
    on_attach = { release_hover_key, differences.follow },
    -- Scheduled, since Neovim sends the buffers only after this callback.
    on_init = vim.schedule_wrap(function()
      while #waiting > 0 do
        table.remove(waiting, 1)()
      end
    end),
    on_exit = on_exit,
  }, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
  return id and vim.lsp.get_client_by_id(id)
end

---Shares a buffer with the server.
---@param buf integer
---@return boolean attached
function M.attach(buf)
  client = client or start(vim.notify_once)
  if not client then
    return false
  end
  buffers.ensure_name(buf)
  -- The server knows a buffer by its name, and Neovim does not report a new one.
  vim.api.nvim_clear_autocmds({ group = renames, buffer = buf })
  vim.api.nvim_create_autocmd({ "BufFilePre", "BufFilePost" }, {
    group = renames,
    buffer = buf,
    callback = function(event)
      if client and event.event == "BufFilePost" then
        vim.lsp.buf_attach_client(buf, client.id)
      elseif client and client.attached_buffers[buf] then
        vim.lsp.buf_detach_client(buf, client.id)
      end
    end,
  })
  return vim.lsp.buf_attach_client(buf, client.id)
end

---Calls `action` as soon as the server has these buffers.
---@param bufs integer[]
---@param action fun()
function M.with(bufs, action)
  client = client or start(vim.notify)
  if not (client and vim.iter(bufs):all(M.attach)) then
    return
  elseif client.initialized then
    action()
  else
    table.insert(waiting, action)
  end
end

---Runs one of the server's commands, from inside `with`.
---@param command string
---@param argument? table
---@param on_result? fun(result: any)
function M.execute(command, argument, on_result)
  local params = { command = "thought." .. command, arguments = { argument } }
  assert(client, "no server"):request("workspace/executeCommand", params, function(problem, result)
    if problem then
      vim.notify(problem.message, vim.log.levels.ERROR)
    elseif on_result then
      on_result(result)
    end
  end)
end

function M.cancel()
  waiting = {}
  if client and client.initialized then
    M.execute("cancel")
  end
end

function M.send_settings()
  if client then
    M.with({}, function()
      local settings = { thought = config.settings() }
      client:notify("workspace/didChangeConfiguration", { settings = settings })
    end)
  end
end

return M
