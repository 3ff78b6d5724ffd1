"""Tell a time in a sentence from words that only look like one: "room 4", "may I", "sun cream"."""

from dataclasses import dataclass

from deskhand_tools.when.parser.grammar import Parser
from deskhand_tools.when.parser.parts import Parts
from deskhand_tools.when.parser.tokens import Token, is_number, is_ordinal
from deskhand_tools.when.parser.vocabulary import (
    LENGTH_ADJECTIVES,
    MONTHS,
    WEEKDAYS,
    canonical,
    words,
)
from deskhand_tools.when.resolve.local_time import likely_range
from deskhand_tools.when.rules.clocks import HOUR
from deskhand_tools.when.rules.zones import ABBREVIATIONS
from deskhand_tools.when.values import Lean

_JOINERS = frozenset(words("to - until through from after before ending starting since up oh o"))
_PREPOSITIONS = _JOINERS | set(words("on at for by in during around over of"))
_DETERMINERS = frozenset(words("the a my our your his her their that good"))
# Words that can follow a time, but not a number that counts something.
_FUNCTION_WORDS = (_PREPOSITIONS - {"of", "up", "-"}) | set(
    words(
        "with and or but so then instead please if because about as when i we is was will would"
        " works sharp called named titled labelled labeled saying that too thanks ok okay"
    )
)
_EVERYDAY_WORDS = frozenset(words("sun sat wed mon mar may march august jan april june dec"))
_DAY_NAMES = (*WEEKDAYS, "today", "tomorrow", "yesterday")
_BEFORE_MONTHS = frozenset(words("in during until through starting ending since"))
_VERBS = frozenset(words("remind wake ring ping alert tell set add put book schedule make"))
_TIMETABLES = frozenset(words("calendar calender schedule agenda events meetings plans"))
_BEFORE_OWNERS = frozenset(
    words(
        "cancel delete remove drop skip move push shift change reschedule rename show list"
        " is was are does what when where whats whens wheres me for about before after from of off"
    )
)
_REFINERS = frozenset(
    words("only too every except but this next morning afternoon evening night noon midnight")
)
_SEEKING = frozenset(
    words("find free spare available have got need want there any book block reserve slot gap for")
)
_RINGING = frozenset(words("remind reminder alarm wake ring ping alert timer notify"))
_MOVING = frozenset(
    words(
        "move moved moving push pushed shift change changed reschedule rescheduled postpone delay"
        " bring bump pull switch update set reset alarm"
    )
)
_SUBJECTS = frozenset(words("i we you they will must should shall can then"))
_DIRECTIONS = frozenset(words("to on in up over through around with"))
_DISTANCES = frozenset(
    words("mile miles km kilometres kilometers metres meters yards blocks laps steps paces")
)
_AFTER_MODALS = frozenset(words("be have not also still well work suit"))
_ADVERBS = frozenset(
    words("hourly daily nightly weekly biweekly fortnightly monthly quarterly yearly everyday")
)


@dataclass(frozen=True)
class _Surroundings:
    """A part with its surroundings."""

    core: list[Token]  # Without the prepositions that it starts with.
    lead: str  # The word before the core.
    next_text: str  # The word after it, as typed.
    joins: bool  # It continues a phrase.
    ends_range: bool  # It continues a phrase that names a month.
    precedes_time: bool
    ends_clause: bool
    capitalised: bool  # Its last word, as typed.

    @property
    def complete(self) -> bool:
        """Whether what follows is no noun that the part could describe or count."""
        return self.ends_clause or self.precedes_time or self.next_text.lower() in _FUNCTION_WORDS


def is_convincing(
    sentence: str, parser: Parser, at: int, end: int, part: Parts, so_far: Parts | None
) -> bool:
    tokens = parser.tokens
    if part.zone and not part.clock:
        return so_far is not None and _names_zone(tokens[at:end])
    if part.tally or part.times_a_day:
        return not _is_glued(tokens, at, end)
    if part.clocks and not _shares_repeat(parser, end, so_far):
        return False
    if part.count or part.excepted:
        return so_far is not None or (bool(part.count) and _stands_alone(tokens, end))
    if _counts_things(tokens, at):
        return False
    if _is_glued(tokens, at, end) or any(token.possessive for token in _inner(parser, at, end)):
        return False
    around = _surroundings(sentence, parser, at, end, so_far)
    if part.clocks and is_number(tokens[end - 1]):
        return around.complete
    if all(is_number(t) or t.word in (*_JOINERS, "of", "/") for t in around.core):
        if part.clock or part.end_clock or part.after or part.before:
            return _is_hour(around, tokens[:at])
        leads = ("in", "during", "on", "from", "until", "by", "")  # Not "the class of 2019".
        return around.complete and (not part.days or around.joins or around.lead in leads)
    return not _runs_on(around, part) and _is_meant(around, part)


