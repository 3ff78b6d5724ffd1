"""What stands before and after a part in a sentence, by which it is judged to be a time."""

from dataclasses import dataclass

from deskhand_tools.when.parser.grammar import Parser
from deskhand_tools.when.parser.parts import Parts
from deskhand_tools.when.parser.tokens import Token, is_number
from deskhand_tools.when.parser.vocabulary import words
from deskhand_tools.when.resolve.local_time import likely_range
from deskhand_tools.when.rules.clocks import HOUR
from deskhand_tools.when.rules.zones import ABBREVIATIONS
from deskhand_tools.when.values import Lean

JOINERS = frozenset(words("to - until through from after before ending starting since up oh o"))
PREPOSITIONS = JOINERS | set(words("on at for by in during around over of"))
DETERMINERS = frozenset(words("the a my our your his her their that good"))
# What people add when they have said what they want.
CLOSERS = frozenset(
    words(
        "please pls plz thanks thx ta cheers ok okay instead rather not now then too also again"
        " actually sorry obviously though tho lol ugh mate guys folks"
    )
)
# Words that can follow a time, but not a number that counts something.
FUNCTION_WORDS = (
    (PREPOSITIONS - {"of", "up", "-"})
    | CLOSERS
    | set(
        words(
            "with and or but so if unless because cos about as when i im i'm i've i'll we its is"
            " was will would works sharp called named titled labelled labeled saying that"
        )
    )
)
RINGING = frozenset(words("remind reminder alarm wake ring ping alert timer notify buzz nudge"))
_MOVING = frozenset(
    words(
        "move moved moving mov mv push pushed shift change changed reschedule rescheduled postpone"
        " delay defer bring bump pull switch update set reset alarm"
    )
)
_LOOK_BACK = 30
_STREETS = frozenset(words("road rd street st avenue ave lane drive close way square"))
_COUNTED = frozenset(
    words(
        "people ppl children men women staff more less fewer other new of off x percent quid euro"
        " dollar pound grand k km kg g lb oz ml l cm mm ft mile litre liter gb mb star"
        " second minute hour day week month year nights"
    )
)


@dataclass(frozen=True)
class Surroundings:
    """A part with its surroundings."""

    core: list[Token]  # Without the prepositions that it starts with.
    earlier: list[Token]  # Those before the core, up to _LOOK_BACK.
    later: list[Token]
    next_text: str  # The word after it, as typed.
    so_far: Parts | None  # The phrase that it would continue.
    precedes_time: bool
    precedes_day: bool  # A day or a repeat follows, with no time of its own.
    capitalised: bool  # Its last word, as typed.

    @property
    def lead(self) -> str:
        return self.earlier[-1].word if self.earlier else ""

    @property
    def next_word(self) -> str:
        return self.later[0].word if self.later else ""

    @property
    def joins(self) -> bool:
        return self.so_far is not None

    @property
    def ends_range(self) -> bool:
        """Whether it continues a phrase that names a month."""
        return self.so_far is not None and any(days.size == "month" for days in self.so_far.days)

    @property
    def ends_clause(self) -> bool:
        return not self.later or self.next_word in tuple(',.;:!?)"”')

    @property
    def closed(self) -> bool:
        """Whether nothing follows that adds to the request."""
        return self.ends_clause or self.next_word in CLOSERS

    @property
    def complete(self) -> bool:
        """Whether what follows is no noun that the part could describe or count."""
        return self.ends_clause or self.precedes_time or self.next_text.lower() in FUNCTION_WORDS

    @property
    def counts(self) -> bool:
        """Whether what follows shows a number to be an amount or a house's: "3 eggs"."""
        return _counts(self.later)

    @property
    def follows_moving(self) -> bool:
        return follows_moving(self.earlier, len(self.earlier))

    def follows(self, *names: str) -> bool:
        """Whether any of the words comes earlier in the sentence."""
        return any(token.word in names for token in self.earlier)


