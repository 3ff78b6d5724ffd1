"""The user's choices that change what tools do or how they write times."""

import os
from dataclasses import dataclass
from datetime import datetime, time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from deskhand_tools.when import ParseContext


@dataclass(frozen=True)
class Preferences:
    """The choices that all features share. A feature adds its own in a subclass.

    Weekdays count from Monday as 0. `day_first=None` follows the locale.
    """

    work_start: time = time(9)
    work_end: time = time(17)
    work_days: tuple[int, ...] = (0, 1, 2, 3, 4)
    week_start: int = 0
    twelve_hour: bool = False
    day_first: bool | None = None
    event_minutes: int = 60
    snooze_minutes: int = 9
    default_calendar: str = ""

    def __post_init__(self) -> None:
        if self.work_start >= self.work_end:
            raise ValueError("working hours must end after they start")
        if not {self.week_start, *self.work_days} <= set(range(7)):
            raise ValueError("weekdays run from 0 (Monday) to 6 (Sunday)")
        if not (0 < self.event_minutes <= 1440 and 0 < self.snooze_minutes <= 1440):
            raise ValueError("lengths run from 1 to 1440 minutes")

    def time_setting(self, now: datetime) -> "ParseContext":
        from deskhand_tools import when

        day_first = when.day_first(os.environ) if self.day_first is None else self.day_first
        return when.ParseContext(now, day_first, self.week_start)
