"""The times that a request names, sorted by the parameter that each could fill."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from deskhand_tools import when
from deskhand_tools.core.tool import Role, Tool, Verb
from deskhand_tools.text import matching
from deskhand_tools.when import Kind, ParseContext, Span, When

CLAUSE_BREAK = re.compile(r"\b(?:and|then|but|or)\b|;|\?(?:\W+\w+){3}", re.IGNORECASE)
# After a comma or a full stop, moving something else is a job of its own, with its own time.
ANOTHER_MOVE = re.compile(
    r"(?i)[,.] +(?:please +)?(?:move|shift|push|reschedule|postpone) +(?!(?:it|that|this|them)\b)"
)
TOWARDS = re.compile(r"\b(?:to|till|until|for|into|now|make it)\s+(?:(?:be|at|on)\s+)?$", re.I)
OPENS_TOWARDS = re.compile(r"(?:to|till|until|by)\b", re.IGNORECASE)
AWAY_FROM = re.compile(r"\b(?:from|not|instead of|rather than)\s+(?:(?:at|on)\s+)?$", re.I)
OLD_TO_NEW = re.compile(r"(?P<old>(?:from\s+)?.+?)\s+(?P<new>to\s+.+)", re.IGNORECASE)
DIRECTIONS = {
    "shorter": "shorten|shorter|cut|trim|reduce|knock",
    "longer": "extend|lengthen|longer|add|more|extra",
    "earlier": "earlier|sooner|forward|up",
    "later": "later|back|delay\\w*|postpone\\w*|push\\w*",
}
REPEATING = re.compile(r"\b(?:repeat\w*|recur\w*)\b", re.IGNORECASE)
IDLE_SUBJECT = frozenset("begin begins hand happen happens start starts time will".split())
REMINDING = re.compile(r"\b(?:remind\w*|alert|alarm|notif\w+|warn\w*|ping|heads.up)\b", re.I)


@dataclass(frozen=True)
class Times:
    """Whole phrases in the user's words.

    Attributes:
        moments: For a time parameter.
        lengths: For a length of time.
        leads: For how long before an event to ring.
        naming: Times that say which stored thing is meant, as in "move Friday's call to 4".
        spans: Where all of them stand in the text.
    """

    moments: tuple[str, ...] = ()
    lengths: tuple[str, ...] = ()
    leads: tuple[str, ...] = ()
    naming: tuple[str, ...] = ()
    spans: tuple[Span, ...] = ()

    def of(self, role: Role | None) -> tuple[str, ...]:
        roles = {Role.TIME: self.moments, Role.LENGTH: self.lengths, Role.LEAD: self.leads}
        return roles.get(role, ()) if role else ()


def named_in(text: str, tool: Tool, setting: ParseContext) -> Times:
    roles = {parameter.role for parameter in tool.parameters.values() if parameter.offered}
    spans = when.find(text, setting)
    if Role.LENGTH in roles:
        spans = [piece for span in spans for piece in _length_apart(span, setting)]
    leads = [span for span in spans if Role.LEAD in roles and _is_lead(text, span)]
    lengths = [span for span in spans if Role.LENGTH in roles and _is_length(span, roles)]
    onward = [span for span in spans if moves(tool) and span.text.casefold() == "from now on"]
    rest = [span for span in spans if span not in leads + lengths + onward]
    moments: list[str] = []
    naming: list[Span] = []
    for clause in _clauses(text, rest, moves(tool)):
        if moves(tool):
            old, clause = _old_and_new(text, clause)
            naming += old
        moments += _joined(text, clause, setting, moves(tool))
    return Times(
        moments=tuple(dict.fromkeys(moments)),
        lengths=tuple(span.text for span in lengths),
        leads=tuple(span.text for span in leads),
        naming=tuple(span.text for span in naming),
        spans=tuple(spans),
    )


def moves(tool: Tool) -> bool:
    """Whether the tool's time is a new one for something stored."""
    return tool.verb is Verb.UPDATE and tool.takes(Role.TIME)


def reading(phrase: str, setting: ParseContext) -> When | None:
    try:
        return when.read(phrase, setting)
    except when.PhraseError:
        return None


def is_exact(read: When | None) -> bool:
    return bool(read and read.has_time and not (read.vague or read.hours))


def falls_within(inner: When | None, outer: When | None) -> bool:
    if not (inner and inner.start and outer and outer.start):
        return False
    start, first = _instant(inner.start), _instant(outer.start)
    whole = timedelta(minutes=1) if isinstance(outer.start, datetime) else timedelta(days=1)
    return first <= start < (_instant(outer.end) if outer.end else first + whole)


def _instant(moment: date) -> datetime:
    if isinstance(moment, datetime):
        return moment.replace(tzinfo=None)
    return datetime.combine(moment, time())


def _length_apart(span: Span, setting: ParseContext) -> list[Span]:
    """In "an hour on Friday", the hour is for one parameter and the day for another."""
    read = reading(span.text, setting)
    gaps = re.finditer(" ", span.text) if read and read.length and read.start else ()
    for gap in reversed(list(gaps)):
        head, tail = span.text[: gap.start()], span.text[gap.end() :]
        length, rest = reading(head, setting), reading(tail, setting)
        if length and not length.start and rest and read and rest.start == read.start:
            first = Span(span.start, span.start + len(head), head, Kind.LENGTH)
            return [first, replace(span, start=span.start + gap.end(), text=tail)]
    return [span]


