from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from deskhand_tools.calendar.ical import component, vtimezone
from deskhand_tools.calendar.ical.date_times import Zones
from deskhand_tools.calendar.recurrence.zones import zone_of


def test_summer_time_starts_on_the_old_clock_by_a_yearly_rule():
    latest = vtimezone.definition("x", ZoneInfo("America/Chicago")).named("DAYLIGHT")[-1]
    assert latest.text("DTSTART") == "20070311T020000"
    assert latest.text("RRULE") == "FREQ=YEARLY;BYMONTH=3;BYDAY=2SU"


@pytest.mark.parametrize(
    "key",
    ["Europe/Dublin", "Asia/Jerusalem", "Africa/Casablanca", "Australia/Lord_Howe", "Asia/Tokyo"],
)
def test_a_definition_gives_the_offsets_of_the_database(key):
    zone = ZoneInfo(key)
    written = zone_of(Zones(component.wrap([vtimezone.definition("x", zone)])).key("x"))
    for step in range(0, 50 * 8766, 37):
        moment = datetime(1990, 1, 1, tzinfo=UTC) + timedelta(hours=step)
        assert moment.astimezone(written).utcoffset() == moment.astimezone(zone).utcoffset()
