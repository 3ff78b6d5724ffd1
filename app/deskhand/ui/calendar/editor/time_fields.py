"""The editor's fields for when an event is: its days, times and zone."""

import re
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from PySide6.QtCore import QDate, QLocale, QObject, Qt, Signal
from PySide6.QtGui import QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QCheckBox, QComboBox, QDateEdit, QWidget

from deskhand.ui.calendar import periods
from deskhand.ui.calendar.editor.draft import zone_name, zone_names
from deskhand.ui.calendar.grids.gestures import SNAP, Times
from deskhand.ui.calendar.periods import DAY, DAY_MINUTES, MINUTE, day_of, last_day, wall
from deskhand.ui.kit import theme
from deskhand.ui.kit.controls import Choice
from deskhand.ui.shell import Shell
from deskhand_tools.text.phrasing import Phrasing

CLOCK = re.compile(r"(\d\d?)(?:[:.h]?([0-5]\d))?\s*(?:([ap])\.?(?:m\.?)?)?", re.I | re.A)
FLOATING = ""


class FieldError(Exception):
    """What is wrong with one field, to be shown under it."""

    def __init__(self, field: QWidget, message: str) -> None:
        super().__init__(message)
        self.field = field


def read_clock(text: str, afternoon: bool = False) -> time | None:
    """Read "9", "930", "21:30" or "9.30 pm". `afternoon` settles a bare hour up to 12."""
    found = CLOCK.fullmatch(text.strip())
    if not found:
        return None
    hour, minute, half = int(found[1]), int(found[2] or 0), (found[3] or "").lower()
    if hour > 23 or (half and not 1 <= hour <= 12):
        return None
    if half or (afternoon and 1 <= hour <= 12 and not found[1].startswith("0")):
        hour = hour % 12 + (0 if half == "a" else 12)
    return time(hour, minute)


class DayField(QDateEdit):
    def __init__(self, name: str, day: date, week_start: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setLocale(QLocale(QLocale.Language.English))
        self.setDisplayFormat("d MMM yyyy")
        self.setDateRange(QDate(1000, 1, 1), QDate(8999, 12, 31))
        self.setCalendarPopup(True)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("30 May 2000") + 52)
        self.set_day(day)
        popup = self.calendarWidget()
        popup.setFirstDayOfWeek(Qt.DayOfWeek(week_start + 1))
        popup.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        plain = QTextCharFormat()  # Qt paints weekends red.
        plain.setForeground(theme.colour("text"))
        for weekday in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
            popup.setWeekdayTextFormat(weekday, plain)

    def day(self) -> date:
        return date(self.date().year(), self.date().month(), self.date().day())

    def set_day(self, day: date) -> None:
        self.setDate(QDate(day.year, day.month, day.day))


