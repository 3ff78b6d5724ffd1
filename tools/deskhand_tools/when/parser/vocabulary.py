"""The words of the grammar, and the other spellings that stand for them."""

from functools import lru_cache


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


WEEKDAYS = words("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = words(
    "january february march april may june july august september october november december"
)
UNITS = words("second minute hour day week fortnight month year")
SMALL_NUMBERS = words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    " fifteen sixteen seventeen eighteen nineteen"
)
TENS = words("twenty thirty forty fifty sixty seventy eighty ninety")
SMALL_ORDINALS = words(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
    " thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
# What people put inside a length: "a spare hour", "20 more minutes".
LENGTH_ADJECTIVES = words(
    "more extra additional further full whole entire solid straight consecutive uninterrupted"
    " good spare free clear open quiet quick short brief calendar"
)
NUMBER_WORDS = frozenset(SMALL_NUMBERS + TENS)

_VARIANTS = {
    "second": "s sec secs seconds",
    "minute": "m min mins minutes",
    "hour": "h hr hrs hours",
    "day": "d days",
    "week": "w wk wks weeks",
    "fortnight": "fortnights",
    "month": "mo mos mth mths months",
    "quarter": "quarters",
    "year": "y yr yrs years",
    "decade": "decades",
    "tuesday": "tues",
    "wednesday": "weds wensday wendsday wednsday",
    "thursday": "thur thurs thrs",
    "september": "sept",
    "february": "febuary",
    "today": "2day tdy tday 2dy",
    "tomorrow": "tmrw tmr tmw tmrow tmrrw tmro tmoro tmoz tomo tomoz tomoro tomora tomrw tomw"
    " tommorow tommoro 2moro 2morro 2morow 2morrow 2mrw 2mro 2moz",
    "tonight": "tonite tonyt 2nite 2night",
    "yesterday": "yday",
    "night": "nite nighttime",
    "morning": "morn",
    "afternoon": "arvo aftn",
    "noon": "midday noonish noontime",
    "weekend": "wknd wkend wkd",
    "weekday": "wkday",
    "weekdays": "wkdays",
    "before": "b4",
    "forward": "fwd",
    "next": "nxt",
    "coming": "upcoming",
    "until": "till til untill",
    "through": "thru",
    "every": "each evry",
    "a": "an",
    "at": "@",
    "and": "&",
    "forty": "fourty",
    "christmas": "xmas",
    "onwards": "onward",
    "starting": "starts",
    "ending": "ends",
    "around": "approximately approx roughly circa ~",
    "-": "– — − -- -> → ‑ ‐ ‒ ―",
    ",": "· ⋅ • ∙ ・ |",
    "/": "\\",
}
_SPELLINGS = {name[:3]: name for name in WEEKDAYS + MONTHS} | {
    variant: word for word, variants in _VARIANTS.items() for variant in variants.split()
}
_LONG_WORDS = (
    *WEEKDAYS,
    *(f"{day}s" for day in WEEKDAYS),
    *(month for month in MONTHS if len(month) > 6),
    *words("tomorrow tonight yesterday midnight minute minutes seconds fortnight"),
    *words("morning afternoon evening weekday weekend"),
    *words("mornings afternoons evenings weekdays weekends"),
)
# Real words that are one letter from a time word.
_NOT_TYPOS = frozenset(
    words(
        "sundae sundaes sundry mourning moaning mooning moorning minuet minuets minuted minter"
        " frida fridas evenin eventing weakened weakend seconded monody midlight morninga"
    )
)


@lru_cache(maxsize=2048)
def canonical(word: str) -> str:
    """The grammar's spelling of a lower-case word; an unknown word is its own spelling."""
    if len(word) >= 5 and word not in _LONG_WORDS and word not in _NOT_TYPOS:
        close = (known for known in _LONG_WORDS if _one_slip_apart(word, known))
        word = word if word in _SPELLINGS else next(close, word)
    return _SPELLINGS.get(word, word)


def _one_slip_apart(typed: str, known: str) -> bool:
    """Whether one letter after the first is missing, added, changed or swapped with the next."""
    if typed[0] != known[0] or abs(len(typed) - len(known)) > 1:
        return False
    while typed and known and typed[0] == known[0]:
        typed, known = typed[1:], known[1:]
    swapped = typed[1::-1] + typed[2:]
    return known in (typed[1:], swapped) or known[1:] in (typed, typed[1:])
