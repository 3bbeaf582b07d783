"""Makes a message name each setting as the user's editor spells it.

Messages are written for the settings file, with each name in backticks.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

KEY_REMEDY = "Put a valid key in THOUGHT_LS_API_KEY"


@dataclass(frozen=True)
class Spelling:
    setting: str = "{snake_case}"
    """A pattern that holds {snake_case} or {camelCase}."""
    api_key: str = KEY_REMEDY

    def respell(self, message: str, settings: Collection[str]) -> str:
        def name_of(found: re.Match[str]) -> str:
            if (name := found[1]) not in settings:
                return found[0]
            first, *rest = name.split("_")
            camel = first + "".join(map(str.title, rest))
            return f"`{self.setting.replace('{snake_case}', name).replace('{camelCase}', camel)}`"

        return re.sub(r"`(\w+)`", name_of, message).replace(KEY_REMEDY, self.api_key)
