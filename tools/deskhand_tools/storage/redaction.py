"""Taking erased things out of the texts that quote them: log lines and saved conversations."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

ERASED = "(erased)"
QUOTE_LENGTH = 60
# Where a card's row can start, in a log line or in what the model reads.
ROW_START = re.compile(r"^|[:;\]] ", re.MULTILINE)
REF = re.compile(r"\[([a-z]\d+)[\]-]")
NAMED = re.compile(r"from “(.+?)”")  # How a note names the source of a value.
ROW_KEYS = frozenset({"detail", "body", "ref", "sender", "day", "time", "caption", "warning"})
PROSE_KEYS = frozenset({"text", "value", "message", "choices", "reasoning", "notes", "warnings"})


@dataclass
class Erased:
    """Things that are gone for good. A *quote* is how a card's row for one of them begins."""

    refs: set[str] = field(default_factory=set)
    quotes: set[str] = field(default_factory=set)
    subjects: set[str] = field(default_factory=set)

    def add_quote(self, beginning: str) -> None:
        self.quotes.add(beginning[:QUOTE_LENGTH])

    def add_subject(self, subject: str) -> None:
        self.subjects.add(subject)
        for preposition in ("from", "to"):
            self.add_quote(f"{subject}, {preposition} ")

    def is_quoted_in(self, text: str) -> bool:
        if not self.refs.isdisjoint(REF.findall(text)):
            return True
        if any(named in self.subjects for named in NAMED.findall(text)):
            return True
        text += "\n"
        starts = (match.end() for match in ROW_START.finditer(text)) if self.quotes else ()
        lengths = range(1, QUOTE_LENGTH + 1)
        return any(text[at : at + length] in self.quotes for at in starts for length in lengths)


def headline_only(summary: str) -> str:
    return f"{summary.partition(': ')[0]}: {ERASED}"


def conversation(content: str, erased: Erased) -> str:
    """The saved conversation without the rows that show erased things, or the replies to them."""
    before = json.loads(content)
    after = _redacted(before, erased)
    return content if after == before else json.dumps(after)


def objects(value: Any) -> Iterator[dict[str, Any]]:
    """Every object in a JSON value, at any depth."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for part in value:
            yield from objects(part)


def _redacted(value: Any, erased: Erased, key: str = "") -> Any:
    match value:
        case str() if key in PROSE_KEYS and erased.is_quoted_in(value):
            return ERASED
        case {"title": title, "detail": detail, "body": body, "ref": ref}:
            may_quote = not ref or value.get("untrusted") or value.get("foreign")  # Before 0013.
            if ref.partition("-")[0] in erased.refs or (
                may_quote and erased.is_quoted_in(f"{title}, {detail}\n{body}")
            ):
                blank = dict.fromkeys(value.keys() & ROW_KEYS, "")
                return value | blank | {"title": ERASED}
        case dict():
            return {name: _redacted(part, erased, name) for name, part in value.items()}
        case list():
            return list(_redacted_turns(value, erased, key))
    return value


def _redacted_turns(parts: list[Any], erased: Erased, key: str) -> Iterator[Any]:
    """The parts redacted, with each reply to a redacted part too, since it retells that.

    Later calls may have its words too. The values of one that ran stay in its card.
    """
    has_read = has_ever_read = False
    for part in parts:
        match part:
            case ["Asked", _]:
                has_read = False
                yield part
            case ["Said", said] if has_read:
                yield ["Said", said | {"text": ERASED}]
            case {"role": "assistant", "calls": []} if has_read:
                yield part | {"text": ERASED, "reasoning": ""}
            case _:
                redacted = _redacted(part, erased, key)
                yield _without_values(redacted) if has_ever_read else redacted
                has_read = has_read or redacted != part
                has_ever_read = has_ever_read or has_read


def _without_values(value: Any) -> Any:
    """With no arguments in its calls, and nothing in the previews of those that waited."""
    match value:
        case {"name": _, "arguments": _}:
            return value | {"arguments": {}}
        case {"label": _, "value": _}:
            return value | {"value": ERASED}
        case dict():
            return {name: _without_values(part) for name, part in value.items()}
        case list():
            return list(map(_without_values, value))
    return value
