"""The editor's field for an event's reminders, each a chip that removes it."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from deskhand.ui.calendar.periods import DAY
from deskhand.ui.kit.controls import Button, Choice
from deskhand.ui.kit.layout import Flow
from deskhand_tools.text.phrasing import Phrasing, count, length

TIMED = [timedelta(minutes=n) for n in (0, 5, 10, 15, 20, 30, 45, 60, 120, 1440, 2880, 10080)]
ALL_DAY = [DAY * days - timedelta(hours=9) for days in (0, 1, 2, 7)]


class _Adder(Choice):
    """The menu that adds a reminder. Arrow keys open it, since each step would else add one."""

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("Add…") + 52, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def showPopup(self) -> None:  # noqa: N802
        self.view().setMinimumWidth(super().sizeHint().width() + 16)
        super().showPopup()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.showPopup()
        else:
            super().keyPressEvent(event)


class ReminderField(QWidget):
    """An event's reminders. `leads` are how long before the start each rings."""

    changed = Signal()

    def __init__(self, phrasing: Phrasing, leads: Iterable[timedelta], all_day: bool) -> None:
        super().__init__()
        self.leads = set(leads)
        self._phrasing, self._all_day = phrasing, all_day
        self._chips: list[Button] = []
        self.adder = _Adder("Add a reminder", {})
        self.adder.chosen.connect(self._toggle)
        self._flow = Flow(self.adder)
        self.setLayout(self._flow)
        self._fill()

    def set_all_day(self, all_day: bool) -> None:
        self._all_day = all_day
        self._fill()

    def set_leads(self, leads: Iterable[timedelta]) -> None:
        self.leads = set(leads)
        self._fill()
        self.changed.emit()

    def _toggle(self, lead: timedelta | None) -> None:
        if lead is not None:
            self.leads ^= {lead}
            self.adder.setFocus()
            self._fill()
            self.changed.emit()

    def _fill(self) -> None:
        for chip in self._chips:
            self._flow.removeWidget(chip)
            chip.hide()
            chip.deleteLater()
        self._chips = []
        for lead in sorted(self.leads):
            chip = Button(self._words(lead), partial(self._toggle, lead), "chip", "x")
            chip.setAccessibleName(f"Remove reminder: {self._words(lead)}")
            self._flow.addWidget(chip)
            chip.show()
            self._chips.append(chip)
        offered = (one for one in (ALL_DAY if self._all_day else TIMED) if one not in self.leads)
        self.adder.set_options({None: "Add…"} | {one: self._words(one) for one in offered})

    def _words(self, lead: timedelta) -> str:
        days, clock = divmod(-lead, DAY)
        if self._all_day and days <= 0:
            day = f"{count(-days, 'day')} before" if days else "On the day"
            moment = datetime.combine(date.min, datetime.min.time()) + clock
            return f"{day}, {self._phrasing.clock(moment)}"
        if not lead:
            return "At the start"
        return f"{length(lead)} {'before' if lead > timedelta() else 'after the start'}"
