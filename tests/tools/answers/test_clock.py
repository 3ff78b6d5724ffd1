"""The time and the date. It is Monday 19 October 2026, 09:00 in Berlin."""

import pytest

from deskhand_tools.answers import clock as answers
from deskhand_tools.errors import ToolError


@pytest.fixture
def ask(workspace):
    def run(place="", when=""):
        with workspace.reading() as ctx:
            return answers.card(ctx, place, when)

    return run


@pytest.mark.parametrize(
    ("place", "when", "headline"),
    [
        ("", "", "It is 09:00 on Monday 19 October 2026"),
        ("here", "right now", "It is 09:00 on Monday 19 October 2026"),
        ("", "today", "It is 09:00 on Monday 19 October 2026"),
        ("tokyo", "", "It is 16:00 on Mon 19 Oct in Tokyo"),
        ("", "Tokyo time", "It is 16:00 on Mon 19 Oct in Tokyo"),
        ("in São Paulo", "now", "It is 04:00 on Mon 19 Oct in São Paulo"),
        ("Nepal", "", "It is 12:45 on Mon 19 Oct in Nepal"),
        ("Honolulu", "", "It is 21:00 on Sun 18 Oct in Honolulu"),
        ("Paris, Texas", "", "It is 02:00 on Mon 19 Oct in Paris, Texas"),
        ("nyc", "3pm", "15:00 here is 09:00 in NYC"),
        ("nyc", "28 Oct 3pm", "Wed 28 Oct, 15:00 here is Wed 28 Oct, 10:00 in NYC"),
        ("", "10am Pacific", "10:00 in Los Angeles is 19:00 here"),
        ("Toronto", "4pm London time", "16:00 in London is 11:00 in Toronto"),
        ("", "Christmas", "Friday 25 December 2026 is in 67 days"),
        ("", "until Christmas", "Friday 25 December 2026 is in 67 days"),
        ("", "till 5pm", "Monday 19 October 2026, 17:00, is in 8 hours"),
        ("", "1 March 2024", "Friday 1 March 2024 was 962 days ago"),
        ("", "since 1 October", "Thursday 1 October 2026 was 18 days ago"),
        ("", "in 6 weeks", "Monday 30 November 2026 is in 42 days"),
        ("", "how many days until 5 November", "Thursday 5 November 2026 is in 17 days"),
        ("", "this week", "It is 09:00 on Monday 19 October 2026"),
        ("", "tomorrow", "Tuesday 20 October 2026 is tomorrow"),
    ],
)
def test_the_headline_is_the_answer(ask, place, when, headline):
    assert ask(place, when).headline == headline


def test_a_time_on_either_clock_is_given_both_ways(ask):
    notes = ("15:00 in Mumbai is 11:30 here.", "Mumbai is 3 hours 30 minutes ahead of you.")
    assert ask("Mumbai", "3pm").notes == notes


@pytest.mark.parametrize("place", ["Atlantis", "Russia", "../../etc/passwd", "x" * 5000])
def test_a_place_with_no_one_zone_is_refused(ask, place):
    with pytest.raises(ToolError, match="Name a large city"):
        ask(place)


def test_a_date_with_no_year_is_counted_both_ways(ask):
    assert ask(when="1 March").notes[-1] == "The last one was 232 days ago, on Sun 1 Mar."


def test_days_until_an_event_come_from_the_calendar(ask, call):
    call("create_event", title="Wedding", when="1 December")
    assert ask(when="the wedding").headline == "Event in 43 days"
