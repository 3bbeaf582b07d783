-- Colours a panel's Markdown.
local M = {}

-- Neovim's own query hides square brackets as a link's, so `items[0]` would read `items0`. It also
-- shows the backslash of an escaped character.
local INLINE = [[
  (code_span) @markup.raw
  (emphasis) @markup.italic
  (strong_emphasis) @markup.strong
  ([(code_span_delimiter) (emphasis_delimiter)] @conceal (#set! conceal ""))
  ((backslash_escape) @conceal (#offset! @conceal 0 0 0 -1) (#set! conceal ""))
]]

---Without the Markdown parser, the text is shown as it is.
---@param buf integer
function M.start(buf)
  pcall(function()
    local parser = assert(vim.treesitter.get_parser(buf, "markdown"), "no parser")
    vim.treesitter.highlighter.new(parser, { queries = { markdown_inline = INLINE } })
  end)
end

return M
