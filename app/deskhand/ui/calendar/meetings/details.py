"""The card that a click on an event opens beside it.

It lies over the page and takes no focus, so the grid's keys and a double click still work.
"""

from collections import Counter
from functools import partial

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLayout, QWidget

from deskhand.ui.calendar.conflicts import ConflictDialog
from deskhand.ui.calendar.dialogs import read_only_words, with_scope
from deskhand.ui.calendar.meetings import parts
from deskhand.ui.calendar.meetings.joining import JoinButton
from deskhand.ui.calendar.requests import Requests
from deskhand.ui.calendar.view_data import brief, is_birthday, title_of
from deskhand.ui.kit import theme
from deskhand.ui.kit.controls import Action, Button, IconButton
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, clear, column, divider, row, scrolled
from deskhand.ui.kit.painting import Brush
from deskhand.ui.kit.text import ElidedLabel, Label, announce, shorten, tooltip
from deskhand.ui.shell import Shell
from deskhand.visible import printable
from deskhand_tools.calendar import cards
from deskhand_tools.calendar.fields import Scope
from deskhand_tools.calendar.queries.agenda import Details, Occurrence
from deskhand_tools.calendar.scheduling.meeting import Answer
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav import conflicts
from deskhand_tools.meetings import overview
from deskhand_tools.meetings.overview import EventOverview
from deskhand_tools.text.phrasing import length

WIDTH, SHADOW, MARGIN, GAP = 356, 8, 16, 4
HEADER = 60  # The page's own, which stays uncovered where there is room.
MOST_PEOPLE = 50
MOST_NOTES = 5000
MARKS = {
    Answer.ACCEPTED: ("check-circle-fill", "success", "Accepted"),
    Answer.TENTATIVE: ("question-fill", "warning", "Maybe"),
    Answer.DECLINED: ("x-circle-fill", "danger", "Declined"),
    Answer.NONE: ("circle", "muted", "No answer"),
    None: ("user", "muted", ""),
}


