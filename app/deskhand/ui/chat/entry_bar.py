"""Quick entry: what the typed line will become, and the switch that changes it."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from deskhand import quick_entry
from deskhand.ui.chat.time_hint import PAUSE_MS, reading
from deskhand.ui.kit.controls import Segmented
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import column, frame, row
from deskhand.ui.kit.text import ElidedLabel, Label
from deskhand.ui.shell import Shell
from deskhand_tools import when
from deskhand_tools.errors import ToolError
from deskhand_tools.when import Line, LineKind

KINDS: dict[LineKind | None, str] = {None: "Ask", **{kind: kind.capitalize() for kind in LineKind}}
ICONS = {LineKind.EVENT: "calendar-blank", LineKind.TASK: "check-circle", LineKind.TIMER: "timer"}


class EntryBar(QWidget):
    """Follows a line as it is typed. `switch` is for the owner to place.

    With a model, even one that is still loading, the line is a request until the user picks a
    kind: a question must never turn into an event because it was typed early.
    """

    changed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._text = shell, ""
        self._picked: LineKind | None = None
        self.switch = Segmented("Kind", KINDS)
        self._glyph = Glyph("check-circle", "accent_text", 32, "accent_soft")
        self._title, self._detail = ElidedLabel(role="strong"), Label(role="muted", wrap=True)
        words = column(self._title, self._detail, spacing=2)
        card = frame(row(self._glyph, (words, 1), spacing=12, margins=12), "card")
        self.setLayout(row(card, margins=(16, 0, 16, 12)))
        self._timer = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._timer.timeout.connect(self._show)
        self.switch.chosen.connect(self.pick)
        shell.models.changed.connect(self._show)
        self._show()

    @property
    def can_ask(self) -> bool:
        status = self._shell.models.status
        return status is None or status.ready or bool(status.server or status.server_problem)

    @property
    def is_on(self) -> bool:
        return self._picked is not None or not self.can_ask

    def line(self) -> Line:
        """Raises `ToolError` if it is too long."""
        return when.read_line(self._text, self._setting(), self._picked)

    def follow(self, text: str) -> None:
        self._text = text
        if not text:
            self._show()
        elif self.is_on:
            self._timer.start()

    def pick(self, kind: LineKind | None) -> None:
        self._picked = kind
        self._show()

    def cycle(self) -> None:
        """From Ask to the likeliest kind, through the others, and back."""
        kinds = list(LineKind)
        likeliest = when.read_line(self._text[: when.MAX_LINE], self._setting()).kind
        current = self._picked or (None if self.can_ask else likeliest)
        following = kinds[(kinds.index(current) + 1) % len(kinds)] if current else likeliest
        self.pick(None if current and following is likeliest else following)

    def _setting(self) -> when.ParseContext:
        return self._shell.settings.preferences.time_setting(self._shell.now())

    def _show(self) -> None:
        kind = self._picked or (LineKind.EVENT if self.is_on else None)
        if is_shown := self.is_on and bool(self._text.strip()):
            try:
                line = self.line()
            except ToolError as error:
                self._title.setText(self._text[:80])
                self._detail.setText(str(error))
            else:
                kind = line.kind
                self._title.setText(line.title or f"New {kind}")
                self._detail.setText(quick_entry.missing(line) or self._details(line))
        self._glyph.set_icon(ICONS[kind or LineKind.EVENT], "accent_text", "accent_soft")
        self.switch.set_offered(None, self.can_ask)
        self.switch.set_value(kind)
        self.setHidden(not is_shown)
        self.changed.emit()

    def _details(self, line: Line) -> str:
        time = reading(line.when, self._setting(), self._shell.phrasing, others=False)
        remind = line.remind and f"Reminder {line.remind}"
        parts = time or line.when or "No due date", line.location, remind, line.collection
        return "  ·  ".join(filter(None, parts))
