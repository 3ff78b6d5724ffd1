import json
from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from deskhand_tools.alarms import exporting, store
from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import NotFoundError, QuestionError
from deskhand_tools.transfer.importing import import_files
from tests.support.homes import fresh_services


def test_each_time_of_day_is_an_alarm_of_its_own(call, ringing, toolbox):
    call("set_reminder", text="Insulin", when="daily at 7:30am and 6pm")
    assert [one[1:] for one in ringing()] == [
        ("10-19T18:00", "FREQ=DAILY"),
        ("10-20T07:30", "FREQ=DAILY"),
    ]
    toolbox.undo(Origin("window"))
    assert ringing() == []


@pytest.mark.parametrize(
    ("when", "at"),
    [
        ("2 days before the recital at 5pm", "11-03T17:00"),
        ("the night before the recital", "11-04T20:00"),
        ("on the day of the recital at 7:15am", "11-05T07:15"),
    ],
)
@pytest.mark.parametrize("text", ["Polish shoes", "Recital"])
def test_a_time_on_a_day_counted_from_an_event(call, ringing, when, at, text):
    call("create_event", title="Recital", when="Nov 5 at 3pm")
    call("set_reminder", text=text, when=when)
    assert ringing() == [(text, at)]


def test_the_choice_between_events_keeps_the_time_of_day(call, ringing):
    call("create_event", title="Piano recital", when="Nov 5 at 3pm")
    call("create_event", title="Flute recital", when="Nov 9 at 3pm")
    with pytest.raises(QuestionError) as caught:
        call("set_reminder", text="Shoes", when="the day before the recital at 7am")
    call("set_reminder", text="Shoes", when=list(caught.value.choices)[1][1])
    assert ringing() == [("Shoes", "11-08T07:00")]


def test_an_alarm_before_an_event_keeps_its_distance_in_another_zone(call, workspace):
    call("create_event", title="Recital", when="Nov 5 at 3pm")
    call("set_alarm", when="20 minutes before the recital")
    call("change_alarm", alarm="a1", when="5 minutes earlier")
    with workspace.reading() as ctx:
        abroad = replace(ctx, now=ctx.now.astimezone(ZoneInfo("Asia/Tokyo")))
        assert f"{store.get(abroad, 1).next:%d %H:%M}" == "05 22:35"


def test_a_monthly_reminder_moved_to_the_31st_misses_no_month(call, ringing, clock):
    call("set_reminder", text="Rent", when="monthly on the 5th at 9am")
    call("change_alarm", alarm="rent", when="October 31")
    clock.frozen += timedelta(days=20)
    assert ringing()[0][1] == "11-30T09:00"


@pytest.mark.parametrize("words", ["🌵", "the 🌵 reminder", "?"])
def test_a_label_without_letters_names_only_its_own(call, ringing, words):
    call("set_reminder", text="🐟", when="8pm")
    with pytest.raises(NotFoundError):
        call("cancel_alarm", alarm=words)
    call("cancel_alarm", alarm="🐟")
    assert ringing() == []


def test_export_keeps_what_is_off_skipped_or_in_a_zone(call, workspace, clock, tmp_path):
    call("set_alarm", when="10am", label="Past")
    call("set_alarm", when="weekdays at 6am", label="Off")
    call("set_timer", length="25 minutes", label="Paused")
    call("set_alarm", when="daily at 8am Tokyo time", label="Far")
    call("cancel_alarm", alarm="far", when="Oct 30")
    for label in ("off", "paused"):
        call("change_alarm", alarm=label, action="off")
    clock.frozen += timedelta(days=1)
    path = tmp_path / "alarms.json"
    with workspace.reading() as ctx:
        path.write_text(exporting.export_json(ctx), "utf-8")
    written = {one["label"]: one for one in json.loads(path.read_text("utf-8"))}
    assert [label for label, one in written.items() if one.get("enabled", True)] == ["Far"]
    assert (written["Far"]["zone"], len(written["Far"]["skipped"])) == ("Asia/Tokyo", 1)
    assert written["Paused"]["seconds"] == 1500
    with fresh_services() as other:
        other.clock.frozen = clock.frozen
        for added in (4, 0):
            assert import_files(other.toolbox, [path], Origin("window"))[1][path].added == added
        with other.workspace.reading() as ctx:
            assert exporting.export_json(ctx) == path.read_text("utf-8")