def _is_lead(text: str, span: Span) -> bool:
    return span.kind in (Kind.RELATIVE, Kind.LENGTH) and bool(
        REMINDING.search(text[max(0, span.start - 25) : span.start])
        or re.match(r"\s*(?:reminder|warning|alert|notice)", text[span.end :])
    )


def _is_length(span: Span, roles: set[Role | None]) -> bool:
    return span.kind is Kind.LENGTH or Role.TIME not in roles


def _clauses(text: str, spans: Sequence[Span], moving: bool) -> list[list[Span]]:
    clauses: list[list[Span]] = []
    for span in spans:
        gap = text[clauses[-1][-1].end : span.start] if clauses else ""
        is_apart = CLAUSE_BREAK.search(gap) or (not moving and ANOTHER_MOVE.search(gap))
        if clauses and (not is_apart or _adds_repeat(text, clauses[-1][-1], span)):
            clauses[-1].append(span)
        else:
            clauses.append([span])
    return clauses


def _adds_repeat(text: str, earlier: Span, span: Span) -> bool:
    """As in "on 3 May, and repeat it yearly"."""
    return bool(REPEATING.search(text[earlier.end : span.end]))


def _old_and_new(text: str, spans: list[Span]) -> tuple[list[Span], list[Span]]:
    """In a change, the times before "to" say which thing is meant, and the others are new."""
    spans = [piece for span in spans for piece in _split_at_to(text, span)]
    towards = [index for index, span in enumerate(spans) if _points_ahead(text, span)]
    first_new = towards[0] if towards else 0
    old = [
        span
        for index, span in enumerate(spans)
        if index < first_new
        or re.search(r"['’]s$", span.text)
        or re.match(r" (?:is|are|has|have|was|got)\b", text[span.end :])
        or (AWAY_FROM.search(text[: span.start]) and len(spans) > 1)
    ]
    return old, [span for span in spans if span not in old]


def _split_at_to(text: str, span: Span) -> list[Span]:
    """With nothing that points at it, "from 6 to 7" is an old time and a new one, not a range."""
    found = OLD_TO_NEW.fullmatch(span.text)
    if not found or span.kind is not Kind.MOMENT or _points_ahead(text, span):
        return [span]
    if re.search(r"\b(?:quarter|five|ten|twenty|minutes)$", found["old"], re.IGNORECASE):
        return [span]
    middle = span.start + found.start("new")
    old = replace(span, end=middle, text=re.sub(r"(?i)^from\s+", "", found["old"]))
    return [old, replace(span, start=middle, text=found["new"])]


def _points_ahead(text: str, span: Span) -> bool:
    return (
        span.kind is Kind.SHIFT
        or bool(OPENS_TOWARDS.match(span.text))
        or bool(TOWARDS.search(text[: span.start]))
    )


def _joined(text: str, spans: list[Span], setting: ParseContext, moving: bool) -> list[str]:
    """The longest runs of spans that read as one time: "tomorrow" and "at 3" are one phrase."""
    if relative := next((span for span in spans if span.kind is Kind.RELATIVE), None):
        return [_with_subject(text, relative)]
    runs: list[str] = []
    # A length goes last, so that "an hour" and "after 2" never become "an hour after 2".
    spans = sorted(spans, key=lambda span: span.kind is Kind.LENGTH)
    for index, span in enumerate(spans):
        phrase = _with_direction(text, span).text if moving else span.text
        longer = f"{runs[-1]} {phrase}" if runs else ""
        # Pieces side by side are one time even if it cannot be read: better refused than halved.
        touches = index and text[spans[index - 1].end : span.start] == " "
        fits = longer and (reading(longer, setting) or (moving and _is_move(longer, setting)))
        if touches or fits:
            runs[-1] = longer
        else:
            runs.append(phrase)
    return runs


def _with_direction(text: str, span: Span) -> Span:
    """In "shorten it by 10 minutes", the verb says which way the length goes."""
    length = re.sub(r"(?i)^(?:by|for|another)\s+", "", span.text)
    if (
        span.kind is Kind.MOMENT
        or OPENS_TOWARDS.match(length)
        or text[: span.start].endswith("to ")
    ):
        return span
    try:
        when.read_length(length)
    except when.PhraseError:
        return span
    ways = (way for way, cue in DIRECTIONS.items() if re.search(rf"(?i)\b(?:{cue})\b", text))
    return next((replace(span, text=f"{length} {way}") for way in ways), span)


def _is_move(phrase: str, setting: ParseContext) -> bool:
    try:
        when.move(phrase, setting.now, setting.now + timedelta(hours=4), setting)
    except when.PhraseError:
        return False
    return True


def _with_subject(text: str, span: Span) -> str:
    """Such as "an hour before my flight", without what follows it: "to pack"."""
    subject = re.split(r"(?i)\b(?:to|that|so|and|then|please)\b|[,;.?!]", text[span.end :])[0]
    return (
        f"{span.text}{subject}".strip() if matching.keywords(subject, IDLE_SUBJECT) else span.text
    )
