"""Tell when a number with no unit is an hour, a day of the month, or minutes."""

import re

from deskhand_tools.when.parser.parts import Parts
from deskhand_tools.when.parser.tokens import Token, is_number
from deskhand_tools.when.parser.vocabulary import words
from deskhand_tools.when.surroundings import (
    CLOSERS,
    DETERMINERS,
    PREPOSITIONS,
    RINGING,
    Surroundings,
    is_daytime_range,
)

_BEFORE_HOURS = frozenset(words("at to for by around until after before"))
# Words after which a number is a name, a rank or an amount.
_NUMBERED = frozenset(
    words(
        "room rm floor level gate platform terminal stand table desk seat row court pitch studio"
        " hall building bldg flat apt unit suite house ward bay lane route bus line number"
        " nr ref code pin ext extension page pages chapter ch section part step phase stage"
        " round episode season series lesson module question item option version v release build"
        " sprint ticket issue order invoice flight size grade year class group team day week"
        " top all last first next only these those age aged turns turning python ios windows"
        " iphone buy bring get need take pack print won lost score scored x"
        " email mail message result formula under"
    )
)
_MONEY = words("pay paid pays owe owes owed cost costs price spent charge charged refund total buy")
_COUNTDOWNS = words("timer snooze countdown pomodoro")
_CORRECTING = frozenset(words("meant mean said sorry soz oops whoops actually rather no past"))
_RANKED = frozenset(
    words(
        "one floor birthday bday anniversary century street st avenue ave grade place time edition"
        " row hole round item email mail message result option attempt draft"
    )
)
_PICKING = frozenset(words("cancel delete remove stop pause resume rename on"))
BARE_MINUTES = re.compile(r"(?i)(?:for |another )?([1-9]\d?|1\d\d)(?: more)?")
_ARROWS = ("→", "->")
_HIGHEST_RANK = 5  # Few people count past "the 5th meeting".


def is_hour(around: Surroundings, part: Parts) -> bool:
    """Whether bare numbers are a clock time or a range of them."""
    core, lead = around.core, around.lead
    if _is_in_longer_number(around) or _is_pronoun(around):
        return False
    long = any(token.word == "#int" and len(token.text) > 2 for token in core)
    if long and any(token.word == "#int" and int(token.text) % 5 for token in core):
        return lead == "at" and around.complete and len(core) == 1
    if _is_announced(around, long):
        return True
    if around.counts or _is_numbered(around):
        return False
    if part.clock and part.end_clock:
        return _is_range(around, part)
    if len(core) > 1:
        return _continues_day(around) or around.precedes_day
    if core[0].word == "#decimal":
        return _is_dotted_clock(around)
    if long and core[0].text[0] == "0":
        return True
    is_on_face = bool(part.clock and part.clock.open) or not part.clock or long
    return is_on_face and not _is_texted_word(around) and _is_placed_as_hour(around, long)


def is_day_of_month(around: Surroundings, number: Token) -> bool:
    """Whether "the 12th" is a date, unlike "the 3rd floor" and "the 2nd one"."""
    described = around.lead in DETERMINERS or around.core[0].word == "the"
    beside = around.joins or around.precedes_time
    introduced = around.lead in PREPOSITIONS
    if number.word == "one" or (around.next_word in _RANKED and not around.precedes_time):
        return False
    if number.word != "#nth":
        return around.complete and (beside or (introduced and described))
    if around.complete and (beside or introduced or described or not around.lead):
        return True
    is_owned = around.lead in DETERMINERS or any(it.possessive for it in around.earlier[-1:])
    if is_owned or around.lead in ("came", "finished", "placed", "ranked"):
        return False
    if int(number.text[:-2].strip()) > _HIGHEST_RANK:
        return around.complete or described or introduced or around.joins
    return around.closed or (around.joins and around.lead == "on")


