"""Which stored thing a request could mean, and how much of a series."""

import re

from deskhand.agent.checks import people, time_mentions
from deskhand.agent.coaching.analysis import Reading
from deskhand.agent.coaching.letters import MESSAGE_START
from deskhand.agent.coaching.stored import KINDS, Names
from deskhand_tools.core.result import Kind

SEARCHES = ("list_events", "list_alarms", "search_mail")
THING = r"(?:alarm|timer|countdown|reminder|event|meeting|appointment|e-?mail|message|one)s?\b"
PICKING = r"\b(?:all|every|next|upcoming|first|second|third|last|latest|newest)\s+(?:\w+\s+){0,2}?"
UNNAMED = re.compile(
    rf"(?:{PICKING}|\b){THING}|\b(?:everything|it|that|them)\b"
    r"|(?:(?<=clear )|(?<=clear up )|(?<=wipe )|(?<=empty ))(?:my |the )?(?:calendar|schedule)",
    re.IGNORECASE,
)
NARROWING = re.compile(rf"\bnext {THING}|\b(?:reminder|timer|draft)s?\b", re.IGNORECASE)
WHOLE_SERIES = re.compile(
    r"\b(?:(?P<onward>from now on|onwards?|going forward|future|remaining|following|any ?more)"
    r"|series|altogether|for good|permanently|recurring|them all|all (?:of|the|my)|always)\b",
    re.IGNORECASE,
)
REPLY_TO = re.compile(r"(?i)^\W*(?:\w+ ){1,4}?to\b")


def names_in(reading: Reading) -> Names:
    """The names in the request, leaving out a reply's message and a search's sender."""
    kind, text = KINDS.get(reading.tool.name, Kind.EVENT), reading.text
    if reading.tool.name == "reply_email":
        text, latest = MESSAGE_START.split(text)[0], reading.evidence.latest
        if latest and latest[0].ref.startswith(kind) and not REPLY_TO.match(text):
            text = " ".join(people.named_in(reading.ctx, " ".join(text.split()[:3]))) or "it"
    for name in reading.known_people if reading.tool.name == "search_mail" else ():
        text = text.replace(name, ",")
    return Names(reading.ctx, kind, text, reading.times.spans)


def choices(reading: Reading, names: Names) -> list[str]:
    if names.known:
        return names.known
    if reading.tool.name in SEARCHES:
        return [*names.all, *NARROWING.findall(names.text)]
    unnamed = UNNAMED.findall(names.text)
    if names.kind is Kind.MESSAGE:
        return people.named_in(reading.ctx, names.text) or unnamed or names.all
    return [*names.all, *unnamed] or list(reading.times.naming)


def is_for_series(reading: Reading) -> bool:
    named = reading.times
    names_day = named.naming or (named.moments and not time_mentions.moves(reading.tool))
    found = WHOLE_SERIES.search(reading.text)
    return bool(found and (found["onward"] or not names_day))
