"""Everything that touches the outside: the CLI, the language server and model providers."""

VERSION = "0.1.0"
