"""Writes the server's settings into package.json. Run it after changing server/settings.py.

python editors/vscode/generate_settings.py
"""

import json
from pathlib import Path
from typing import Any

from pydantic.alias_generators import to_camel

from thoughtls.server.settings import COMMANDS, Endpoint, Settings

MANIFEST = Path(__file__).with_name("package.json")
_PATH = {
    "type": "string",
    "default": "thought-ls",
    "markdownDescription": "The `thought-ls` program: a name on `PATH`, or a full path.",
}
_IN_VS_CODE = {
    "provider": "What you leave unset comes from your `config.toml` and `THOUGHT_LS_*` variables.",
    "model": "[Choose Model](command:thought-ls.chooseModel) lists those on this machine.",
    "apiKeyCommand": "Or keep the key with [Set API Key](command:thought-ls.setKey).",
    "ignore": "A workspace may add patterns, but cannot lift yours.",
}


def properties() -> dict[str, Any]:
    general = _declared(Settings)
    for name, remark in _IN_VS_CODE.items():
        general[name]["markdownDescription"] += f" {remark}"
    general["styleNotes"]["editPresentation"] = "multilineText"
    own_models = {
        command: {
            "type": "object",
            "additionalProperties": False,
            "properties": _declared(Endpoint),
            "markdownDescription": f"Another model for the {command} command alone.",
        }
        for command in COMMANDS
    }
    return {
        # The scope "machine" keeps a setting out of a workspace's reach.
        f"thought.{name}": {"order": order, "scope": "resource" if name == "ignore" else "machine"}
        | schema
        for order, (name, schema) in enumerate(({"path": _PATH} | general | own_models).items())
    }


def _declared(shape: type[Endpoint]) -> dict[str, Any]:
    """All but the key, which belongs in secret storage."""
    schemas = shape.model_json_schema()["properties"]
    names = dict.fromkeys([*Endpoint.model_fields, *schemas])
    return {to_camel(name): _for_vs_code(schemas[name]) for name in names if name != "api_key"}


def _for_vs_code(schema: dict[str, Any]) -> dict[str, Any]:
    """Each default is "unset". VS Code stores no value that equals its default, so with a real
    one the user could not override their config.toml."""
    value = schema.get("anyOf", [schema])[0]
    kept = {
        k: v for k, v in value.items() if k not in ("title", "description", "default", "format")
    }
    if "enum" in kept:
        names = kept["enum"]
        kept |= {"enum": ["", *names], "enumItemLabels": ["(unset)", *names], "default": ""}
    elif kept["type"] in ("integer", "number"):
        kept |= {"type": [kept["type"], "null"], "default": None}
    return kept | {"markdownDescription": schema["description"]}


if __name__ == "__main__":
    manifest = json.loads(MANIFEST.read_text("utf-8"))
    manifest["contributes"]["configuration"]["properties"] = properties()
    MANIFEST.write_text(json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", "utf-8")