def is_minutes(around: Surroundings) -> bool:
    """Whether the number of "in 20" or "another 10" counts minutes."""
    if around.counts or around.precedes_day or _is_in_longer_number(around):
        return False
    rings = around.follows(*RINGING, *_COUNTDOWNS, "me") or around.next_word in RINGING
    if around.lead != "in":
        if around.follows(*words("show list invite buy order")):
            return False
        return around.closed or (around.complete and not around.precedes_time)
    before = around.earlier[-2:-1]
    if around.joins or around.precedes_time or any(map(is_number, before)):  # "One in five".
        return False
    last = around.core[-1]
    is_round = last.text.endswith(("0", "5")) or last.word in words("five ten fifteen twenty")
    return (rings and (around.complete or is_round)) or (is_round and around.complete)


def is_countdown(tokens: list[Token], at: int) -> bool:
    """Whether the minutes of "snooze 5" or "timer for 12" start here, and end the sentence."""
    before = [token.word for token in tokens[max(at - 2, 0) : at]]
    verb = before[:1] if before[-1:] in (["it"], ["that"]) else before[-1:]
    if not verb or verb[0] not in _COUNTDOWNS:
        return False
    start = at + (tokens[at].word == "for")
    if start == len(tokens) or tokens[start].word != "#int":
        return False
    is_last = all(it.word in CLOSERS or not it.text.isalnum() for it in tokens[start + 1 :])
    is_named = any(token.word in _PICKING for token in tokens[:at])  # "Cancel timer 2".
    return is_last and not is_named and bool(BARE_MINUTES.fullmatch(tokens[start].text))


def as_minutes(phrase: str) -> str:
    """The phrase with "minutes" after a bare number, for where no hour can be meant."""
    bare = BARE_MINUTES.fullmatch(phrase.strip())
    return f"{bare[1]} minutes" if bare else phrase


def _is_announced(around: Surroundings, long: bool) -> bool:
    """Whether the words before it leave no doubt."""
    core, lead = around.core, around.lead
    if core[0].word == "#decimal" and _continues_day(around) and core[0].text[-1] in "05":
        return True
    if lead == "at" and not around.complete:  # "At 7 call Mum", but not "at 7 Elm Road".
        word = around.next_text
        verb_like = word.isalpha() and word.islower() and not around.counts
        return verb_like and not long and core[0].word != "one"
    if not around.complete:
        return False
    if lead in _BEFORE_HOURS or not lead or around.joins:
        return True
    if _last_words(around) in ("make it", "make that", "i meant", "i mean", "now on"):
        return True
    if len(core) > 1:
        spelled = all(token.text.isalpha() for token in core)
        return lead == "from" or spelled or (around.precedes_time and not _is_numbered(around))
    return lead in ("from", "about", "starting") and around.precedes_time


def _last_words(around: Surroundings) -> str:
    return " ".join(token.word for token in around.earlier[-2:])


def _is_numbered(around: Surroundings) -> bool:
    return around.lead in _NUMBERED | DETERMINERS and not around.joins


def _is_in_longer_number(around: Surroundings) -> bool:
    """Whether it is a piece of "1:1", "1 on 1", a score or a telephone number."""
    before, first, last = around.earlier[-2:], around.core[0], around.core[-1]
    after = around.later[:2]
    if len(after) == 2 and after[0].word == ":" and after[1].start == last.end + 1:
        return is_number(after[1])
    if "1 on 1" in " ".join(token.text for token in (*before, first, *after)) and first.text == "1":
        return True
    if around.joins:
        return False
    is_glued = len(before) == 2 and before[0].end + 1 == first.start
    if is_glued and around.lead in (":", "-") and is_number(before[0]):
        return True
    beside = [*(before[:1] if around.lead == "-" else before[-1:]), *after[:1]]
    is_long = first.word == "#int" and len(first.text) > 2
    return is_long and any(token.word == "#int" and len(token.text) > 2 for token in beside)


