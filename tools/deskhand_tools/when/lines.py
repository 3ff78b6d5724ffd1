"""Reading a typed line as an event, a task or a timer, with no model.

It is for quick entry, where the user sees the reading and can switch its kind before it is saved.
"""

import re
from dataclasses import dataclass, replace
from enum import StrEnum

from deskhand_tools.errors import ToolError
from deskhand_tools.when.bare_numbers import as_minutes
from deskhand_tools.when.finding import find
from deskhand_tools.when.parse import is_deadline, try_read
from deskhand_tools.when.values import Kind, ParseContext, Span

MAX_LINE = 500
ON_TIME = "on time"
_GAP = "\0"  # Stands where a phrase was taken out.
_TASK = re.compile(
    r"(?i)^(?:(?:(?:add|new) (?:a )?)?(?:to-?do|task|reminder)\b:?|remind me\b|remember to\b"
    r"|don'?t forget\b|(?:- )?\[ ?\])"
)
_REMIND = re.compile(r"(?i)(?:(?:add|new) (?:a )?)?remind")
_TIMER = re.compile(r"(?i)(?:^(?:set|start) (?:an? )?)?\b(?:timer|countdown)\b:?")
_EVENT = re.compile(r"(?i)^(?:(?:add|new) (?:an )?event\b:?|event:)")
_ADD = re.compile(r"(?i)^(?:add|schedule|set an?|start an?)\s")
_LEAD = re.compile(r"(?i)\b(?:and |with an? )?(?:remind(?:er| me)?|alert(?: me)?|alarm)\s*$")
_COLLECTION = re.compile(r"(?<!\S)/(\w[\w-]*)(?!\S)")
_PLACE = re.compile(rf"(?<=\s)(?:(?P<word>at|in)\s+|@\s*)(?P<place>[^{_GAP}\s][^{_GAP}]*)")
_LOOSE_END = re.compile(rf"(?i)\b(?:due(?: on| by)?|by|for|on|at)\s*(?={_GAP})")
_DUE = re.compile(r"(?i)\b(?:due(?: on)?|by) $")
_NUMBER = re.compile(r"(?<!\S)[1-9]\d?$")
_LOOKING = re.compile(r"(?i)\blook(?:ing)? $")
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”')


class LineKind(StrEnum):
    EVENT = "event"
    TASK = "task"
    TIMER = "timer"


@dataclass(frozen=True)
class Line:
    """A line in its parts. The times stay in the user's words, for `read` and `read_length`.

    Attributes:
        when: With an event's length. For a timer, only its length or its end.
        remind: How long before to ring.
        collection: The calendar or list that "/name" gives.
    """

    kind: LineKind
    title: str
    when: str = ""
    location: str = ""
    remind: str = ""
    collection: str = ""


def read_line(text: str, setting: ParseContext, kind: LineKind | None = None) -> Line:
    """Split a line. Words in double quotes are title, whatever they look like."""
    if len(text) > MAX_LINE:
        raise ToolError(f"That is over {MAX_LINE} characters. Type one short line.")
    text = " ".join(text.replace(_GAP, " ").split())
    quoted = _QUOTED.search(text)
    text = _QUOTED.sub(_GAP, text, count=1)
    named = _COLLECTION.search(text)
    text = _COLLECTION.sub(_GAP, text, count=1)
    spans = find(text, setting)
    kind = kind or _likely_kind(text, spans)
    if kind is LineKind.TIMER and not spans and (bare := _NUMBER.search(text)):
        spans = [Span(*bare.span(), bare[0], Kind.LENGTH)]
    line = Line(kind, "", collection=named[1] if named else "")
    is_dated = kind is not LineKind.TIMER and any(it.kind is Kind.MOMENT for it in spans)
    lead = next((it for it in spans if is_dated and _is_lead(text, it)), None)
    used = _time_spans([it for it in spans if it != lead], kind, setting)
    rest = text
    for span in sorted([*used, *filter(None, [lead])], key=lambda it: -it.start):
        before = _LEAD.sub("", rest[: span.start]) if span == lead else rest[: span.start]
        rest = f"{before} {_GAP} {rest[span.end :]}"
    rest = _LOOSE_END.sub("", _without_opener(rest, kind))
    if kind is LineKind.EVENT and (place := _place(rest)):
        line = replace(line, location=_tidy(place["place"]))
        rest = rest[: place.start()] + rest[place.end() :]
    title = " ".join(filter(None, (quoted and (quoted[1] or quoted[2]), _tidy(rest))))
    if title.split(" ")[0].islower():
        title = title[0].upper() + title[1:]
    on_time = ON_TIME if is_dated and _REMIND.match(text) else ""
    time = as_minutes(_joined(used)) if kind is LineKind.TIMER else _joined(used)
    return replace(line, title=title, when=time, remind=lead.text if lead else on_time)


def _likely_kind(text: str, spans: list[Span]) -> LineKind:
    moments = [span for span in spans if span.kind is Kind.MOMENT]
    if _EVENT.match(text):
        return LineKind.EVENT
    if _TASK.match(text):
        return LineKind.TASK
    if spans and (_TIMER.search(text) or all(span.kind is Kind.LENGTH for span in spans)):
        return LineKind.TIMER
    is_due = any(is_deadline(span.text) or _DUE.search(text[: span.start]) for span in moments)
    return LineKind.EVENT if moments and not is_due else LineKind.TASK


def _is_lead(text: str, span: Span) -> bool:
    return span.kind is not Kind.MOMENT and bool(_LEAD.search(text[: span.start]))


def _time_spans(spans: list[Span], kind: LineKind, setting: ParseContext) -> list[Span]:
    """The phrases that give one time together. Any other stays in the title."""
    moments = [span for span in spans if span.kind is Kind.MOMENT]
    lengths = [span for span in spans if span.kind is Kind.LENGTH]
    if kind is LineKind.TIMER:
        return (lengths or moments)[:1]
    used: list[Span] = []
    for span in reversed(moments):
        if not used or try_read(_joined([span, *used]), setting):
            used.insert(0, span)
    if used and kind is LineKind.EVENT:
        used += [it for it in lengths[-1:] if try_read(_joined([*used, it]), setting)]
    return used


def _joined(spans: list[Span]) -> str:
    return " ".join(
        f"for {it.text}" if at and it.kind is Kind.LENGTH and it.text[0].isdigit() else it.text
        for at, it in enumerate(spans)
    )


def _without_opener(text: str, kind: LineKind) -> str:
    text = _EVENT.sub("", text)
    if _TASK.match(text):
        return re.sub(rf"(?i)^[\s{_GAP}]*(?:to|about|that)\b", "", _TASK.sub("", text))
    if kind is LineKind.TIMER:
        text = _ADD.sub("", _TIMER.sub(_GAP, text))
        return re.sub(rf"(?i)^[\s{_GAP}]*for (?:the )?", "", text)
    return _ADD.sub("", text) if kind is LineKind.EVENT else text


def _place(text: str) -> re.Match[str] | None:
    """After "in", only a name or a room counts: "check in bags" has no place."""
    at = 0
    while found := _PLACE.search(text, at):
        place = found["place"]
        is_named = place[0].isupper() or place.startswith(("room ", "the "))
        is_object = _LOOKING.search(text[: found.start()])
        if _tidy(place) and not is_object and (found["word"] != "in" or is_named):
            return found
        at = found.start("place") - 1
    return None


def _tidy(text: str) -> str:
    pieces = (piece.strip(" ,;:-–") for piece in text.split(_GAP))
    return " ".join(" ".join(pieces).split()).removesuffix(" .").strip(" ,;")
