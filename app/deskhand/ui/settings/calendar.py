"""Working hours, the week, and what a new event starts out as."""

from datetime import date, datetime, time, timedelta

from PySide6.QtWidgets import QComboBox

from deskhand.ui.calendar.editor.draft import zone_name, zone_names
from deskhand.ui.kit.controls import Button, Switch
from deskhand.ui.kit.layout import column, row
from deskhand.ui.kit.panels import group, setting
from deskhand.ui.kit.text import Label, shorten
from deskhand.ui.settings.general import minutes
from deskhand.ui.settings.section import Section
from deskhand.ui.shell import Shell
from deskhand_tools.calendar import calendars
from deskhand_tools.calendar.calendars import Calendar
from deskhand_tools.text.phrasing import WEEKDAYS, length

HALF_HOURS = [time(hour, minute) for hour in range(24) for minute in (0, 30)]
FIRST_DAYS = {0: "Monday", 5: "Saturday", 6: "Sunday"}
ALERTS = [None, 0, 5, 10, 15, 30, 60, 1440]
ORDERS = {None: "As the system", True: "3 April", False: "March 4"}


class CalendarSection(Section):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        start = self.choice("Work starts", "work_start", HALF_HOURS, self._clock, 104)
        end = self.choice("Work ends", "work_end", HALF_HOURS, self._clock, 104)
        self._days = [Button(name, self._save_days) for name in WEEKDAYS]
        for button in self._days:
            button.setCheckable(True)
            button.setStyleSheet("padding: 4px 8px")
        first = self.choice("Week starts", "week_start", list(FIRST_DAYS), _day_name)
        usual = self.choice("Event length", "event_minutes", [15, 30, 45, 60, 90, 120], minutes)
        order = self.choice("Date order", "day_first", list(ORDERS), ORDERS.__getitem__)
        self._calendars = [""]
        home = self.choice("Default calendar", "default_calendar", self._calendars, _calendar_name)
        alert = self.choice("Default alert", "alert_minutes", ALERTS, _alert_name)
        self._zones = [""]
        zone = self.choice("Second time zone", "second_zone", self._zones, _zone_name)
        zone.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._weeks = Switch("Week numbers")
        self._weeks.clicked.connect(lambda shown: self.save("week_numbers", shown))
        shell.jobs.start("read", zone_names, self._offer_zones, shell.fail, self)
        hours = "Free time is looked for within these."
        groups = (
            group(
                "Work",
                setting("Working hours", hours, start, Label("to", "muted"), end),
                setting("Working days", "", row(*self._days, spacing=4)),
            ),
            group(
                "Dates and events",
                setting("The week starts on", "", first),
                setting("An event lasts", "Unless you say how long.", usual),
                setting("New events go to", "Automatic prefers a connected calendar.", home),
                setting("Default alert", "For new events with a time, and invitations.", alert),
                setting("Read 3/4 as", "", order),
            ),
            group(
                "Calendar view",
                setting("Second time zone", "Its hours show beside your own.", zone),
                setting("Week numbers", "", self._weeks),
            ),
        )
        self.setLayout(column(*groups, spacing=24))

    def refresh(self) -> None:
        super().refresh()
        for number, button in enumerate(self._days):
            button.setChecked(number in self.value("work_days"))
        self._weeks.setChecked(self.value("week_numbers"))
        self.shell.read(calendars.every, self._offer_calendars)

    def _offer_calendars(self, found: list[Calendar]) -> None:
        self._calendars[1:] = [one.name for one in found if not one.read_only]
        super().refresh()

    def _offer_zones(self, names: dict[str, str]) -> None:
        self._zones[1:] = names
        super().refresh()

    def _save_days(self) -> None:
        self.save("work_days", tuple(n for n, day in enumerate(self._days) if day.isChecked()))

    def _clock(self, value: time) -> str:
        return self.shell.phrasing.clock(datetime.combine(date.min, value))


def _alert_name(lead: int | None) -> str:
    if lead is None:
        return "None"
    return f"{length(timedelta(minutes=lead))} before" if lead else "At the start"


def _zone_name(key: str) -> str:
    return zone_name(key) or "None"


def _calendar_name(name: str) -> str:
    return shorten(name, 24) or "Automatic"


def _day_name(number: int) -> str:
    return FIRST_DAYS.get(number, WEEKDAYS[number])
