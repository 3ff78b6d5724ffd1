"""The editor's field for how an event repeats: a usual rule, or the user's own words."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from deskhand.ui.calendar.editor.time_fields import FieldError
from deskhand.ui.calendar.periods import day_of
from deskhand.ui.kit.controls import Choice, LineEdit
from deskhand.ui.kit.layout import row
from deskhand.ui.shell import Shell
from deskhand_tools import when
from deskhand_tools.calendar import cards
from deskhand_tools.calendar.queries.agenda import Details
from deskhand_tools.calendar.recurrence import month_ends

NEVER, KEPT, CUSTOM = "never", "kept", "custom"
WEEKDAYS = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"
USUAL = {
    "FREQ=DAILY": "Every day",
    WEEKDAYS: "Every weekday",
    "FREQ=WEEKLY": "Every week",
    "FREQ=WEEKLY;INTERVAL=2": "Every other week",
    "FREQ=MONTHLY": "Every month",
    "FREQ=YEARLY": "Every year",
}
EXAMPLE = "last Friday of the month until June"


class RepeatField(QWidget):
    changed = Signal()

    def __init__(self, shell: Shell, rrule: str, details: Details | None) -> None:
        super().__init__()
        self._shell, self._rrule = shell, rrule
        repeats = details and details.occurrence.repeats
        is_usual = rrule in USUAL and not (details and (details.more_rules or details.except_rules))
        self._initial = rrule if is_usual else KEPT if repeats else NEVER
        options = {NEVER: "Never", **USUAL, CUSTOM: "Custom…"}
        if details and self._initial == KEPT:
            words = cards.repeat_words(details, shell.now().tzinfo) or "on set dates"
            options = {KEPT: words[0].upper() + words[1:]} | options
        self.choice = Choice("Repeat", options, self._initial)
        policy = QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        self.choice.setSizeAdjustPolicy(policy)
        self.phrase = LineEdit("Repeat in your own words", placeholder=EXAMPLE)
        self.setLayout(row((self.choice, 1), (self.phrase, 2)))
        self.phrase.hide()
        self.choice.chosen.connect(self._choose)
        self.phrase.textChanged.connect(self.changed)

    def set_rule(self, rrule: str) -> None:
        own = {rrule: self._describe(rrule)} if rrule else {}
        self.choice.set_options({NEVER: "Never", **own, **USUAL, CUSTOM: "Custom…"}, rrule or NEVER)
        self._choose(self.choice.value())

    def is_touched(self) -> bool:
        return bool(self.choice.value() != self._initial)

    def rule(self, start: date) -> tuple[str, date]:
        """The RRULE, and the first day from `start` that it falls on."""
        value, day = self.choice.value(), day_of(start)
        if not self.is_touched():
            return self._rrule, day
        if value == CUSTOM:
            return self._read(start)
        if value == WEEKDAYS and day.weekday() > 4:
            day += timedelta(days=7 - day.weekday())
        return "" if value == NEVER else value, day

    def hint(self, start: date) -> str:
        """How the rule is read, where the choice does not say it all."""
        try:
            rrule, first = self.rule(start)
        except FieldError:
            return ""
        if self.is_touched() and month_ends.clamped(rrule, first) != rrule:
            return month_ends.NOTE
        if self.choice.value() != CUSTOM and first == day_of(start):
            return ""
        return f"{self._describe(rrule)}, from {self._shell.phrasing.day(first)}"

    def _read(self, start: date) -> tuple[str, date]:
        now, text = self._shell.now(), self.phrase.text().strip()
        zone = (start.tzinfo if isinstance(start, datetime) else None) or now.tzinfo
        setting = self._shell.settings.preferences.time_setting(now)
        setting = replace(setting, now=datetime.combine(day_of(start), time(), zone))
        try:
            found = when.read(text, setting) if text else when.When()
        except when.PhraseError as error:
            raise FieldError(self.phrase, str(error)) from None
        if not (found.repeat and found.start):
            raise FieldError(self.phrase, f"Say how it repeats, such as “{EXAMPLE}”.")
        within_day = found.repeat.startswith(("FREQ=HOURLY", "FREQ=MINUTELY"))
        if found.has_time and not within_day:
            raise FieldError(self.phrase, "Leave the time out here, and set it under Starts.")
        return found.repeat, day_of(found.start)

    def _describe(self, rrule: str) -> str:
        words = when.describe_repeat(rrule, self._shell.now().tzinfo)
        return words[:1].upper() + words[1:]

    def _choose(self, value: str) -> None:
        self.phrase.setVisible(value == CUSTOM)
        if value == CUSTOM:
            self.phrase.setFocus()
        self.changed.emit()