class ClockField(Choice):
    """A time to type, or to pick by the quarter hour."""

    def __init__(self, name: str, phrasing: Phrasing, clock: time) -> None:
        steps = (wall(date.min, minute) for minute in range(0, DAY_MINUTES, SNAP))
        super().__init__(name, {step.time(): phrasing.clock(step) for step in steps})
        self._phrasing = phrasing
        self.setEditable(True)
        if line := self.lineEdit():  # To a screen reader, this is what has the focus.
            line.setAccessibleName(name)
        self.setCompleter(None)  # type: ignore[arg-type]
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("12:00 pm") + 52)
        self.set_clock(clock)

    def clock(self) -> time | None:
        return read_clock(self.currentText(), self._afternoon)

    def set_clock(self, clock: time) -> None:
        self._afternoon = self._phrasing.twelve_hour and clock.hour >= 12
        self.setCurrentIndex(periods.minute_of(clock) // SNAP)
        self.setEditText(self._phrasing.clock(datetime.combine(date.min, clock)))


class TimeFields(QObject):
    """An event's start and end, in the chosen zone, or naive if the event floats."""

    changed = Signal()

    def __init__(self, shell: Shell, times: Times, zone: ZoneInfo | None) -> None:
        super().__init__()
        preferences, self._shell = shell.settings.preferences, shell
        local = shell.now().tzinfo
        assert isinstance(local, ZoneInfo)
        start, end = times
        self.all_day = QCheckBox("All day")
        self.all_day.setAccessibleName("All day")
        if isinstance(start, datetime) and isinstance(end, datetime):
            start, end = (
                one.astimezone(zone) if zone else one.replace(tzinfo=None) for one in (start, end)
            )
            self.original = Times(start, end)
        else:
            self.original, zone = times, local
            self.all_day.setChecked(True)
            first = datetime.combine(start, preferences.work_start)
            length = MINUTE * preferences.event_minutes
            start, end = first, datetime.combine(last_day(*times), (first + length).time())
        self.start_day = DayField("Start date", start.date(), preferences.week_start)
        self.end_day = DayField("End date", end.date(), preferences.week_start)
        self.start_clock = ClockField("Start time", shell.phrasing, start.time())
        self.end_clock = ClockField("End time", shell.phrasing, end.time())
        self._zones = {one.key: one for one in (local, zone) if one}
        self.zone = self._zone_choice(zone)
        self._initial = self._state()
        self._length = end.replace(tzinfo=None) - start.replace(tzinfo=None)
        self._connect()

    def show_kind(self) -> None:
        for field in (self.start_clock, self.end_clock, self.zone):
            field.setVisible(not self.all_day.isChecked())

    def times(self) -> Times:
        """The start and end. One that was not touched keeps what no field shows, like seconds."""
        if self.all_day.isChecked():
            if self.end_day.day() < self.start_day.day():
                raise FieldError(self.end_day, "The last day is before the first.")
            return Times(self.start_day.day(), self.end_day.day() + DAY)
        start = self._moment(0, self.start_day, self.start_clock)
        end = self._moment(1, self.end_day, self.end_clock)
        if periods.elapsed(start, end) < timedelta():
            raise FieldError(self.end_clock, "It ends before it starts.")
        return Times(start, end)

    def set_times(self, times: Times) -> None:
        start, end = times
        self.all_day.setChecked(not isinstance(start, datetime))
        if isinstance(start, datetime) and isinstance(end, datetime):
            zone = self.tzinfo() or self._shell.now().tzinfo
            start, end = start.astimezone(zone), end.astimezone(zone)
            self.start_day.set_day(start.date())
            self.start_clock.set_clock(start.time())
            self.end_day.set_day(end.date())
            self.end_clock.set_clock(end.time())
        else:
            self.start_day.set_day(start)
            self.end_day.set_day(last_day(start, end))
        self._measure()

    def is_touched(self) -> bool:
        return self._state() != self._initial

    def tzinfo(self) -> ZoneInfo | None:
        key = self.zone.value()
        return self._zones.get(key) or ZoneInfo(key) if key else None

    def hint(self) -> str:
        """The same times on the user's own clock, if that is another."""
        try:
            start, end = self.times()
        except FieldError:
            return ""
        phrasing = self._shell.phrasing
        if isinstance(start, datetime) and start.utcoffset() != phrasing.local(start).utcoffset():
            return f"Your time: {phrasing.span(start, end)}"
        return ""

    def _zone_choice(self, zone: ZoneInfo | None) -> Choice:
        own = {key: zone_name(key) for key in self._zones}
        choice = Choice("Time zone", {})
        choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        names = own | {FLOATING: "Wherever you are"} | zone_names()
        choice.set_options(names, zone.key if zone else FLOATING)
        return choice

    def _connect(self) -> None:
        self.all_day.toggled.connect(self._change_kind)
        self.zone.chosen.connect(self.changed)
        self.start_day.dateChanged.connect(self._follow)
        self.start_clock.currentTextChanged.connect(self._follow)
        self.end_day.dateChanged.connect(self._measure)
        self.end_clock.currentTextChanged.connect(self._measure)

    def _change_kind(self) -> None:
        self.show_kind()
        self.changed.emit()

    def _walls(self) -> tuple[datetime, datetime] | None:
        start, end = self.start_clock.clock(), self.end_clock.clock()
        if start is None or end is None:
            return None
        days = self.start_day.day(), self.end_day.day()
        return datetime.combine(days[0], start), datetime.combine(days[1], end)

    def _follow(self) -> None:
        """Move the end with the start."""
        if walls := self._walls():
            length = self._length
            self.end_day.set_day(day_of(walls[0] + length))
            self.end_clock.set_clock((walls[0] + length).time())
            self._length = length
        self.changed.emit()

    def _measure(self) -> None:
        if (walls := self._walls()) and walls[1] >= walls[0]:
            self._length = walls[1] - walls[0]
        self.changed.emit()

    def _state(self) -> tuple[object, ...]:
        days = self.start_day.day(), self.end_day.day()
        if self.all_day.isChecked():
            return days
        clocks = self.start_clock.clock(), self.end_clock.clock()
        return tuple((*edge, self.zone.value()) for edge in zip(days, clocks, strict=True))

    def _moment(self, edge: int, day: DayField, field: ClockField) -> datetime:
        original = self.original[edge]
        if isinstance(original, datetime) and self._state()[edge] == self._initial[edge]:
            return original
        clock, phrasing = field.clock(), self._shell.phrasing
        if clock is None:
            example = phrasing.clock(wall(date.min, 14 * 60 + 30))
            raise FieldError(field, f"That is not a time. Write it like {example}.")
        moment = datetime.combine(day.day(), clock, self.tzinfo())
        if moment.tzinfo and periods.later(moment, timedelta()).time() != clock:
            raise FieldError(field, f"The clocks skip {phrasing.clock(moment)} on that day.")
        return moment
