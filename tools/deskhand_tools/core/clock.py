"""The time, in the user's current zone."""

import time
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import tzlocal

from deskhand_tools.errors import ToolError

ZONE_CHECK_SECONDS = 5


class Clock:
    """Follows the system's zone while running, as a laptop crosses borders.

    Args:
        frozen: A local time to report instead of the real one.
        zone: A zone to use instead of the system's.
    """

    def __init__(self, frozen: datetime | None = None, zone: ZoneInfo | None = None) -> None:
        self.frozen = frozen
        self.fixed_zone = zone
        self._zone: ZoneInfo | None = None
        self._checked = 0.0

    def zone(self) -> ZoneInfo:
        if self.fixed_zone:
            return self.fixed_zone
        if self._zone is None or time.monotonic() - self._checked > ZONE_CHECK_SECONDS:
            self._zone, self._checked = _system_zone(), time.monotonic()
        return self._zone

    def now(self) -> datetime:
        zone = self.zone()
        if self.frozen is None:
            return datetime.now(UTC).astimezone(zone)
        if self.frozen.tzinfo:
            return self.frozen.astimezone(zone)
        return self.frozen.replace(tzinfo=zone)


def _system_zone() -> ZoneInfo:
    try:
        return tzlocal.reload_localzone()
    except (LookupError, ValueError) as error:
        raise ToolError(
            "The system's time zone cannot be read. Set TZ to a name such as Europe/Berlin."
        ) from error
