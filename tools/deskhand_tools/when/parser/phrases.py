"""Cut a whole phrase into parts, leaving no word out."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from deskhand_tools.when.parser.disambiguation import parts_at
from deskhand_tools.when.parser.grammar import Context, Parser
from deskhand_tools.when.parser.parts import Parts
from deskhand_tools.when.parser.tokens import is_number, tokenize
from deskhand_tools.when.parser.vocabulary import words
from deskhand_tools.when.resolve.date_ranges import agreed

# Importing a module of rules is what adds them to the grammar.
from deskhand_tools.when.rules import (  # noqa: F401
    counts,
    dates,
    day_runs,
    days,
    holidays,
    numbers,
    partial_periods,
    periods,
    ranges,
    zones,
)
from deskhand_tools.when.values import PhraseError

MAX_PHRASE = 200
LEAD_INS = frozenset(words("on at for by to from the of around about exactly sometime anytime"))
_FILLERS = LEAD_INS | set(words(", - : repeat repeats repeating recurring"))
_IGNORED = frozenset((*'.!?;"“”‘()[]', "please"))
_CAPTIONS = ("when", "date", "time")  # Before a colon, in text pasted from an invitation.
_MOST_CUTS = 32
# Such as "9.11", with no other word to show which. Round minutes are taken for a time.
_DATE_OR_TIME = re.compile(r"([01]?\d|2[0-3])\.(0[1-46-9]|1[12])\.?")


class _Step(NamedTuple):
    end: int
    cost: int
    part: Parts | None  # None for a word that only leads in.


@contextmanager
def explaining(phrase: str, example: str) -> Iterator[None]:
    """Turn the bare cause of a failure into a message with the phrase and an example."""
    if len(phrase) > MAX_PHRASE:
        raise PhraseError(f"A time phrase can have at most {MAX_PHRASE} characters.")
    shown = " ".join(phrase.split())
    try:
        yield
    except (PhraseError, OverflowError, ValueError) as error:
        cause = error if isinstance(error, PhraseError) else "it is outside the calendar"
        raise PhraseError(f'Cannot use "{shown}": {cause}. Try something like {example}.') from None


def parser_for(phrase: str, context: Context) -> Parser:
    tokens = [token for token in tokenize(phrase) if token.word not in _IGNORED]
    while tokens and tokens[-1].word in (",", ":", "'", "’"):
        tokens.pop()
    if tokens and tokens[0].word == "'":
        del tokens[0]
    if [token.word for token in tokens[:2]] == ["make", "it"]:
        del tokens[:2]
    for at in reversed(range(len(tokens) - 1)):
        if tokens[at].word in _CAPTIONS and tokens[at + 1].word == ":":
            del tokens[at : at + 2]
    if not tokens:
        raise PhraseError("it names no time")
    return Parser(tokens, context)


def parts_of(phrase: str, parser: Parser, is_new_time: bool = False) -> Parts:
    """The phrase's parts together, from the simplest cut whose parts do not collide.

    As an item's new time, and for an alarm, "Friday morning to 11" is 11:00 and no range.
    """
    is_point = is_new_time or parser.context.rings
    if _DATE_OR_TIME.fullmatch(phrase.strip()) or _may_be_dotted_date(parser):
        raise PhraseError("it could be a date or a time")
    failures = []
    for to_ends in (True, False):  # "To" ends a range in "3 to 4", but leads in in "to 4".
        steps = [list(_steps(parser, at, to_ends)) for at in range(len(parser.tokens))]
        costs = _costs(steps)
        if 0 not in costs or parser.tokens[0].word == "-":
            raise PhraseError(f'"{_unread(phrase, parser, steps, costs)}" is not understood')
        for cut in islice(_cuts(steps, costs, 0), _MOST_CUTS):
            try:
                parts = sum(cut, Parts())
                agreed(parts.days, parser.context.today, parser.context.back)
            except PhraseError as error:
                failures.append(error)
                continue
            if not (parts.dangles or (is_point and parts.runs_to_clock)):
                return settled(parts)
            if parts.day_part and parts.end_clock and parts.end_days and not is_point:
                failures.append(PhraseError("it does not say on which day it starts"))
        if failures:
            break
    raise failures[0]


def _may_be_dotted_date(parser: Parser) -> bool:
    """Whether a "9.11" stands where a date could."""
    leads = ("on", "from", "until", "through") if parser.context.setting.day_first else ("on",)
    names = ["", *(token.word for token in parser.tokens), ""]
    return any(
        names[at] in leads and names[at + 2] not in ("am", "pm")
        for at, token in enumerate(parser.tokens)
        if _DATE_OR_TIME.fullmatch(token.text)
    )


def settled(parts: Parts) -> Parts:
    """The parts with the time of "Monday to Friday at 9" as each day's, not only the end's."""
    has_start = parts.days or parts.starting or parts.repeats
    if has_start and parts.end_days and not parts.clock and not parts.day_part:
        timed = replace(parts, clock=parts.end_clock, day_part=parts.end_part)
        return replace(timed, end_clock=None, end_part=None)
    return parts


def _steps(parser: Parser, at: int, to_ends: bool) -> Iterator[_Step]:
    """Each way on from a position, longest first."""
    tokens = parser.tokens
    # The 2 of "Oct 30 to 2" is not two o'clock.
    is_last = at + 2 == len(tokens) and tokens[at].word in ("-", "to")
    is_short = tokens[-1].word == "#int" and len(tokens[-1].text) <= 2
    if is_last and is_short and _ends_at(parser, "date", at):
        return
    for end, part in parts_at(parser, at):
        # A number is an hour only if nothing else wants it: "March 5", but "at 5 March 12".
        bare = end == at + 1 and is_number(tokens[at]) and not (at and tokens[at - 1].word == "at")
        if (to_ends and at) or not part.needs_start:
            yield _Step(end, 3 if bare else 2, part)
    # Nor is the 2 of "2-3 hours".
    estimate = at and tokens[at].word in ("-", "to") and is_number(tokens[at - 1])
    if estimate and parser.match("length", at + 1):
        return
    # The evening of "2pm to the evening" is not the 2pm's.
    if tokens[at].word == "to" and _ends_at(parser, "clock", at):
        following = parser.match("part", at + 1).values()
        if any(part.day_part and not part.days for part in following):
            return
    if tokens[at].word in _FILLERS and at + 1 < len(tokens):
        yield _Step(at + 1, 0, None)


def _ends_at(parser: Parser, symbol: str, end: int) -> bool:
    return any(end in parser.match(symbol, at) for at in range(end))


def _costs(steps: list[list[_Step]]) -> dict[int, int]:
    """The least cost of reading to the end, from each position where that can be done."""
    costs = {len(steps): 0}
    for at in reversed(range(len(steps))):
        if ways := [cost + costs[end] for end, cost, _ in steps[at] if end in costs]:
            costs[at] = min(ways)
    return costs


def _cuts(steps: list[list[_Step]], costs: dict[int, int], at: int) -> Iterator[tuple[Parts, ...]]:
    if at == len(steps):
        yield ()
        return
    for end, cost, part in steps[at]:
        if costs.get(end) == costs[at] - cost:
            for rest in _cuts(steps, costs, end):
                yield (part, *rest) if part else rest


def _unread(phrase: str, parser: Parser, steps: list[list[_Step]], costs: dict[int, int]) -> str:
    """The words between what can be read from the front and what can be read from the back."""
    reached = {0}
    for at, ways in enumerate(steps):
        if at in reached:
            reached.update(way.end for way in ways)
    first = max(reached) % len(steps)
    last = min(at for at in costs if at > first) - 1
    return " ".join(phrase[parser.tokens[first].start : parser.tokens[last].end].split())
