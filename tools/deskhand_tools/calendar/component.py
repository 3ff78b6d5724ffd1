"""iCalendar text as components of unfolded lines.

A line that is not edited is kept exactly as it came, and is parsed only if it is needed. So
unknown or malformed properties survive, and one broken event does not spoil its file. What is no
content line at all is kept as the text of an `UNREAD` property, so that the item stays valid.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from icalendar.parser import Contentline, Parameters, unescape_backslash
from icalendar.prop import vText

from deskhand_tools.errors import ToolError

MAX_DEPTH = 10
MAX_LOOSE_TEXT = 20_000
HEAD = re.compile(r'([A-Za-z0-9_.-]+)((?:;(?:[^":]|"[^"]*")*+)?+):')
FOLD = re.compile(r"[\r\n]{1,6}[ \t]")
LINE = re.compile(r"[^\r\n]+")
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")
PROSE = ("SUMMARY", "DESCRIPTION", "LOCATION", "COMMENT", "X-")
UNREAD = "X-DESKHAND-UNREAD"
# A property with a slip in it, as against a line of a description.
DAMAGED = re.compile(
    r"(?:X-[A-Z0-9-]+|DT[A-Z]+|DURATION|(?:R|EX)(?:RULE|DATE))\b"
    r"|[A-Z][A-Z-]{2,}[=;]|(?:BEGIN|END)\W?V"
)
ALARM_LINES = ("ACTION", "TRIGGER", "REPEAT", "ACKNOWLEDGED", "ATTACH", "X-")
TIMES = ("DTSTART", "DTEND", "RECURRENCE-ID", "RDATE", "EXDATE")
TOP_LEVEL = ("VEVENT", "VTODO", "VJOURNAL", "VFREEBUSY", "VTIMEZONE")


class Line(NamedTuple):
    """`name` is in upper case; `head` is the name as written, with its parameters."""

    name: str
    head: str
    value: str

    @property
    def params(self) -> Mapping[str, str]:
        return _params(self.head) if ";" in self.head else {}

    @property
    def text(self) -> str:
        return str(unescape_backslash(self.value)) if "\\" in self.value else self.value


@dataclass
class Component:
    """A BEGIN and END with what lies between.

    Attributes:
        fault: Why it may not be whole.
        lacks_end: The only fault seen is that the next component began before its END.
        mended: The name of a line that stray text was added to.
    """

    name: str
    lines: list[Line] = field(default_factory=list)
    children: list[Component] = field(default_factory=list)
    fault: str = ""
    lacks_end: bool = False
    mended: str = ""

    def all(self, name: str) -> list[Line]:
        return [line for line in self.lines if line.name == name]

    def first(self, name: str) -> Line | None:
        for line in self.lines:
            if line.name == name:
                return line
        return None

    def text(self, name: str) -> str:
        line = self.first(name)
        return line.text.strip() if line else ""

    def named(self, name: str) -> list[Component]:
        return [child for child in self.children if child.name == name]

    def drop(self, *names: str) -> None:
        self.lines = [line for line in self.lines if line.name not in names]

    def put(self, new: Line) -> None:
        """Replace the lines of that name, in the place of the first."""
        names = [line.name for line in self.lines]
        place = names.index(new.name) if new.name in names else len(names)
        self.drop(new.name)
        self.lines.insert(place, new)

    def put_text(self, name: str, text: str) -> None:
        if text:
            self.put(text_line(name, text))
        else:
            self.drop(name)

    def copy(self) -> Component:
        return Component(self.name, list(self.lines), [child.copy() for child in self.children])

    def dump(self) -> str:
        lines = "".join(_folded(f"{line.head}:{line.value}") for line in self.lines)
        children = "".join(child.dump() for child in self.children)
        return f"BEGIN:{self.name}\r\n{lines}{children}END:{self.name}\r\n"


def line(name: str, value: str, **params: str) -> Line:
    written = ";" + Parameters(params).to_ical().decode() if params else ""
    return Line(name, name + written, value)


def text_line(name: str, text: str) -> Line:
    return line(name, vText(CONTROL.sub("", text)).to_ical().decode())


def wrap(children: Iterable[Component]) -> Component:
    lines = [line("VERSION", "2.0"), line("PRODID", "-//Deskhand//Deskhand//EN")]
    return Component("VCALENDAR", lines, list(children))


def zones_used(events: Iterable[Component]) -> set[str]:
    lines = (one for event in events for one in event.lines if one.name in TIMES)
    return {one.params.get("TZID", "").strip() for one in lines} - {""}


def parse(text: str) -> Component:
    """The text of one stored item."""
    found = parse_all(FOLD.sub("", text)).named("VCALENDAR")
    if len(found) != 1:
        raise ToolError("It is not one iCalendar object.")
    return found[0]


def parse_all(unfolded: str) -> Component:
    """A nameless component that holds whatever is at the top of the text."""
    stack = [Component("")]
    for raw in _raw_lines(unfolded):
        head = HEAD.match(raw)
        if head is None:
            _stray(stack[-1], raw)
            continue
        name, value = head[1].upper(), raw[head.end() :]
        if name == "BEGIN":
            _begin(stack, value.strip().upper())
        elif name == "END":
            _end(stack, value.strip().upper())
        else:
            stack[-1].lines.append(Line(name, raw[: head.end() - 1], value))
    _cut_off(stack, 1)
    return stack[0]


def _raw_lines(unfolded: str) -> Iterator[str]:
    # Joined files carry their byte order marks into the middle.
    lines = (found[0].lstrip("\ufeff \t") for found in LINE.finditer(CONTROL.sub("", unfolded)))
    return filter(None, lines)


def _begin(stack: list[Component], name: str) -> None:
    if name == "VCALENDAR":
        _cut_off(stack, 1)
    elif name in TOP_LEVEL:
        _cut_off(stack, 2 if len(stack) > 1 and stack[1].name == "VCALENDAR" else 1, True)
    elif name == "VALARM" == stack[-1].name:
        _close_alarm(stack)
    if len(stack) > MAX_DEPTH:
        raise ToolError(f"Its components are nested more than {MAX_DEPTH} deep, the limit.")
    stack[-1].children.append(Component(name))
    stack.append(stack[-1].children[-1])


def _end(stack: list[Component], name: str) -> None:
    for depth in reversed(range(1, len(stack))):
        if stack[depth].name == name:
            if depth + 2 == len(stack) and stack[-1].name == "VALARM":
                _close_alarm(stack)
            elif depth + 1 < len(stack) and name != "VCALENDAR":
                stack[depth].fault = f"END:{stack[-1].name[:20]} is missing."
            _cut_off(stack, depth + 1, name == "VCALENDAR")
            stack.pop()
            return
    if stack[-1].name == "VEVENT":
        stack[-1].lines.append(text_line(UNREAD, f"END:{name}"))
    else:
        stack[-1].fault = f"END:{name[:20]} has no BEGIN."


def _close_alarm(stack: list[Component]) -> None:
    """End an alarm that lost its END. Lines after its own belong to the event."""
    alarm = stack.pop()
    is_own = (one.name.startswith((*ALARM_LINES, "DESCRIPTION")) for one in alarm.lines)
    last = max((n for n, one in enumerate(alarm.lines) if one.name in ALARM_LINES), default=-1)
    cut = next((n for n, own in enumerate(is_own) if n > last and not own), len(alarm.lines))
    if alarm.first("REPEAT") and [one.name for one in alarm.lines[cut : cut + 1]] == ["DURATION"]:
        cut += 1
    stack[-1].lines += alarm.lines[cut:]
    del alarm.lines[cut:]


def _cut_off(stack: list[Component], depth: int, lacks_end: bool = False) -> None:
    lacks_end = lacks_end and len(stack) == depth + 1
    while len(stack) > depth:
        component = stack.pop()
        component.lacks_end = lacks_end and not component.fault
        component.fault = f"It is cut off before END:{component.name[:20]}."


def _stray(component: Component, raw: str) -> None:
    """Some programs write the line breaks of a description as they are."""
    last = component.lines[-1] if component.lines else None
    is_prose = last and last.name.startswith(PROSE) and len(last.value) < MAX_LOOSE_TEXT
    if last and is_prose and not DAMAGED.match(raw):
        component.lines[-1] = last._replace(value=f"{last.value}\\n{raw}")
        component.mended = last.name
    else:
        component.lines.append(text_line(UNREAD, raw))


@lru_cache(maxsize=4096)
def _params(head: str) -> dict[str, str]:
    try:
        _, params, _ = Contentline(f"{head.rstrip(';')}:").parts()  # type: ignore[no-untyped-call]
    except ValueError:
        raise ToolError(f"The parameters of {head[:60]!r} cannot be read.") from None
    return {
        name.upper(): value if isinstance(value, str) else ",".join(value)
        for name, value in params.items()
    }


def _folded(raw: str) -> str:
    if len(raw) < 75 and raw.isascii():
        return raw + "\r\n"
    folded: bytes = Contentline(raw).to_ical()  # type: ignore[no-untyped-call]
    return folded.decode() + "\r\n"