def _counts_things(tokens: list[Token], at: int) -> bool:
    """Whether a number in words is no hour: "the blue one to 5pm", "two 20 minute calls"."""
    if not (is_number(tokens[at]) and tokens[at].text.isalpha()):
        return False
    before = [token.word for token in tokens[max(0, at - 2) : at]]
    after = tokens[at + 1 : at + 3]
    if tokens[at].text == "one" and after and after[0].word == "to":
        return bool({*_DETERMINERS, "this"} & set(before)) and before[-1] not in _PREPOSITIONS
    is_figure = len(after) == 2 and after[0].text.isdecimal()
    return is_figure and after[1].word in ("minute", "hour") and before[-1:] != ["at"]


def _shares_repeat(parser: Parser, end: int, so_far: Parts | None) -> bool:
    """Whether several times belong to one repeat, unlike "weekdays at 7 and 9 on Sundays"."""
    following = _parts_after(parser, end)
    if so_far and so_far.repeats:
        return not any(part.repeats or part.weekdays or part.days for part in following)
    return so_far is None and any(part.repeats for part in following)


def _parts_after(parser: Parser, end: int) -> list[Parts]:
    """The parts that could come next, also after an "on" or a comma."""
    is_led = end < len(parser.tokens) and parser.tokens[end].word in ("on", ",")
    return list(parser.match("part", end + is_led).values())


def _runs_on(around: _Surroundings, part: Parts) -> bool:
    """Whether the last word belongs to the next: "8 June 30 min", "Friday next door"."""
    last, following = around.core[-1], canonical(around.next_text.lower())
    if part.days and part.days[0].size == "dates" and "and" in (t.word for t in around.core):
        return not around.ends_clause  # "And" may start another request.
    if len(around.core) == 2 and around.core[0].word in WEEKDAYS and last.word == "#int":
        return not around.complete  # "Monday 15 people".
    if part.days and last.word == "#int":
        return following in ("minute", "hour", "am", "pm")
    if last.word in ("next", "last", "coming", "gone") and around.core[0].word in WEEKDAYS:
        return not (around.ends_clause or following in _FUNCTION_WORDS)
    return bool(part.day_part) and last.word == "am" and following == "i"


def _inner(parser: Parser, at: int, end: int) -> list[Token]:
    """The weekdays and the like inside a part, whose possessive would have ended it."""
    return [token for token in parser.tokens[at : end - 1] if token.word in _DAY_NAMES]


def _stands_alone(tokens: list[Token], end: int) -> bool:
    return end == len(tokens) or not tokens[end].text[0].isalnum()


def _names_zone(tokens: list[Token]) -> bool:
    """Whether the words name a zone. A bare city is where an event is, not its zone."""
    marks = {"time", "timezone", "#zone", *ABBREVIATIONS} - {"central", "mountain"}
    return any(token.word in marks for token in tokens)


def _is_glued(tokens: list[Token], at: int, end: int) -> bool:
    """Whether the part is a piece of a longer word, such as "B12" or "4x4"."""
    before = at and tokens[at - 1].end == tokens[at].start and tokens[at - 1].text[-1].isalnum()
    after = end < len(tokens) and tokens[end].start == tokens[end - 1].end
    if before and tokens[at].text[0].isalnum() and tokens[at].word not in ABBREVIATIONS:
        return True
    return after and tokens[end].text[0].isalnum() and tokens[end].word not in ABBREVIATIONS


def _surroundings(
    sentence: str, parser: Parser, at: int, end: int, so_far: Parts | None
) -> _Surroundings:
    tokens = parser.tokens
    while at < end - 1 and tokens[at].word in _PREPOSITIONS:
        at += 1
    following = tokens[end] if end < len(tokens) else None
    precedes_time = following is not None and any(
        not is_number(following) and not (part.zone and not _names_zone(tokens[end:stop]))
        for stop, part in parser.match("part", end).items()
    )
    precedes_time = precedes_time or _is_time_next(parser, at, end)
    return _Surroundings(
        core=tokens[at:end],
        lead=tokens[at - 1].word if at else "",
        next_text=sentence[following.start : following.end] if following else "",
        joins=so_far is not None,
        ends_range=so_far is not None and any(days.size == "month" for days in so_far.days),
        precedes_time=precedes_time,
        ends_clause=following is None or following.word in tuple(',.;:!?)"”'),
        capitalised=sentence[tokens[end - 1].start].isupper(),
    )