def surroundings(
    sentence: str, parser: Parser, at: int, end: int, so_far: Parts | None
) -> Surroundings:
    tokens = parser.tokens
    while at < end - 1 and tokens[at].word in PREPOSITIONS:
        at += 1
    following = tokens[end] if end < len(tokens) else None
    precedes_time = following is not None and any(
        not is_number(following)
        and not (part.zone and not names_zone(tokens[end:stop]))
        and following.word not in ("am", "pm")
        for stop, part in parser.match("part", end).items()
    )
    return Surroundings(
        core=tokens[at:end],
        earlier=tokens[max(0, at - _LOOK_BACK) : at],
        later=tokens[end : end + 3],
        next_text=sentence[following.start : following.end] if following else "",
        so_far=so_far,
        precedes_time=precedes_time or _is_time_next(parser, at, end),
        precedes_day=_is_untimed_day_next(parser, end),
        capitalised=sentence[tokens[end - 1].start].isupper(),
    )


def follows_ringing(tokens: list[Token], at: int) -> bool:
    """Whether "remind me" or the like comes just before."""
    return any(token.word in RINGING for token in tokens[max(0, at - 3) : at])


def follows_moving(tokens: list[Token], at: int) -> bool:
    """Whether "move" or the like comes earlier, after which "to" leads to a new time."""
    return any(token.word in _MOVING for token in tokens[:at])


def parts_after(parser: Parser, end: int) -> list[Parts]:
    """The parts that could come next, also after an "on" or a comma."""
    is_led = end < len(parser.tokens) and parser.tokens[end].word in ("on", ",")
    return list(parser.match("part", end + is_led).values())


def names_zone(tokens: list[Token]) -> bool:
    """Whether the words name a zone. A bare city is where an event is, not its zone."""
    marks = {"time", "timezone", "#zone", *ABBREVIATIONS} - {"central", "mountain"}
    return any(token.word in marks for token in tokens)


def _counts(later: list[Token]) -> bool:
    if not later or later[0].text in FUNCTION_WORDS or later[0].possessive:
        return False
    if [token.text for token in later[:2]] == ["a", "side"]:
        return True
    text = later[0].text
    is_plural = len(text) > 3 and text.endswith("s") and not text.endswith(("ss", "us", "is"))
    is_plural = is_plural and later[0].word == text and text.isalpha() and "days" not in text
    is_street = text.isalpha() and any(token.text in _STREETS for token in later[1:2])
    return is_plural or is_street or later[0].word in _COUNTED


def _is_untimed_day_next(parser: Parser, end: int) -> bool:
    tokens = parser.tokens
    at = end + (end < len(tokens) and tokens[end].word == "on")
    parts = parser.match("part", at)
    if not parts or tokens[at].word == "#int":
        return False
    stop = max(parts)
    part = parts[stop]
    is_day = part.repeats or any(days.size == "day" for days in part.days)
    is_timed = parser.match("clock", stop + (stop < len(tokens) and tokens[stop].word == "at"))
    return bool(is_day and not (part.clock or is_timed or tokens[stop - 1].possessive))


def _is_time_next(parser: Parser, at: int, end: int) -> bool:
    """Whether a time that starts with a number follows: "daily 8am", "at 6 2 weeks from now"."""
    tokens = parser.tokens
    if end == len(tokens):
        return False
    if tokens[at].word == "#slash":
        return bool(parser.match("clock", end + (tokens[end].word == "at")))
    if all(is_number(token) or token.word in JOINERS for token in tokens[at:end]):
        if _is_hours_on_day(parser, at, end):
            return True
        return is_number(tokens[end]) and bool(parser.match("day", end))
    if tokens[end].word == "at":
        return tokens[end - 1].word == "#nth" and bool(parser.match("clock", end + 1))
    ranges = (part for part in parser.match("part", end).values() if part.clock and part.end_clock)
    if any(ranges) and not tokens[end].text.isalpha():  # Not "the first one to 10".
        return True
    in_figures = not tokens[end].text.isalpha()
    return any(
        tokens[stop - 1].word in ("am", "pm", "oclock")
        or clock.like_range
        or (in_figures and not _counts(tokens[stop : stop + 2]))
        for stop, clock in parser.match("clock", end).items()
    )


def _is_hours_on_day(parser: Parser, at: int, end: int) -> bool:
    """Whether two numbers before "on Friday" are hours: "2-4", but not the score "3-1"."""
    part = parser.match("part", at).get(end)
    if not (part and parser.tokens[end].word == "on" and is_daytime_range(part)):
        return False
    return any(part.days or part.repeats for part in parts_after(parser, end))


def is_daytime_range(part: Parts) -> bool:
    if not (part.clock and part.end_clock):
        return False
    first, last = likely_range(part.clock, part.end_clock, None, Lean.EVENT)
    return 6 * HOUR <= first < last <= 24 * HOUR
