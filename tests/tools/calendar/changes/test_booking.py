"""Events whose time or details code works out: a free slot, a pasted booking, a default alert."""

import json
from dataclasses import replace
from datetime import timedelta
from email.message import EmailMessage

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from deskhand_tools.calendar import bookings
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.mail.files.importing import import_eml

TABLE = """Your table at Osteria Nina is confirmed
Booked on 18 October 2026
Date: Friday 23 October 2026
Time: 7:30 pm - 9:30 pm
Address: 12 Mill Lane, Leeds
Cancel free of charge until 22 October."""


@pytest.mark.parametrize(
    ("arguments", "span"),
    [
        ({"when": "2 hours Friday afternoon"}, "Fri 23 Oct, 14:00 to 16:00"),
        ({"when": "Friday", "length": "an hour"}, "Fri 23 Oct, 09:00 to 10:00"),
        ({"when": "30 minutes next week"}, "Mon 26 Oct, 09:00 to 09:30"),
        ({"when": "90 minutes between 1 and 5 on Friday"}, "Fri 23 Oct, 14:00 to 15:30"),
        ({"when": "45 minutes Friday between 1pm and 5pm"}, "Fri 23 Oct, 14:00 to 14:45"),
        ({"when": "Friday 1pm", "length": "20 minutes"}, "Fri 23 Oct, 13:00 to 13:20"),
        ({"when": "Friday 1pm for 2 hours"}, "Fri 23 Oct, 13:00 to 15:00"),
    ],
)
def test_a_length_in_a_period_takes_the_first_free_time(call, arguments, span):
    call("create_event", title="Lunch", when="Friday 12:30 to 13:50")
    assert span in call("create_event", title="Report", **arguments).card.text()


def test_a_full_period_asks_for_another(call):
    call("create_event", title="Course", when="Friday 1pm to 4pm")
    with pytest.raises(QuestionError, match="no free 2 hours"):
        call("create_event", title="Report", when="2 hours Friday afternoon")


def test_the_default_alert_is_for_new_timed_events_with_none(services, workspace, call):
    chosen = replace(services.settings.load().preferences, alert_minutes=15)
    services.settings.update(preferences=chosen)
    call("create_event", title="A", when="Friday 9am")
    call("create_event", title="B", when="Friday")
    call("create_event", title="C", when="Friday 11am", remind="none")
    with workspace.reading() as ctx:
        leads = [agenda.details(ctx, f"e{number}").reminders for number in (1, 2, 3)]
    assert leads == [(timedelta(minutes=15),), (), ()]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (TABLE, "Table at Osteria Nina, Fri 23 Oct, 19:30 to 21:30, Osteria Nina, 12 Mill Lane"),
        (
            "Booking confirmation #88213\nHotel: Seaview Inn\n"
            "Check-in: Fri 6 Nov 2026, 15:00\nCheck-out: Sun 8 Nov 2026, 11:00",
            "Seaview Inn, Fri 6 Nov, 15:00 to Sun 8 Nov, 11:00, Seaview Inn",
        ),
        (
            "Hi Robin,\nYour eye test is on 3 November at 11:10 at Vision Plus.\nDuration: 40 min",
            "Eye test, Tue 3 Nov, 11:10 to 11:50, Vision Plus",
        ),
        (
            "Event:\nPottery class\nWhen:\nSat 7 Nov, 10:00\nEnds: 12:30\nVenue:\nClay Works",
            "Pottery class, Sat 7 Nov, 10:00 to 12:30, Clay Works",
        ),
        ("Organ recital. Date: 3 November 2026 20:00", "Organ recital, Tue 3 Nov, 20:00"),
    ],
)
def test_a_pasted_booking_makes_one_whole_event(call, text, line):
    (item,) = call("create_event", title="", when="", booking=text).card.items
    assert item.line().startswith(line)
    assert item.untrusted


def test_a_booking_completes_only_the_event_that_starts_with_it(call):
    same = call("create_event", title="Dinner", when="23 Oct 7:30pm", booking=TABLE)
    assert "19:30 to 21:30, Osteria Nina" in same.card.text()
    other = call("create_event", title="Taxi", when="23 Oct 6pm", booking=TABLE)
    assert other.card.items[0].detail == "Fri 23 Oct, 18:00 to 19:00"


def test_a_mails_reservation_markup_goes_before_its_text(workspace, call, tmp_path):
    flight = {
        "departureTime": "2026-11-02T08:15:00+00:00",
        "arrivalTime": "2026-11-02T11:30:00+01:00",
        "departureAirport": {"name": "Heathrow"},
        "arrivalAirport": {"name": "Oslo"},
    }
    script = json.dumps({"@type": "FlightReservation", "reservationFor": flight})
    mail = EmailMessage()
    mail["Subject"] = "Your receipt"
    mail.set_content(f'<script type="application/ld+json">{script}</script>Paid today', "html")
    (tmp_path / "a.eml").write_bytes(mail.as_bytes())
    with workspace.writing() as ctx:
        import_eml(ctx, tmp_path / "a.eml", lambda *_: None)
    card = call("create_event", title="", when="", booking="m1").card
    assert "Flight to Oslo, Mon 2 Nov, 09:15 to 11:30, Heathrow" in card.text()


@pytest.mark.parametrize(("text", "why"), [("Thanks!", "No date"), ("x " * 11_000, "at most")])
def test_a_text_that_is_no_booking_is_refused(call, text, why):
    with pytest.raises(ToolError, match=why):
        call("create_event", title="", when="", booking=text)


PIECES = (
    "Date: ",
    "Ends: ",
    "Duration: ",
    "\n",
    "3 Nov ",
    "9pm ",
    "2 hours ",
    "at Zoo ",
    "tonight ",
)


@settings(suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_whatever_is_read_is_a_valid_event(workspace, text):
    with workspace.reading() as ctx:
        try:
            fields = bookings.read(ctx, text).fields(ctx)
        except ToolError:
            return
    fields.check()
    assert fields.length > timedelta()