def _is_time_next(parser: Parser, at: int, end: int) -> bool:
    """Whether a time that starts with a number follows: "daily 8am", "at 6 2 weeks from now"."""
    tokens = parser.tokens
    if tokens[at].word == "#slash" and end < len(tokens):
        return bool(parser.match("clock", end + (tokens[end].word == "at")))
    if all(is_number(token) or token.word in _JOINERS for token in tokens[at:end]):
        if _is_hours_on_day(parser, at, end):
            return True
        return end < len(tokens) and is_number(tokens[end]) and bool(parser.match("day", end))
    ranges = (part for part in parser.match("part", end).values() if part.clock and part.end_clock)
    if any(ranges) and not tokens[end].text.isalpha():  # Not "the first one to 10".
        return True
    return any(
        tokens[stop - 1].word in ("am", "pm", "oclock") or clock.like_range
        for stop, clock in parser.match("clock", end).items()
    )


def _is_hours_on_day(parser: Parser, at: int, end: int) -> bool:
    """Whether two numbers before "on Friday" are hours: "2-4", but not the score "3-1"."""
    part, tokens = parser.match("part", at).get(end), parser.tokens
    if not (part and part.clock and part.end_clock and end < len(tokens)):
        return False
    first, last = likely_range(part.clock, part.end_clock, None, Lean.EVENT)
    is_led = tokens[end].word == "on" and 6 * HOUR <= first < last <= 24 * HOUR
    return is_led and any(part.days or part.repeats for part in _parts_after(parser, end))


def _is_hour(around: _Surroundings, earlier: list[Token]) -> bool:
    """Whether bare numbers are a clock time or a range of them."""
    core, lead = around.core, around.lead
    long = any(token.word == "#int" and len(token.text) > 2 for token in core)
    if long and any(token.word == "#int" and int(token.text) % 5 for token in core):
        return lead == "at" and around.complete and len(core) == 1
    if lead == "at" and not around.complete:  # "At 7 call Mum", but not "at 7 Elm Road".
        word = around.next_text
        verb_like = word.isalpha() and word.islower() and not word.endswith("s")
        return verb_like and not long and core[0].word != "one"
    if not around.complete:
        return False
    if lead in ("at", "to", "for", "by", "around", "until", "after", "before") or not lead:
        return True
    if around.joins or [token.word for token in earlier[-2:]] in (["make", "it"], ["make", "that"]):
        return True
    if [token.word for token in earlier[-2:]] in (["i", "meant"], ["i", "mean"]):
        return True
    if len(core) > 1:
        spelled = all(token.text.isalpha() for token in core)
        return lead == "from" or around.precedes_time or spelled
    padded = long and core[0].text[0] == "0"
    return padded or (lead in ("from", "about", "starting") and around.precedes_time)


def _is_meant(around: _Surroundings, part: Parts) -> bool:
    core = [token for token in around.core if token.word != "the"] or around.core
    first, single = core[0], len(core) == 1
    introduced = around.lead in _PREPOSITIONS
    beside = around.joins or around.precedes_time
    described = around.lead in _DETERMINERS or around.core[0].word == "the"
    if part.days and all(is_ordinal(token) or is_number(token) for token in core):
        in_figures = first.word == "#nth" and (described or not around.lead)
        return around.complete and (beside or introduced or in_figures)
    if part.length or part.run:
        return _is_length(around)
    if single and first.word == "#slash":
        dated = around.lead == "on" or (introduced and around.next_text[:1].isdigit())
        return dated or (around.complete and (introduced or beside or not around.lead))
    if single and first.word in MONTHS:
        return _is_month(around, first)
    if single and first.word in _ADVERBS:
        return not described and (beside or around.complete or around.next_text.lower() in _VERBS)
    if single and first.text in _EVERYDAY_WORDS:
        return not described and (
            beside or (around.complete and (introduced or around.ends_clause))
        )
    if first.word in ("early", "late") and part.day_part and core[-1].word in _DAY_NAMES:
        return False  # "Leave early tomorrow" says nothing of the morning.
    if part.day_part and not part.days and not part.repeats:
        preposition = introduced and around.lead not in ("for", "of", "to") and around.complete
        narrowed = first.word in ("early", "mid", "late") and around.complete and not described
        return around.joins or preposition or narrowed or (around.precedes_time and not described)
    return _is_not_a_name(around, core, part)


