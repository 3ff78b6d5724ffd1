"""Quick entry's reading of a typed line."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand_tools.errors import ToolError
from deskhand_tools.when import Line, LineKind, ParseContext, read_line

SETTING = ParseContext(datetime(2026, 10, 19, 9, tzinfo=ZoneInfo("Europe/Berlin")), True)
EVENT, TASK, TIMER = LineKind


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Lunch with Sam Thursday 12:30 at Cafe Milano, remind me 20 min before",
            Line(EVENT, "Lunch with Sam", "Thursday 12:30", "Cafe Milano", "20 min before"),
        ),
        ("dentist tomorrow at 3pm", Line(EVENT, "Dentist", "tomorrow at 3pm")),
        ("Friday review in Room 4 at 10", Line(EVENT, "Review", "Friday at 10", "Room 4")),
        ("yoga @ the gym every Monday 7pm", Line(EVENT, "Yoga", "every Monday 7pm", "the gym")),
        ("check in bags friday 6am", Line(EVENT, "Check in bags", "friday 6am")),
        ("standup tue 9am /work", Line(EVENT, "Standup", "tue 9am", collection="work")),
        (
            "45 min call with Bo tomorrow 2pm",
            Line(EVENT, "Call with Bo", "tomorrow 2pm for 45 min"),
        ),
        ('"Friday drinks" on Thursday 6pm', Line(EVENT, "Friday drinks", "on Thursday 6pm")),
        ("Add yoga on Saturday at 10am", Line(EVENT, "Yoga", "on Saturday at 10am")),
        ("iPhone repair monday 9am", Line(EVENT, "iPhone repair", "monday 9am")),
        ("look at the budget friday 3pm", Line(EVENT, "Look at the budget", "friday 3pm")),
        ("talk by Ada friday 8pm", Line(EVENT, "Talk by Ada", "friday 8pm")),
        ("buy milk", Line(TASK, "Buy milk")),
        ("buy stamps at the post office", Line(TASK, "Buy stamps at the post office")),
        ("todo call the bank tomorrow", Line(TASK, "Call the bank", "tomorrow")),
        (
            "Remind me at 6pm to water the plants",
            Line(TASK, "Water the plants", "at 6pm", remind="on time"),
        ),
        ("send the report by Friday", Line(TASK, "Send the report", "by Friday")),
        ("rent due on the 1st", Line(TASK, "Rent", "on the 1st")),
        ("tea 4 min", Line(TIMER, "Tea", "4 min")),
        ("25 minutes", Line(TIMER, "", "25 minutes")),
        ("Start a timer for 25 minutes", Line(TIMER, "", "for 25 minutes")),
        ("set a 10 minute timer for the pasta", Line(TIMER, "Pasta", "10 minute")),
    ],
)
def test_a_line_is_split(text, expected):
    assert read_line(text, SETTING) == expected


def test_a_chosen_kind_keeps_in_the_title_what_it_has_no_field_for():
    text = "pick up keys at the office tomorrow"
    assert read_line(text, SETTING) == Line(EVENT, "Pick up keys", "tomorrow", "the office")
    assert read_line(text, SETTING, TASK) == Line(TASK, "Pick up keys at the office", "tomorrow")
    assert read_line("run 20 min", SETTING, TASK) == Line(TASK, "Run 20 min")


def test_a_long_line_is_refused():
    with pytest.raises(ToolError, match="over 500 characters"):
        read_line("a " * 300, SETTING)


PIECES = 'todo timer at in @ /work " remind me for due friday 3pm 10 min before Zoë , \0'.split(" ")


@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from([None, *LineKind]))
def test_any_line_is_read_and_no_name_is_lost(pieces, kind):
    line = read_line(" ".join(pieces), SETTING, kind)
    assert "\0" not in "".join((line.title, line.when, line.location))
    assert f"{line.title} {line.location}".count("Zoë") == pieces.count("Zoë")
