from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from deskhand_tools.when import ParseContext


@pytest.fixture(scope="session")
def setting():
    """Tuesday 16 May 2028, 14:20 in Lisbon."""
    return ParseContext(datetime(2028, 5, 16, 14, 20, tzinfo=ZoneInfo("Europe/Lisbon")))


@pytest.fixture(scope="session")
def brief():
    """Writes a start and an end shortly, without this year."""

    def point(value):
        text = f"{value:%Y-%m-%d %H:%M}" if isinstance(value, datetime) else str(value)
        return text.removeprefix("2028-")

    return lambda *points: " / ".join(point(value) for value in points if value)
