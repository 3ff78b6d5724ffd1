"""Example requests: those that the tools declare, and those that call for no tool.

In a line, `[name words]` marks an argument's value, and ` | name=value` adds one that is not in its
words. A line with `{a|b}` or `<name>` is a pattern, which stands for several phrases: `{a|}` is
optional, and `<name>` is any line under the heading `[[<name>]]`.

The examples of a feature that is off until it is connected count only while it is offered. Under
`[[not label]]` they have regular expressions for the usual phrases which then no longer hold.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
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
SAMPLES = 10
NOT = "not "
NO_TOOL, CHAT = "none", "chat"  # The labels of requests that no tool does, and of small talk.
# These name no tool: what they call for depends on what came before.
AMEND, DISCARD, AGAIN, WITHDRAW = "amend", "discard", "again", "withdraw"
ASIDE = "aside"  # Marks a reason or a remark in a phrase, and labels those words on their own.
TIMES = ("when", "length", "remind")


@dataclass(frozen=True)
class Phrase:
    """One example request.

    Attributes:
        untimed: The text without its times.
        outline: The text with an ellipsis for each value.
        frame: Its words that are in no value.
    """

    label: str
    text: str
    untimed: str
    outline: str
    frame: tuple[str, ...]
    arguments: Mapping[str, str] = field(compare=False)


@cache
def load() -> tuple[Phrase, ...]:
    """The usual phrases: those of the features that need nothing connected."""
    usual = [tool for tool in declared(FEATURES, "tools") if not tool.available]
    own = (phrase for tool in _one_per_feature(usual) for phrase in parse(tool.examples))
    found = (*own, *parse(_shared()))
    asides = dict.fromkeys(it.arguments[ASIDE] for it in found if ASIDE in it.arguments)
    return (*found, *(_phrase(ASIDE, f"[{ASIDE} {text}]") for text in asides if " " in text))


@cache
def of_all_tools() -> tuple[Phrase, ...]:
    """The phrases that call for a tool, whether or not it is offered."""
    more = (
        phrase for tool in optional(declared(FEATURES, "tools")) for phrase in parse(tool.examples)
    )
    return (*(phrase for phrase in load() if phrase.label != NO_TOOL), *more)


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


def parse(examples: Examples) -> Iterator[Phrase]:
    slots = {**_shared(), **examples}
    for label, lines in examples.items():
        for line in () if SLOT.fullmatch(label) or label.startswith(NOT) else lines:
            yield from (_phrase(label, sample) for sample in _samples(line, slots))


def _samples(line: str, sections: Examples) -> list[str]:
    """Seeded by the line, so that editing one pattern leaves the others' phrases as they were."""
    if "{" not in line and "<" not in line:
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
    untimed = MARK.sub(lambda mark: "" if mark[1] in TIMES else mark[2], marked)
    # A value of several words that is given apart, such as a mail's body, rewords the text.
    reworded = words(" ".join(extra.partition("=")[2] for extra in extras if " " in extra))
    frame = sorted(set(words(MARK.sub(" ", marked))) - set(reworded))
    outline = MARK.sub("…", marked)
    return Phrase(label, MARK.sub(r"\2", marked), untimed, outline, tuple(frame), arguments)
