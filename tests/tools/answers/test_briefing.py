"""The briefing and help. It is Monday 19 October 2026, 09:00."""

from datetime import timedelta
from itertools import groupby

from deskhand_tools.core.activity import Origin
from deskhand_tools.transfer.importing import import_files


def test_an_empty_day_is_clear(call):
    assert call("brief_day").card.text() == "Today, Mon 19 Oct, is clear"


def test_every_feature_adds_its_part(call, toolbox, tmp_path):
    call("create_event", title="Review", when="today 10am to noon")
    call("create_event", title="Call", when="today 11am")
    call("create_event", title="Choir", when="tomorrow 7pm")
    call("add_task", title="Pay the rent", when="today")
    files = {"ada.vcf": "BEGIN:VCARD\nVERSION:3.0\nFN:Ada\nBDAY:1990-10-19\nEND:VCARD\n"}
    for number in range(7):
        files[f"{number}.eml"] = f"From: bo@example.org\nSubject: Note {number}\nStatus: O\n\nHi\n"
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    import_files(toolbox, [tmp_path / name for name in files], Origin("window"))

    card = call("brief_day").card
    assert card.headline == (
        "Today, Mon 19 Oct, has 2 events with a clash, 1 task due, 7 unread emails and 1 birthday"
    )
    sections = {name: len(list(rows)) for name, rows in groupby(card.items, lambda it: it.section)}
    assert sections == {"Events, 2 hours booked": 2, "Tasks": 1, "Unread mail": 5, "Birthdays": 1}
    assert card.notes == ("Unread mail: and 2 more.",)
    assert all(item.untrusted for item in card.items if item.section == "Unread mail")


def test_a_row_of_another_day_names_its_day(call, clock):
    call("add_task", title="Pay the rent", when="today 4pm")
    clock.frozen += timedelta(days=1)
    (row,) = call("brief_day").card.items
    assert (row.time, row.warning) == ("Mon 19 Oct\n16:00", "Overdue")


def test_a_period_gives_its_first_day_and_says_so(call):
    card = call("brief_day", when="next week").card
    assert card.text() == "Mon 26 Oct is clear\nA briefing covers one day."


def test_help_comes_from_the_tools_that_are_offered(call):
    text = call("show_help").card.text()
    assert "Start a countdown timer." in text
    assert "Wikipedia" not in text
    assert "the user" not in text


def test_the_days_reminders_are_in_it_and_its_alarms_are_not(call):
    call("set_reminder", text="Water the ferns", when="every day at 5pm")
    call("set_reminder", text="Post the parcel", when="tomorrow 10am")
    call("set_alarm", when="today 6pm")
    assert [it.title for it in call("brief_day").card.items] == ["Water the ferns"]
    tomorrow = call("brief_day", when="tomorrow").card
    assert [it.title for it in tomorrow.items] == ["Post the parcel", "Water the ferns"]
    assert tomorrow.headline.endswith("has 2 reminders")
