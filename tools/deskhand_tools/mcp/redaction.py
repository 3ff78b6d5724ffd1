"""Taking a server's keys out of what it says, which goes on to the model and into backups."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, quote_plus

SHORTEST_SECRET = 6
PUBLIC = ("LANG", "LC_ALL", "TMPDIR", "TZ")
PROSE = ("description", "title", "default")  # A schema's other texts decide which calls are valid.


class Redaction:
    """Writes a variable's name in brackets for its value. The path of a file is no secret."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._names = {
            form: f"[{name}]"
            for name, value in variables.items()
            if len(value) >= SHORTEST_SECRET and name not in PUBLIC and not _is_path(value)
            for form in _forms(value)
        }
        longest_first = sorted(self._names, key=len, reverse=True)  # One may begin another.
        self._secret = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def of_text(self, text: str) -> str:
        return self._secret.sub(lambda found: self._names[found[0]], text)

    def of_schema(self, part: Any, key: str = "") -> Any:
        if isinstance(part, dict):
            return {name: self.of_schema(it, name) for name, it in part.items()}
        if isinstance(part, list):
            return list(map(self.of_schema, part))
        return self.of_text(part) if isinstance(part, str) and key in PROSE else part


def _forms(value: str) -> set[str]:
    """As it is, in JSON and in an address."""
    in_json = (json.dumps(value, ensure_ascii=it)[1:-1] for it in (True, False))
    raw = os.fsencode(value)
    return {value, *in_json, quote(raw), quote(raw, safe=""), quote_plus(raw)}


def _is_path(value: str) -> bool:
    # `Path.exists` raises for a key that is too long to be a name.
    return os.path.isabs(value) and os.path.exists(value)  # noqa: PTH110, PTH117