class EventDetails(QWidget):
    """Shows one event, and follows it while it changes."""

    def __init__(self, page: QWidget, shell: Shell, requests: Requests) -> None:
        super().__init__(page)
        self._page, self._shell, self._requests = page, shell, requests
        self._event: Occurrence | None = None
        self._shown: EventOverview | None = None
        self._anchor, self._takes_focus = QRect(), False
        self._head, self._foot = row(margins=(MARGIN, 12, 8, 4)), column(spacing=0)
        self._body = column(margins=(MARGIN, 0, MARGIN, 12))
        self._layout = column(
            self._head,
            (scrolled(self._body, "About the event"), 1),
            self._foot,
            spacing=0,
            margins=SHADOW + 1,
        )
        self.setLayout(self._layout)
        self.setAccessibleName("Event details")
        self.hide()
        shell.changed.connect(self._read)

    def open(self, event: Occurrence, anchor: QRect, takes_focus: bool = False) -> None:
        """Show it beside `anchor`, which is on the screen. With an empty one, in the middle."""
        self.dismiss()
        self._event, self._takes_focus = event, takes_focus
        self._anchor = QRect(self._page.mapFromGlobal(anchor.topLeft()), anchor.size())
        self._read()

    def dismiss(self) -> None:
        if (focused := self.window().focusWidget()) and self.isAncestorOf(focused):
            self._page.setFocus()
        self._event = self._shown = None
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def paintEvent(self, event: QPaintEvent) -> None:
        card = self.rect().adjusted(SHADOW, SHADOW, -SHADOW, -SHADOW)
        with QPainter(self) as painter:
            brush = Brush(painter)
            painter.setOpacity(0.05 if theme.is_dark() else 0.018)
            for reach in range(1, SHADOW):
                brush.fill(
                    card.adjusted(-reach, 2 - reach, reach, reach + 1), "#000000", 12 + reach
                )
            painter.setOpacity(1)
            brush.fill(card, "outline", 12)
            brush.fill(card.adjusted(1, 1, -1, -1), "raised", 11)

    def _read(self) -> None:
        if event := self._event:
            query, show = partial(_overview, event=event), partial(self._show, event)
            self._shell.read(query, show, lambda _: show(None), self)

    def _show(self, event: Occurrence, found: EventOverview | None) -> None:
        if event is not self._event or (found and found == self._shown):
            return
        if found is None:
            self.dismiss()
            return
        self._shown, one = found, found.details.occurrence
        self.hide()  # Showing it again shows its new parts at once, so that they can be measured.
        for layout in (self._head, self._body, self._foot):
            clear(layout)
        close = IconButton("x", "Close details", self.dismiss)
        title = Label(printable(title_of(one)), "heading", wrap=True, selectable=True)
        self._head.addLayout(column(7, Glyph("circle-fill", one.colour, 16), STRETCH, spacing=0))
        self._head.addWidget(title, 1)
        self._head.addLayout(column(close, STRETCH))
        self._fill_body(found)
        self._fill_foot(found)
        self.show()
        self.raise_()
        self._place()
        if self._takes_focus:
            close.setFocus()
        announce(self, f"{title_of(one)}, {parts.when_words(one, self._shell.phrasing)}")

    def _fill_body(self, found: EventOverview) -> None:
        details, body, phrasing = found.details, self._body, self._shell.phrasing
        event = details.occurrence
        repeat = cards.repeat_words(details, phrasing.now.tzinfo)
        leads = (f"{length(one)} before" if one else "At the start" for one in details.reminders)
        organiser = "you" if found.is_own else found.organiser
        facts = {
            "clock": parts.when_words(event, phrasing),
            "repeat": repeat[:1].upper() + repeat[1:],
            "map-pin": brief(event.location),
            "bell": "" if event.all_day else ", ".join(leads),
            "calendar-blank": brief(event.calendar),
            "user": f"Organised by {brief(str(organiser))}" if organiser else "",
            "warning": brief(" ".join(details.flaws)),
        }
        for icon, text in filter(all, facts.items()):
            body.addLayout(parts.fact(icon, text))
        for line in parts.clash_facts(found.clashes, phrasing):
            body.addLayout(line)
        if found.conflict:
            compare = Button("Compare", self._then(partial(self._compare, found.conflict)))
            said = parts.fact("cloud-slash", "The server has another version.", "danger", "danger")
            body.addLayout(row((said, 1), compare))
        if found.link:
            join = JoinButton(self._shell, "primary")
            body.addWidget(join)
            join.show_link(found.link)
        if found.people:
            body.addWidget(divider())
            body.addLayout(_people(found))
        if details.notes:
            body.addWidget(divider())
            notes = printable(shorten(details.notes, MOST_NOTES))
            body.addWidget(Label(notes, "muted", wrap=True, selectable=True))
        if event.read_only and not is_birthday(event):
            body.addWidget(Label(read_only_words(event), "caption", wrap=True))
        body.addStretch(1)

    def _fill_foot(self, found: EventOverview) -> None:
        event, requests = found.details.occurrence, self._requests
        if found.answer:
            buttons = parts.answer_buttons(found.answer, partial(self._answer, event))
            self._foot.addWidget(divider())
            self._foot.addLayout(row(*buttons, margins=(MARGIN, 8, MARGIN, 8)))
        actions = {"Duplicate": ("copy", requests.duplicate)}
        if is_birthday(event):
            actions = {"Open contact": ("user", requests.edit)}
        elif not event.read_only:
            actions = {"Edit": ("pencil-simple", requests.edit), **actions}
            actions["Delete"] = ("trash", requests.delete)
        buttons = [
            Button(name, self._then(partial(signal.emit, event)), "flat", icon)
            for name, (icon, signal) in actions.items()
        ]
        self._foot.addWidget(divider())
        self._foot.addLayout(row(*buttons, STRETCH, spacing=0, margins=(8, 4, 8, 4)))

    def _then(self, action: Action) -> Action:
        def act() -> None:
            self.dismiss()
            action()

        return act

    def _answer(self, event: Occurrence, answer: str) -> None:
        def send(scope: Scope) -> None:
            reach = scope.value if event.repeats else ""
            self._shell.call(
                "answer_invitation", {"event": event.ref, "answer": answer, "scope": reach}
            )

        with_scope(self._shell, event, "Answer", send, scopes=(Scope.ALL, Scope.ONE))

    def _compare(self, conflict_id: int) -> None:
        def show(found: list[conflicts.Conflict]) -> None:
            for conflict in (one for one in found if one.id == conflict_id):
                ConflictDialog(self._shell, conflict).open()

        self._shell.read(conflicts.conflicts, show, owner=self)

    def _place(self) -> None:
        """Beside the anchor, on the side with room, and always within the page."""
        room, anchor, inner = self._page.rect(), self._anchor, WIDTH - 2 * SHADOW - 2
        heights = (_height(layout, inner) for layout in (self._head, self._body, self._foot))
        area = QRect(0, 0, WIDTH, min(sum(heights) + 2 * SHADOW + 4, room.height()))
        area.moveCenter(room.center() if anchor.isEmpty() else anchor.center())
        if not anchor.isEmpty():
            fits_right = anchor.right() + WIDTH <= room.right()
            area.moveLeft(anchor.right() - GAP if fits_right else anchor.left() + GAP - WIDTH)
        x = max(0, min(area.x(), room.width() - WIDTH))
        y = max(0, min(max(area.y(), HEADER), room.height() - area.height()))
        self.setGeometry(QRect(QPoint(x, y), area.size()))


def _height(layout: QLayout, width: int) -> int:
    layout.invalidate()
    return (
        layout.heightForWidth(width) if layout.hasHeightForWidth() else layout.sizeHint().height()
    )


def _overview(ctx: Context, event: Occurrence) -> EventOverview:
    if is_birthday(event):
        return EventOverview(Details(event, "", (), (), "", None))
    return overview.of_event(ctx, event.ref)


def _people(found: EventOverview) -> QLayout:
    counts = Counter(answer for _, answer in found.people)
    tally = (f"{counts[one]:,} {MARKS[one][2].lower()}" for one in MARKS if one and counts[one])
    lines = column(Label(", ".join(tally) or "Attendees", "section", wrap=True), spacing=4)
    for person, answer in found.people[:MOST_PEOPLE]:
        icon, tone, words = MARKS[answer]
        name = ElidedLabel(printable(person.name or person.address))
        name.setToolTip(tooltip(str(person)))
        lines.addLayout(row(Glyph(icon, tone, 16), (name, 1), Label(words, "caption")))
    if more := len(found.people[MOST_PEOPLE:]):
        lines.addWidget(Label(f"And {more:,} more", "caption"))
    return lines
