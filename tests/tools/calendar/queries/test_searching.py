from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand_tools.calendar.queries import agenda
from deskhand_tools.text import matching
from tests.tools.calendar.helpers import at

NINE = "DTSTART:20261020T090000 | DURATION:PT1H"
WORDS = ["pottery", "Potery", "glazing", "glazed", "Zoë", "kiln", "12", "120", "meeting", "with"]
TITLES = [f"{one} {other}" for one in WORDS for other in WORDS[::3]]


def titles(read, words, within=None):
    found = read(agenda.matches, words, within)
    assert within or read(agenda.mentions, words) == bool(found)
    return sorted(entry.title for match in found for entry in match.entries)


def test_it_finds_what_scoring_every_event_would(load, read):
    load(*(f"{NINE} | SUMMARY:{title}" for title in TITLES))

    @settings(max_examples=60)
    @given(st.lists(st.sampled_from([*WORDS, "zoe", "absent"]), min_size=1, max_size=3))
    def check(parts):
        words = " ".join(parts)
        expected = matching.best(words, zip(TITLES, TITLES, strict=True), agenda.GENERIC)
        assert titles(read, words) == sorted(expected)

    check()


def test_a_row_that_only_promises_the_best_fit_gives_way(load, read):
    load(
        f"UID:a | {NINE} | RRULE:FREQ=DAILY;COUNT=2 | SUMMARY:Pottery",
        "UID:a | RECURRENCE-ID:20261021T090000 | DTSTART:20261021T100000 | SUMMARY:Glazing",
        f"{NINE} | SUMMARY:Pottery glazing | STATUS:CANCELLED",
        f"{NINE} | SUMMARY:Potery glazing",
        f"{NINE} | SUMMARY:Raku | STATUS:CANCELLED",
    )
    assert titles(read, "pottery glazing") == ["Potery glazing"]
    assert titles(read, "pottery glazing", (at("2026-10-21"), at("2026-10-22"))) == ["Glazing"]
    assert titles(read, "raku") == []
