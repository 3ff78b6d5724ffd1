"""The example phrases that ship with the app.

A file has `[[label]]` headings, each naming the tools that its phrases call for. In a phrase,
`[name words]` marks an argument's value, and ` | name=value` adds one that is not in its words.
A line with `{a|b}` or `<name>` is a pattern, which stands for several phrases.

A file in `optional/` is named for a tool that is off until it is connected, and counts only while
that tool is offered. Under `[[not label]]` it has regular expressions for the usual phrases of
that label which then no longer hold.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from random import Random

from deskhand_tools.matching import words

MARK = re.compile(r"\[(\w+) ?([^\]]*)\]")
SLOT = re.compile(r"<\w+>")
CHOICE = re.compile(r"\{([^{}]*)\}")
SAMPLES = 16
NOT = "not "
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
    found = sorted((file for file in folder.iterdir() if file.is_file()), key=lambda f: f.name)
    return tuple(phrase for file in found for phrase in parse(file.read_text("utf-8")))


def optional(offered: Collection[str]) -> tuple[str, ...]:
    """Those of the offered tools that bring a file of their own."""
    return tuple(name for name in sorted(_optional_files()) if name in offered)


def extended(usual: Collection[Phrase], tools: tuple[str, ...]) -> tuple[Phrase, ...]:
    """The usual phrases, as they stand with these optional tools."""
    found = list(usual)
    for text in (_optional_files()[name].read_text("utf-8") for name in tools):
        sections = _sections(text)
        found = [
            phrase
            for phrase in found
            if not any(re.search(one, phrase.text) for one in sections.get(NOT + phrase.label, ()))
        ]
        found += parse(text)
    return tuple(found)


@cache
def _optional_files() -> dict[str, Traversable]:
    folder = files("deskhand_resources") / "phrases" / "optional"
    return {file.name.removesuffix(".txt"): file for file in folder.iterdir()}


def knows(word: str) -> bool:
    """Whether it is an ordinary English word of requests, rather than a name."""
    return word.casefold() in _vocabulary()


@cache
def _vocabulary() -> frozenset[str]:
    return frozenset(words(" ".join(phrase.frame for phrase in load())))


def parse(text: str) -> Iterator[Phrase]:
    sections = _sections(text)
    for label, lines in sections.items():
        for line in () if SLOT.fullmatch(label) or label.startswith(NOT) else lines:
            yield from (_phrase(label, sample) for sample in _samples(line, sections))


def _sections(text: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in map(str.strip, text.splitlines()):
        if heading := re.fullmatch(r"\[\[(.+)\]\]", line):
            lines = sections.setdefault(heading[1], [])
        elif line and not line.startswith("#"):
            lines.append(line)
    return sections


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
