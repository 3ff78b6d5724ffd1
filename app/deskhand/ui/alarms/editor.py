"""The dialog that sets or changes an alarm, a reminder or a timer, from a time in words."""

from functools import partial

from deskhand.ui.alarms.form_values import ParsedTime, Typed, words_for
from deskhand.ui.kit.controls import Button, Choice, LineEdit
from deskhand.ui.kit.dialogs import form
from deskhand.ui.kit.layout import STRETCH, column, row
from deskhand.ui.kit.text import Label, set_role
from deskhand.ui.listing.editor import Editor
from deskhand.ui.shell import Shell
from deskhand_tools import when
from deskhand_tools.alarms.alarm import Alarm, AlarmKind
from deskhand_tools.core.toolbox import Work
from deskhand_tools.text import phrasing

REPEATS: dict[str | None, str] = {
    None: "Never",
    "FREQ=DAILY": "Every day",
    "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR": "Every weekday",
    "FREQ=WEEKLY;BYDAY=SA,SU": "Every weekend",
    "FREQ=WEEKLY": "Every week",
    "FREQ=MONTHLY": "Every month",
    "FREQ=YEARLY": "Every year",
}
EXAMPLES = {
    AlarmKind.ALARM: "Such as “6:45”, “tomorrow 7am” or “every Monday at 7”",
    AlarmKind.REMINDER: "Such as “in 20 minutes” or “Friday 3pm”, or none for a task",
    AlarmKind.TIMER: "Such as “4 minutes” or “an hour and a half”",
}
USUAL_MINUTES = (1, 5, 10, 25, 60)


class AlarmEditor(Editor):
    def __init__(self, shell: Shell, kind: AlarmKind, alarm: Alarm | None = None) -> None:
        super().__init__(shell, f"{'Edit' if alarm else 'New'} {kind}", f"set_{kind}", 520)
        self._kind, self._alarm = kind, alarm
        self._first = words_for(alarm, shell.phrasing) if alarm else ""
        self._chosen = alarm.repeat if alarm else None
        timer = kind is AlarmKind.TIMER
        self.words = LineEdit("Length" if timer else "When", self._first)
        self.reading = Label(wrap=True)
        self._label = LineEdit("Label", alarm.label if alarm else "", "Optional")
        is_reminder = kind is AlarmKind.REMINDER
        if is_reminder:
            self._label.setPlaceholderText("What to remind you of")
        self._repeat = Choice("Repeat", {})
        usual = (Button(f"{n} min", partial(self._use, n), "chip") for n in USUAL_MINUTES)
        middle = ("", row(*usual, STRETCH, spacing=4)) if timer else ("Repeat", self._repeat)
        first = self.words.accessibleName(), column(self.words, self.reading, 4, spacing=6)
        label = "Label", self._label
        self.body.addLayout(
            form(label, first, middle) if is_reminder else form(first, middle, label)
        )
        self.submit.set_label("Start" if timer and not alarm else "Save")
        self.words.textChanged.connect(self._read)
        self._label.textChanged.connect(self._read)
        self._repeat.chosen.connect(self._choose_repeat)
        shell.minute_passed.connect(self._read)
        start = self._label if is_reminder and not alarm else self.words
        start.setFocus()
        start.selectAll()
        self._show_hint(EXAMPLES[kind])
        self._read()

    def work(self) -> Work:
        return self._typed().save

    def _typed(self) -> Typed:
        words, label = self.words.text().strip(), self._label.text()
        return Typed(self._kind, self._alarm, self._first, words, self._chosen, label)

    def _read(self) -> None:
        typed = self._typed()
        self.submit.setEnabled(bool(typed.words) or typed.is_task)
        self.error.hide()
        if typed.words:
            self.shell.read(typed.read, self._show_reading, self._show_hint)
        else:
            self._show_hint("")

    def _show_hint(self, text: str) -> None:
        self._show_reading(ParsedTime(text, self._chosen), "muted")

    def _show_reading(self, reading: ParsedTime, role: str = "accent") -> None:
        if not self.words.text().strip():
            reading, role = ParsedTime(EXAMPLES[self._kind], self._chosen), "muted"
        self.reading.setText(reading.text)
        set_role(self.reading, role)
        self.words.setAccessibleDescription(reading.text)
        options = dict(REPEATS)
        for rule in filter(None, (self._alarm.repeat if self._alarm else None, reading.repeat)):
            words = when.describe_repeat(rule, self.shell.now().tzinfo)
            options.setdefault(rule, words[0].upper() + words[1:])
        self._repeat.set_options(options, reading.repeat)
        if self.isVisible():
            self.fit()

    def _choose_repeat(self, repeat: str | None) -> None:
        self._chosen = repeat
        self._read()

    def _use(self, minutes: int) -> None:
        self.words.setText(phrasing.count(minutes, "minute"))
