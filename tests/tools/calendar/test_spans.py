"""Events and look-ups that reach over several days."""

import pytest


@pytest.mark.parametrize(
    ("when", "wanted"),
    {
        "Thursday night until Saturday 11am": ["10-22 20:00-11:00"],
        "tonight until 1am": ["10-19 18:00-01:00"],
        "Nov 3-4, 10am-3pm": ["11-03 10:00-15:00", "11-04 10:00-15:00"],
        "Nov 3-4 8pm to midnight": ["11-03 20:00-00:00", "11-04 20:00-00:00"],
        "Nov 3-4 at 10 for 2 hours": ["11-03 10:00-12:00", "11-04 10:00-12:00"],
    }.items(),
)
def test_an_event_keeps_its_named_end(call, shown, when, wanted):
    call("create_event", title="Fair", when=when)
    assert shown() == [f"{times} Fair" for times in wanted]


@pytest.mark.parametrize(
    ("hours", "later"),
    [("at 2:15am", "03:15"), ("2:15-2:45am", "02:45"), ("2:15-4am", "04:00")],
)
def test_a_series_that_starts_in_a_skipped_hour_keeps_its_times(call, shown, hours, later):
    call("create_event", title="Bake", when=f"daily {hours} starting March 28, 2 times")
    first, second = shown()
    assert (first[:11], second) == ("03-28 03:15", f"03-29 02:15-{later} Bake")


def test_a_length_in_days_finds_whole_free_days(call):
    call("create_event", title="Vet", when="Nov 3 at 7pm")
    call("create_event", title="Gala", when="Nov 9 at 10am")
    card = call("find_free_time", when="Nov 2-10", length="4 days").card
    assert [item.title for item in card.items] == ["Wed 4 Nov to Sun 8 Nov"]
    assert not call("find_free_time", when="Nov 2-10", length="6 days").card.items
    assert call("find_free_time", when="Nov 4", length="2 days").card.items


def test_a_look_up_by_a_deadline_starts_now(call):
    call("create_event", title="Vet", when="today at 11")
    call("create_event", title="Gala", when="today at 8pm")
    assert [item.title for item in call("list_events", when="by 5pm").card.items] == ["Vet"]
