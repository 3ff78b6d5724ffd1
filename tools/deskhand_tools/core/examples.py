"""The example requests that lie beside a feature's tools, in `examples.txt`.

A `[[heading]]` names the tools that the lines under it call for. `deskhand.agent.examples` gives
the notation of the lines.
"""

import re
from collections.abc import Mapping, Sequence
from importlib.resources import files

Examples = Mapping[str, Sequence[str]]


def beside(module: str) -> Examples:
    """The examples in the folder of the module with this name."""
    return sections((files(module.rpartition(".")[0]) / "examples.txt").read_text("utf-8"))


def sections(text: str) -> Examples:
    found: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in map(str.strip, text.splitlines()):
        if heading := line.startswith("[[") and re.fullmatch(r"\[\[(.+)\]\]", line):
            lines = found.setdefault(heading[1], [])
        elif line and not line.startswith("#"):
            lines.append(line)
    return found