def _is_pronoun(around: Surroundings) -> bool:
    """Whether it is the "one" of "one for 6:15" or "the Friday one"."""
    if [token.text for token in around.core] != ["one"]:
        return False
    if not around.lead:
        return not around.ends_clause
    return around.lead not in (*_BEFORE_HOURS, "from", "it", "that", "meant", "mean", "-")


def _continues_day(around: Surroundings) -> bool:
    """Whether it follows a day or a part of one that has no time yet."""
    parts = around.so_far
    if parts is None or parts.clock:
        return False
    return bool(parts.days or parts.weekdays or parts.repeats or parts.day_part)


def _is_range(around: Surroundings, part: Parts) -> bool:
    if _continues_day(around) or around.lead == "from":
        return is_daytime_range(part) or around.joins
    is_worded = any(token.word == "until" for token in around.core)
    is_asked = around.next_word in words("free open ok okay instead now not")
    is_told = around.lead in ("me", "not", "be") and around.complete
    return is_daytime_range(part) and (is_worded or is_asked or is_told or around.precedes_day)


def _is_dotted_clock(around: Surroundings) -> bool:
    """Whether "7.20" is no price and no version."""
    if _continues_day(around) or around.lead == "at":
        return True
    if any(token.word in _MONEY for token in around.earlier[-3:]):
        return False
    hour, minutes = around.core[0].text.split(".")
    if around.precedes_day or around.follows("alarm", "wake"):
        return True
    like_price = int(hour) == 0 or (int(hour) < 5 and minutes in ("25", "50"))
    return not like_price and int(minutes) % 5 == 0 and around.next_text != "each"


def _is_texted_word(around: Surroundings) -> bool:
    """Whether it is a 2 for "to" or a 4 for "for": "remind me tmrw 2 call", "4 the vet"."""
    text = around.core[0].text
    if text in ("2", "4") and around.precedes_time and not (around.precedes_day or around.joins):
        return around.lead not in PREPOSITIONS and around.next_word != "from"
    if text == "4":
        return around.next_word in (*DETERMINERS, "me", "us")
    if text != "2" or around.lead in PREPOSITIONS:
        return False
    if around.precedes_day:
        return around.follows_moving
    return not around.complete and around.follows("remind", "reminder", "me", "need")


def _is_placed_as_hour(around: Surroundings, long: bool) -> bool:
    """Whether a number that could be an hour stands where one would."""
    lead = around.lead
    if _continues_day(around):
        return not around.core[0].text.isalpha() or lead in _BEFORE_HOURS
    if around.follows(*_COUNTDOWNS) or any(it.word in _MONEY for it in around.earlier[-3:]):
        return False
    if lead in ("until", "by", "before", "after", "around"):
        return not long or lead == "until"
    if lead in ("to", "for"):
        return around.follows_moving if lead == "to" else around.follows("alarm", "wake")
    if around.precedes_day or (long and around.next_word in RINGING):
        return True
    if not around.complete:
        return False
    is_rung = around.follows(*RINGING) and lead in (*RINGING, "me", "up")
    if is_rung or around.earlier[-1].text in _ARROWS or (long and around.follows("alarm")):
        return True
    return _is_correction(around)


def _is_correction(around: Surroundings) -> bool:
    """Whether it is the new or the old hour of a change: "is 11 now", "6 instead", "not 7"."""
    lead, later = around.lead, [token.word for token in around.later[:3]]
    if later[:1] == ["instead"] or later[:2] == ["rather", "than"]:
        return True
    if later == ["from", "now", "on"] or (later[:1] == ["now"] and lead in ("is", "its", "it")):
        return True
    if later[:1] == ["not"]:
        return any(is_number(token) or token.word == "#time" for token in around.later[1:2])
    if lead == "not":
        return any(is_number(token) or token.word == "#time" for token in around.earlier[-3:])
    if _last_words(around) in ("to be", "should be", "is now", "its now", "it now", "only do"):
        return True
    is_offered = _last_words(around) in ("what about", "how about", "we do", "lets say", "let say")
    return around.closed and (is_offered or lead in _CORRECTING or around.follows("make"))
