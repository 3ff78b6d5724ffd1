"""The example phrases that ship with the app.

A file has `[[label]]` headings, each naming the tools that its phrases call for. In a phrase,
`[name words]` marks an argument's value, and ` | name=value` adds one that is not in its words.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

MARK = re.compile(r"\[(\w+) ([^\]]*)\]")
FREE_TEXT = {"title", "name", "to", "sender", "location", "email", "phone"}


@dataclass(frozen=True)
class Phrase:
    """`frame` is the text without its names and titles."""

    label: str
    text: str
    frame: str
    arguments: Mapping[str, str]


@cache
def load() -> tuple[Phrase, ...]:
    folder = files("deskhand_resources") / "phrases"
    texts = (file.read_text("utf-8") for file in sorted(folder.iterdir(), key=lambda f: f.name))
    return tuple(phrase for text in texts for phrase in parse(text))


def parse(text: str) -> Iterator[Phrase]:
    label = ""
    for line in map(str.strip, text.splitlines()):
        if heading := re.fullmatch(r"\[\[(.+)\]\]", line):
            label = heading[1]
        elif line and not line.startswith("#"):
            yield _phrase(label, line)


def _phrase(label: str, line: str) -> Phrase:
    marked, *extras = line.split(" | ")
    arguments: dict[str, str] = {}
    for name, value in MARK.findall(marked):
        arguments[name] = f"{arguments.get(name, '')} {value}".strip()
    arguments.update(extra.split("=", 1) for extra in extras)
    frame = MARK.sub(lambda mark: "" if mark[1] in FREE_TEXT else mark[2], marked)
    return Phrase(label, MARK.sub(r"\2", marked), frame, arguments)
