"""The example phrases that ship with the app.

A file has `[[label]]` headings, each naming the tools that its phrases call for. In a phrase,
`[name words]` marks an argument's value, and ` | name=value` adds one that is not in its words.
A line with `{a|b}` or `<name>` is a pattern, which stands for several phrases.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from random import Random

from deskhand_tools.matching import words

MARK = re.compile(r"\[(\w+) ?([^\]]*)\]")
SLOT = re.compile(r"<\w+>")
CHOICE = re.compile(r"\{([^{}]*)\}")
SAMPLES = 16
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


def knows(word: str) -> bool:
    """Whether it is an ordinary English word of requests, rather than a name."""
    return word.casefold() in _vocabulary()


@cache
def _vocabulary() -> frozenset[str]:
    return frozenset(words(" ".join(phrase.frame for phrase in load())))


def parse(text: str) -> Iterator[Phrase]:
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in map(str.strip, text.splitlines()):
        if heading := re.fullmatch(r"\[\[(.+)\]\]", line):
            lines = sections.setdefault(heading[1], [])
        elif line and not line.startswith("#"):
            lines.append(line)
    for label, lines in sections.items():
        for line in () if SLOT.fullmatch(label) else lines:
            yield from (_phrase(label, sample) for sample in _samples(line, sections))


def _samples(line: str, sections: Mapping[str, list[str]]) -> list[str]:
    """Seeded by the line, so that editing one pattern leaves the others' phrases as they were."""
    if not re.search("[{<]", line):
        return [line]
    pick = Random(line).choice
    samples = []
    for _ in range(SAMPLES):
        text = line
        while SLOT.search(text) or CHOICE.search(text):
            text = CHOICE.sub(lambda choice: pick(choice[1].split("|")), text)
            text = SLOT.sub(lambda slot: pick(sections[slot[0]]), text)
        samples.append(" ".join(text.split()).replace(" ]", "]"))
    return list(dict.fromkeys(samples))


def _phrase(label: str, line: str) -> Phrase:
    marked, *extras = line.split(" | ")
    arguments: dict[str, str] = {}
    for name, value in MARK.findall(marked):
        arguments[name] = f"{arguments.get(name, '')} {value}".strip()
    arguments.update(extra.partition("=")[::2] for extra in extras)
    frame = MARK.sub(lambda mark: "" if mark[1] in FREE_TEXT else mark[2], marked)
    return Phrase(label, MARK.sub(r"\2", marked), frame, arguments)
