"""Example requests: those that the tools declare, and those that call for no tool.

In a line, `[name words]` marks an argument's value, and ` | name=value` adds one that is not in its
words. A line with `{a|b}` or `<name>` is a pattern, which stands for several phrases: `{a|}` is
optional, and `<name>` is any line under the heading `[[<name>]]`.

The examples of a feature that is off until it is connected count only while it is offered. Under
`[[not label]]` they have regular expressions for the usual phrases which then no longer hold.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from random import Random

from deskhand_tools.core.examples import Examples, beside
from deskhand_tools.core.feature import declared
from deskhand_tools.core.tool import Tool
from deskhand_tools.features import FEATURES
from deskhand_tools.text.matching import words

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
    """The usual phrases: those of the features that need nothing connected."""
    usual = [tool for tool in declared(FEATURES, "tools") if not tool.available]
    own = (phrase for tool in _one_per_feature(usual) for phrase in parse(tool.examples))
    return (*own, *parse(_shared()))


def optional(offered: Iterable[Tool]) -> list[Tool]:
    """One tool for each offered feature whose examples are not among the usual phrases."""
    usual = {phrase.label for phrase in load()}
    return _one_per_feature(tool for tool in offered if tool.name not in usual)


def extended(usual: Collection[Phrase], tools: Iterable[Tool]) -> tuple[Phrase, ...]:
    """The usual phrases, as they stand with these optional tools."""
    found = list(usual)
    for examples in (tool.examples for tool in tools):
        found = [
            phrase
            for phrase in found
            if not any(re.search(one, phrase.text) for one in examples.get(NOT + phrase.label, ()))
        ]
        found += parse(examples)
    return tuple(found)


def _one_per_feature(tools: Iterable[Tool]) -> list[Tool]:
    return list({id(tool.examples): tool for tool in tools}.values())


@cache
def _shared() -> Examples:
    return beside("deskhand_resources.examples")


def knows(word: str) -> bool:
    """Whether it is an ordinary English word of requests, rather than a name."""
    return word.casefold() in _vocabulary()


@cache
def _vocabulary() -> frozenset[str]:
    return frozenset(words(" ".join(phrase.frame for phrase in load())))


def parse(examples: Examples) -> Iterator[Phrase]:
    slots = {**_shared(), **examples}
    for label, lines in examples.items():
        for line in () if SLOT.fullmatch(label) or label.startswith(NOT) else lines:
            yield from (_phrase(label, sample) for sample in _samples(line, slots))


def _samples(line: str, sections: Examples) -> list[str]:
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