def _is_month(around: _Surroundings, month: Token) -> bool:
    """Whether a month's name is no person's: "from April to June", not "a letter from April"."""
    if not (around.lead or around.next_text) or (
        around.joins and around.lead in ("until", "through")
    ):
        return True
    if month.text not in _EVERYDAY_WORDS:
        return around.complete and (around.lead in _PREPOSITIONS or around.joins)
    in_range = (around.lead == "from" and around.precedes_time) or around.ends_range
    return around.complete and (in_range or around.lead in _BEFORE_MONTHS)


def _is_not_a_name(around: _Surroundings, core: list[Token], part: Parts) -> bool:
    """Rule out "Christmas party", "the week", "now tell me" and "these 5 may help"."""
    names = [token.word for token in core]
    introduced = around.lead in _PREPOSITIONS
    if names in (["now"], ["immediately"], ["asap"], ["this", "time"]):
        return around.precedes_time or (around.ends_clause and names != ["this", "time"])
    if names in (["week"], ["month"], ["year"], ["quarter"], ["weekend"]):
        return around.complete and ((introduced and around.lead != "of") or names == ["weekend"])
    if names[-1] == "may" and is_number(core[0]):
        return around.capitalised or not _is_modal(around)
    if len(core) > 1 and _has_false_month(around, core):
        return False
    if names[0] == "may" and names[-1] == "one":
        return around.complete or introduced
    if names[0] in ("christmas", "easter", "halloween", "thanksgiving", "valentines", "new"):
        return around.complete and around.lead not in _DETERMINERS
    return True


def _is_modal(around: _Surroundings) -> bool:
    """Whether the "may" after a number is the verb: "at 5 may be late"."""
    if around.ends_clause or around.precedes_time or around.lead == "on":
        return False
    if around.next_text[:1].isdigit():
        return False
    if around.lead == "at" or around.next_text.lower() in _AFTER_MODALS:
        return True
    return not (around.complete or around.lead in _PREPOSITIONS)


def _has_false_month(around: _Surroundings, core: list[Token]) -> bool:
    """Whether a date's month is a verb or a person: "at 6 march home", "at 3 June arrives"."""
    first, month = core[:2]
    if first.text == "march":  # "We march 12 miles".
        is_verb = around.lead in _SUBJECTS or around.next_text.lower() in _DISTANCES
        return is_verb and is_number(month) and not around.complete
    if not (is_number(first) and month.text in _EVERYDAY_WORDS and month.word in MONTHS):
        return False
    if around.lead != "at" or around.ends_clause or around.precedes_time:
        return False
    return not around.complete or (month.text == "march" and around.next_text in _DIRECTIONS)


def _is_length(around: _Surroundings) -> bool:
    names = [token.word for token in around.core if token.word not in LENGTH_ADJECTIVES]
    if names[0] in ("a", "another") and len(names) == 2 and names[1] != "hour":
        return around.lead in ("for", "by") and around.complete  # Not "a second opinion".
    return around.next_text.lower() != "old"


def with_bare_possessives(tokens: list[Token]) -> list[Token]:
    """The tokens with the "fridays" of "cancel fridays lunch" as a possessive, not a repeat."""
    padded = ["", *(token.word for token in tokens), ""]
    return [
        token._replace(word=token.word[:-1], end=token.end - 1, possessive=True)
        if token.word[:-1] in WEEKDAYS and _is_owned(padded[at + 2], lead=padded[at])
        else token
        for at, token in enumerate(tokens)
    ]


def _is_owned(word: str, lead: str) -> bool:
    """Whether the word after a plural weekday is something of that day's."""
    if lead not in _BEFORE_OWNERS:
        return word in _TIMETABLES
    return word.isalpha() and not (word in _FUNCTION_WORDS | _VERBS or word in _REFINERS)


def follows_ringing(tokens: list[Token], at: int) -> bool:
    """Whether "remind me" or the like comes just before."""
    return any(token.word in _RINGING for token in tokens[max(0, at - 3) : at])


def follows_moving(tokens: list[Token], at: int) -> bool:
    """Whether "move" or the like comes earlier, after which "to" leads to a new time."""
    return any(token.word in _MOVING for token in tokens[:at])


def is_sought(tokens: list[Token], at: int, end: int) -> bool:
    """Whether a length is time that is wanted, and not the distance from the time after it."""
    earlier = [token.word for token in tokens[:at]]
    if any(token.word in ("free", "spare", "clear", "open", "quiet") for token in tokens[at:end]):
        return True
    if _RINGING.intersection(earlier) or earlier[-1:] in (["at"], ["to"], ["until"], ["from"]):
        return False
    return bool(_SEEKING.intersection(earlier))
