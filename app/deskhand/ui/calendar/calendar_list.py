"""The side bar's list of calendars, and the dialog that adds or changes one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QLayout, QRadioButton, QWidget

from deskhand.ui.kit.controls import CheckBox, IconButton, LineEdit
from deskhand.ui.kit.dialogs import form
from deskhand.ui.kit.layout import STRETCH, clear, column, frame, row, scrolled
from deskhand.ui.kit.painting import Brush
from deskhand.ui.kit.text import Label, literal, tooltip
from deskhand.ui.listing.editor import Editor
from deskhand.ui.shell import Shell
from deskhand_tools.calendar import birthdays, calendars
from deskhand_tools.calendar.calendars import COLOURS, Calendar
from deskhand_tools.core.toolbox import Work

NAME_WIDTH = 112
COLOUR_NAMES = dict(
    zip(COLOURS, "Blue Green Orange Purple Pink Teal Gold Slate".split(), strict=False)
)


class CalendarList(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.shell = shell
        self._calendars: list[Calendar] | None = None
        self._boxes: dict[int, QCheckBox] = {}
        self._rows = column(spacing=0)
        add = IconButton("plus", "Add a calendar", self.edit)
        heading = row(6, Label("Calendars", "section"), STRETCH, add)
        self._birthdays = _check_box(birthdays.NAME, birthdays.COLOUR)
        self._birthdays.clicked.connect(self._toggle_birthdays)
        self._birthdays.hide()
        rows = column(self._rows, row(self._birthdays, margins=(6, 6, 0, 6)), STRETCH, spacing=0)
        self.setLayout(column(heading, (scrolled(rows), 1), spacing=0))

    def offer_birthdays(self, exist: bool) -> None:
        self._birthdays.setVisible(exist)
        self._birthdays.setChecked(self.shell.settings.preferences.show_birthdays)

    def show_calendars(self, listed: list[Calendar]) -> None:
        """Draw the list. Rows whose tick alone changed are kept, so that the focus stays put."""
        looks = [replace(one, shown=True) for one in listed]
        if looks != self._calendars:
            self._calendars, self._boxes = looks, {}
            clear(self._rows)
            for calendar in listed:
                line = frame(self._row(calendar))
                self._rows.addWidget(line)
                line.show()
            if not listed:
                hint = Label("Your first event makes one.", "caption", wrap=True)
                self._rows.addLayout(row(6, hint))
        for calendar in listed:
            self._boxes[calendar.id].setChecked(calendar.shown)

    def edit(self, calendar: Calendar | None = None) -> None:
        CalendarDialog(self.shell, calendar, self._calendars or ()).open()

    def _row(self, calendar: Calendar) -> QLayout:
        box = self._boxes[calendar.id] = _check_box(calendar.name, calendar.colour)
        box.setToolTip(tooltip(calendar.name + (" (read-only)" if calendar.read_only else "")))
        box.clicked.connect(partial(self._toggle, calendar.id))
        more = IconButton("dots-three", f"Edit {calendar.name}", partial(self.edit, calendar))
        return row((box, 1), more, spacing=0, margins=(6, 0, 0, 0))

    def _toggle_birthdays(self, shown: bool) -> None:
        preferences = replace(self.shell.settings.preferences, show_birthdays=shown)
        self.shell.update_settings(preferences=preferences)

    def _toggle(self, calendar_id: int, _: bool = False) -> None:
        def failed(message: str) -> None:
            self.shell.fail(message)
            if box := self._boxes.get(calendar_id):
                box.setChecked(not shown)

        shown = self._boxes[calendar_id].isChecked()
        work = partial(calendars.show, calendar_id=calendar_id, shown=shown)
        self.shell.perform("show_calendar", work, on_error=failed, quiet=True)


def _check_box(name: str, colour: str) -> QCheckBox:
    box = CheckBox()
    box.setText(
        literal(box.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, NAME_WIDTH))
    )
    box.setAccessibleName(f"Show {name}")
    box.setStyleSheet(
        f"::indicator:!focus {{ border-color: {colour} }}"
        f"::indicator:checked {{ background: {colour} }}"
    )
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return box


class CalendarDialog(Editor):
    """Adds a calendar, or renames, recolours or deletes the one given."""

    def __init__(
        self, shell: Shell, calendar: Calendar | None = None, others: Sequence[Calendar] = ()
    ) -> None:
        super().__init__(shell, "Edit calendar" if calendar else "New calendar", "calendar", 440)
        self._calendar = calendar
        used = [one.colour for one in others]
        colour = calendar.colour if calendar else min(COLOURS, key=used.count)
        self._name = LineEdit("Name", calendar.name if calendar else "")
        self._colours = list(dict.fromkeys((*COLOURS, colour)))
        self._group = QButtonGroup(self)
        swatches = [_Swatch(one, one == colour) for one in self._colours]
        for number, swatch in enumerate(swatches):
            self._group.addButton(swatch, number)
        self.body.addLayout(
            form(("Name", self._name), ("Colour", row(*swatches, STRETCH, spacing=0)))
        )
        if calendar and calendar.account_id:
            note = "It belongs to an account. The name and colour change on this computer only."
            self.body.addWidget(Label(note, "caption", wrap=True))
        elif calendar:
            self.add_button("Delete calendar", partial(self._delete, calendar), "danger", left=True)
        self._name.setFocus()

    def work(self) -> Work:
        name, colour = self._name.text(), self._colours[self._group.checkedId()]
        if self._calendar is None:
            return partial(calendars.create, name=name, colour=colour)
        return partial(calendars.change, calendar_id=self._calendar.id, name=name, colour=colour)

    def _delete(self, calendar: Calendar) -> None:
        self._perform("delete_calendar", partial(calendars.delete, calendar_id=calendar.id))


class _Swatch(QRadioButton):
    def __init__(self, colour: str, checked: bool) -> None:
        super().__init__()
        self._colour = colour
        self.setChecked(checked)
        self.setFixedSize(32, 32)
        self.setAccessibleName(COLOUR_NAMES.get(colour, "Its own colour"))
        self.setToolTip(tooltip(self.accessibleName()))
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def hitButton(self, pos: QPoint) -> bool:  # noqa: N802
        return self.rect().contains(pos)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            brush = Brush(painter)
            brush.dot(16, 16, 11, self._colour)
            if self.isChecked():
                brush.ring(self.rect(), "text" if self.hasFocus() else self._colour, 15)
