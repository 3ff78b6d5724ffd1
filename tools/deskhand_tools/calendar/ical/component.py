"""iCalendar text as components of unfolded lines.

A line that is not edited is kept exactly as it came, and is parsed only if it is needed. So
unknown or malformed properties survive, and one broken event does not spoil its file. What is no
content line at all is kept as the text of an `UNREAD` property, so that the item stays valid.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from deskhand_tools.errors import ToolError
from deskhand_tools.text import content_lines
from deskhand_tools.text.content_lines import CONTROL, Line

__all__ = ["UNREAD", "Component", "Line", "line", "parse", "parse_all", "wrap", "zones_used"]

MAX_DEPTH = 10
MAX_LOOSE_TEXT = 20_000
FOLD = re.compile(r"[\r\n]{1,6}[ \t]")
LINE = re.compile(r"[^\r\n]+")
PROSE = ("SUMMARY", "DESCRIPTION", "LOCATION", "COMMENT", "X-")
UNREAD = "X-DESKHAND-UNREAD"
# A property with a slip in it, as against a line of a description.
DAMAGED = re.compile(
    r"(?i:X-[A-Z0-9-]+[=;]|DT(?:START|END|STAMP)\b|(?:R|EX)(?:RULE|DATE)\b)|[A-Z][A-Z-]{2,}[=;]"
    r"|(?:X-[A-Z0-9-]+|DURATION|SUMMARY|LOCATION|DESCRIPTION|STATUS|UID)\b|(?:BEGIN|END)\W?V"
)
ALARM_LINES = ("ACTION", "TRIGGER", "REPEAT", "ACKNOWLEDGED", "ATTACH", "X-")
TIMES = ("DTSTART", "DTEND", "DUE", "RECURRENCE-ID", "RDATE", "EXDATE")
TOP_LEVEL = ("VEVENT", "VTODO", "VJOURNAL", "VFREEBUSY", "VTIMEZONE")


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
        lines = "".join(content_lines.write(f"{line.head}:{line.value}") for line in self.lines)
        children = "".join(child.dump() for child in self.children)
        return f"BEGIN:{self.name}\r\n{lines}{children}END:{self.name}\r\n"


def line(name: str, value: str, **params: str) -> Line:
    written = "".join(f";{key}={content_lines.quote(given)}" for key, given in params.items())
    return Line(name, name + written, value)


def text_line(name: str, text: str) -> Line:
    return line(name, content_lines.escape(CONTROL.sub("", text)))


def wrap(children: Iterable[Component]) -> Component:
    lines = [line("VERSION", "2.0"), line("PRODID", "-//Deskhand//Deskhand//EN")]
    return Component("VCALENDAR", lines, list(children))


def zones_used(events: Iterable[Component]) -> set[str]:
    lines = (one for event in events for one in event.lines if one.name in TIMES)
    return {one.params.get("TZID", "").strip() for one in lines} - {""}


def parse(text: str) -> Component:
    """The text of one stored item."""
    lines = (raw.lstrip("\ufeff \t") for raw in LINE.findall(CONTROL.sub("", FOLD.sub("", text))))
    found = parse_all(filter(None, lines)).named("VCALENDAR")
    if len(found) != 1:
        raise ToolError("It is not one iCalendar object.")
    return found[0]


def parse_all(unfolded: Iterable[str]) -> Component:
    """A nameless component that holds whatever is at the top of the lines."""
    stack = [Component("")]
    for raw in unfolded:
        found = content_lines.parse(raw)
        if found is None:
            _stray(stack[-1], raw)
        elif found.name == "BEGIN":
            _begin(stack, found.value.strip().upper())
        elif found.name == "END":
            _end(stack, found.value.strip().upper())
        else:
            stack[-1].lines.append(found)
    _cut_off(stack, 1)
    return stack[0]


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
    """Keep a line that is no property. It may be the rest of a description, left unescaped."""
    last = component.lines[-1] if component.lines else None
    is_prose = last and last.name.startswith(PROSE) and len(last.value) < MAX_LOOSE_TEXT
    if last and is_prose and not DAMAGED.match(raw):
        component.lines[-1] = last._replace(value=f"{last.value}\\n{raw}")
        component.mended = last.name
    else:
        component.lines.append(text_line(UNREAD, raw))
