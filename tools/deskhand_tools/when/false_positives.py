"""Tell a time in a sentence from words that only look like one: "room 4", "may I", "sun cream"."""

from deskhand_tools.when.bare_numbers import is_day_of_month, is_hour, is_minutes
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
from deskhand_tools.when.rules.clocks import AM, PM
from deskhand_tools.when.rules.zones import ABBREVIATIONS
from deskhand_tools.when.surroundings import (
    DETERMINERS,
    FUNCTION_WORDS,
    JOINERS,
    PREPOSITIONS,
    RINGING,
    Surroundings,
    names_zone,
    parts_after,
    surroundings,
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
_BEFORE_HALVES = frozenset(("", *words(", no not be to it is its meant mean said sorry")))
_SITTERS = frozenset(words("i we you he she they who was were been has had just get got newly"))
# What follows a short weekday where it is an ordinary word.
_NOT_AFTER = {
    "sat": words("on in down up there here by through behind nav exam test prep score scores"),
    "sun": words(
        "cream screen block lotion hat glasses lounger shade tan dried salutation rise set is was"
        " comes goes sets rises out"
    ),
    "wed": words("better like love rather be have need"),
    "mon": words("ami amour cheri dieu"),
}
_SUBJECTS = frozenset(words("i we you they will must should shall can then"))
_DIRECTIONS = frozenset(words("to on in up over through around with"))
_DISTANCES = frozenset(
    words("mile miles km kilometres kilometers metres meters yards blocks laps steps paces")
)
_AFTER_MODALS = frozenset(words("be have not also still well work suit"))
_ADVERBS = frozenset(
    words("hourly daily nightly weekly biweekly fortnightly monthly quarterly yearly everyday")
)


def is_convincing(
    sentence: str, parser: Parser, at: int, end: int, part: Parts, so_far: Parts | None
) -> bool:
    tokens = parser.tokens
    if part.zone and not part.clock:
        return so_far is not None and names_zone(tokens[at:end])
    if part.tally or part.times_a_day:
        return not _is_glued(tokens, at, end)
    if part.clocks and not _shares_repeat(parser, end, so_far):
        return False
    if part.count or part.excepted:
        return so_far is not None or (bool(part.count) and _stands_alone(tokens, end))
    # "Same time" and "from now on" say how something changes, and neither is the present time.
    if _counts_things(tokens, at) or part.same_time == "same" or _is_from_now_on(parser, at):
        return False
    if _is_glued(tokens, at, end) or any(token.possessive for token in _inner(parser, at, end)):
        return False
    around = surroundings(sentence, parser, at, end, so_far)
    if end in parser.match("in_minutes", at) or _ends_in_more_minutes(parser, at, end):
        return is_minutes(around)
    return _fits(around, part)


def _fits(around: Surroundings, part: Parts) -> bool:
    if part.clocks and is_number(around.core[-1]):
        return around.complete
    if part.day_part in (AM, PM):
        return _is_half_of_day(around)
    if all(is_number(t) or t.word in (*JOINERS, "of", "/") for t in around.core):
        if part.clock or part.end_clock or part.after or part.before:
            return is_hour(around, part)
        leads = ("in", "during", "on", "from", "until", "by", "")  # Not "the class of 2019".
        return around.complete and (not part.days or around.joins or around.lead in leads)
    return not _runs_on(around, part) and _is_meant(around, part)


def _is_from_now_on(parser: Parser, at: int) -> bool:
    """Whether the word is in a "from now on"."""
    ends = (end for start in {at, max(0, at - 1)} for end in parser.match("from_now_on", start))
    return any(end > at for end in ends)


def _ends_in_more_minutes(parser: Parser, at: int, end: int) -> bool:
    return any(end in parser.match("more_minutes", start) for start in range(at, end))


def _is_half_of_day(around: Surroundings) -> bool:
    """Whether an "am" or "pm" without an hour is no verb and no person: "I am", "ask the PM"."""
    if len(around.core) > 1:
        return around.complete
    if around.lead in (*DETERMINERS, "i") or around.lead.startswith("#"):
        return False
    if around.core[0].text == "am":
        is_led = around.lead in _BEFORE_HALVES
        return is_led and around.next_word != "not" and around.closed
    return around.closed


def _counts_things(tokens: list[Token], at: int) -> bool:
    """Whether a number in words is no hour: "the blue one to 5pm", "two 20 minute calls"."""
    if not (is_number(tokens[at]) and tokens[at].text.isalpha()):
        return False
    before = [token.word for token in tokens[max(0, at - 2) : at]]
    after = tokens[at + 1 : at + 3]
    if tokens[at].text == "one" and after and after[0].word == "to":
        return bool({*DETERMINERS, "this"} & set(before)) and before[-1] not in PREPOSITIONS
    is_figure = len(after) == 2 and after[0].text.isdecimal()
    return is_figure and after[1].word in ("minute", "hour") and before[-1:] != ["at"]


def _shares_repeat(parser: Parser, end: int, so_far: Parts | None) -> bool:
    """Whether several times belong to one repeat, unlike "weekdays at 7 and 9 on Sundays"."""
    following = parts_after(parser, end)
    if so_far and so_far.repeats:
        return not any(part.repeats or part.weekdays or part.days for part in following)
    return so_far is None and any(part.repeats for part in following)


def _runs_on(around: Surroundings, part: Parts) -> bool:
    """Whether the last word belongs to the next: "8 June 30 min", "Friday next door"."""
    last, following = around.core[-1], canonical(around.next_text.lower())
    if part.days and part.days[0].size == "dates" and "and" in (t.word for t in around.core):
        return not around.ends_clause  # "And" may start another request.
    if len(around.core) == 2 and around.core[0].word in WEEKDAYS and last.word == "#int":
        return not around.complete  # "Monday 15 people".
    if part.days and last.word == "#int":
        return following in ("minute", "hour", "am", "pm")
    if last.word in ("next", "last", "coming", "gone") and around.core[0].word in WEEKDAYS:
        return not (around.ends_clause or following in FUNCTION_WORDS)
    return bool(part.day_part) and last.word == "am" and following == "i"


def _inner(parser: Parser, at: int, end: int) -> list[Token]:
    """The weekdays and the like inside a part, whose possessive would have ended it."""
    return [token for token in parser.tokens[at : end - 1] if token.word in _DAY_NAMES]


def _stands_alone(tokens: list[Token], end: int) -> bool:
    return end == len(tokens) or not tokens[end].text[0].isalnum()


def _is_glued(tokens: list[Token], at: int, end: int) -> bool:
    """Whether the part is a piece of a longer word, such as "B12" or "4x4"."""
    before = at and tokens[at - 1].end == tokens[at].start and tokens[at - 1].text[-1].isalnum()
    after = end < len(tokens) and tokens[end].start == tokens[end - 1].end
    if before and tokens[at].text[0].isalnum() and tokens[at].word not in ABBREVIATIONS:
        return True
    return after and tokens[end].text[0].isalnum() and tokens[end].word not in ABBREVIATIONS


def _is_meant(around: Surroundings, part: Parts) -> bool:
    core = [token for token in around.core if token.word != "the"] or around.core
    first, single = core[0], len(core) == 1
    introduced = around.lead in PREPOSITIONS
    beside = around.joins or around.precedes_time
    described = around.lead in DETERMINERS or around.core[0].word == "the"
    if part.days and all(is_ordinal(token) or is_number(token) for token in core):
        return is_day_of_month(around, first)
    if part.length or part.run:
        return _is_length(around)
    if single and first.word == "#slash":
        dated = around.lead == "on" or (introduced and around.next_text[:1].isdigit())
        day, month = sorted(map(int, first.text.split("/")), reverse=True)
        dated = dated or (not around.lead and day > 12 and (day, month) != (24, 7))
        return dated or (around.complete and (introduced or beside or not around.lead))
    if single and first.word in MONTHS:
        return _is_month(around, first)
    if single and first.word in _ADVERBS:
        return not described and (beside or around.complete or around.next_text.lower() in _VERBS)
    if single and first.text in _NOT_AFTER:
        return _is_short_weekday(around, first.text, described)
    if first.word in ("early", "late") and part.day_part and core[-1].word in _DAY_NAMES:
        return False  # "Leave early tomorrow" says nothing of the morning.
    if part.day_part and not part.days and not part.repeats:
        return _is_part_of_day(around, first, described)
    return _is_not_a_name(around, core, part)


def _is_part_of_day(around: Surroundings, first: Token, described: bool) -> bool:
    """Whether it says when, unlike in "good morning" and "the evening class"."""
    if around.joins or (around.precedes_time and not described):
        return True
    if around.lead in ("for", "to", "about"):
        return (described and around.closed) or (first.word.endswith("time") and around.complete)
    is_narrowed = first.word in ("early", "mid", "late") and not described
    return around.complete and (is_narrowed or around.lead in PREPOSITIONS - {"of"})


def _is_short_weekday(around: Surroundings, text: str, described: bool) -> bool:
    """Whether it is a day, unlike in "we sat down" and "sun cream"."""
    if around.lead in _SITTERS and text in ("sat", "wed"):
        return around.lead in ("got", "just", "was") and around.precedes_time
    if described:
        is_owner = not around.complete and around.next_word not in _NOT_AFTER[text]
        return text != "sun" and (is_owner or around.precedes_time)
    if around.joins or around.precedes_time:
        return True
    if around.lead in ("on", "until", "by", "to", "for", "me") and around.complete:
        return True
    return around.lead not in ("some", "no", "much") and around.next_word not in _NOT_AFTER[text]


def _is_month(around: Surroundings, month: Token) -> bool:
    """Whether a month's name is no person's: "from April to June", not "a letter from April"."""
    if not (around.lead or around.next_text) or (
        around.joins and around.lead in ("until", "through")
    ):
        return True
    if month.text not in _EVERYDAY_WORDS:
        return around.complete and (around.lead in PREPOSITIONS or around.joins)
    in_range = (around.lead == "from" and around.precedes_time) or around.ends_range
    if around.lead in ("in", "during") and not around.next_text[:1].isupper():
        return not around.core[-1].possessive
    return around.complete and (in_range or around.lead in _BEFORE_MONTHS)


def _is_not_a_name(around: Surroundings, core: list[Token], part: Parts) -> bool:
    """Rule out "Christmas party", "the week", "now tell me" and "these 5 may help"."""
    names = [token.word for token in core]
    introduced = around.lead in PREPOSITIONS
    if names in (["now"], ["immediately"], ["asap"], ["this", "time"]):
        if around.lead in ("is", "are", "it", "its") and around.precedes_time:
            return False  # "It is now Friday" tells of a change.
        if around.next_text.lower() in ("ends", "starts"):
            return False
        return around.precedes_time or (around.ends_clause and names != ["this", "time"])
    if names in (["week"], ["month"], ["year"], ["quarter"], ["weekend"]):
        if names == ["weekend"]:
            return around.complete or around.lead in (*RINGING, "me")
        return around.complete and introduced and around.lead != "of"
    if names[-1] == "may" and is_number(core[0]):
        return around.capitalised or not _is_modal(around)
    if len(core) > 1 and _has_false_month(around, core):
        return False
    if names[0] == "may" and names[-1] == "one":
        return around.complete or introduced
    if names[0] in ("christmas", "easter", "halloween", "thanksgiving", "valentines", "new"):
        return around.complete and around.lead not in DETERMINERS
    return True


def _is_modal(around: Surroundings) -> bool:
    """Whether the "may" after a number is the verb: "at 5 may be late"."""
    if around.ends_clause or around.precedes_time or around.lead == "on":
        return False
    if around.next_text[:1].isdigit():
        return False
    if around.lead == "at" or around.next_text.lower() in _AFTER_MODALS:
        return True
    return not (around.complete or around.lead in PREPOSITIONS)


def _has_false_month(around: Surroundings, core: list[Token]) -> bool:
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


def _is_length(around: Surroundings) -> bool:
    names = [token.word for token in around.core if token.word not in LENGTH_ADJECTIVES]
    if names[0] in ("a", "another") and len(names) == 2 and names[1] != "hour":
        is_led = around.lead in ("for", "by") or (around.follows_moving and around.closed)
        is_led = is_led or (around.lead == "off" and around.follows("put"))
        return is_led and around.complete  # Not "a second opinion".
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
    return word.isalpha() and not (word in FUNCTION_WORDS | _VERBS or word in _REFINERS)


def is_sought(tokens: list[Token], at: int, end: int) -> bool:
    """Whether a length is time that is wanted, and not the distance from the time after it."""
    earlier = [token.word for token in tokens[:at]]
    if any(token.word in ("free", "spare", "clear", "open", "quiet") for token in tokens[at:end]):
        return True
    if RINGING.intersection(earlier) or earlier[-1:] in (["at"], ["to"], ["until"], ["from"]):
        return False
    return bool(_SEEKING.intersection(earlier))
