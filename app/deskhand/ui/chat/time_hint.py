"""How the time in a request will be read, shown while it is being typed."""

import re
from datetime import datetime

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import row
from deskhand.ui.kit.text import ElidedLabel
from deskhand.ui.shell import Shell
from deskhand_tools import when
from deskhand_tools.text.phrasing import Phrasing, length

PAUSE_MS = 60
MAX_TEXT = 400
NEW_TIME = re.compile(r"^(?:to|till|until|by)\s+", re.IGNORECASE)  # As in "move it to Friday".
# What a bare "at 7" means depends on the tool, which the model has yet to pick.
OTHER_LEANS = {when.Lean.ALARM: "as an alarm", when.Lean.WAKE: "to wake up"}


class TimeHint(QWidget):
    changed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._text = shell, ""
        self._glyph = Glyph("clock", "accent_text", 16)
        self.label = ElidedLabel(role="accent")
        self.label.setAccessibleDescription("How the time is read")
        self.setLayout(row(self._glyph, (self.label, 1), spacing=6))
        self._timer = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._timer.timeout.connect(self._read)
        self._show("")

    def follow(self, text: str) -> None:
        self._text = text[:MAX_TEXT]
        if text.strip():
            self._timer.start()
        else:
            self._show("")

    def _read(self) -> None:
        text, phrasing = self._text, self._shell.phrasing
        setting = self._shell.settings.preferences.time_setting(phrasing.now)
        self._shell.jobs.start(
            "read", lambda: reading(text, setting, phrasing), self._show, lambda _: None, self
        )

    def _show(self, text: str) -> None:
        self.label.setText(text if self._text.strip() else "")
        self._glyph.setVisible(bool(self.label.text()))
        self.changed.emit()


def reading(text: str, setting: when.ParseContext, phrasing: Phrasing, others: bool = True) -> str:
    """With `others`, also what a bare hour would mean for an alarm."""
    readings = []
    for span in when.find(text, setting):
        try:
            if span.kind is when.Kind.LENGTH:
                readings.append(length(when.read_length(when.as_minutes(span.text))))
            elif span.kind is when.Kind.MOMENT:
                phrase = NEW_TIME.sub("", span.text)
                usual = _describe(when.read(phrase, setting), phrasing)
                readings.append(usual + (_other_leans(phrase, setting, phrasing) if others else ""))
        except when.PhraseError:
            readings.append(f"“{span.text}” cannot be read")
    return "  ·  ".join(filter(None, readings))


def _other_leans(phrase: str, setting: when.ParseContext, phrasing: Phrasing) -> str:
    usual = when.read(phrase, setting)
    others: dict[str, str] = {}
    for lean, name in OTHER_LEANS.items() if usual.has_time and not usual.end else ():
        try:
            other = when.read(phrase, setting, lean)
        except when.PhraseError:
            continue
        if other.start and other.start != usual.start:
            others.setdefault(phrasing.moment(other.start), name)
    besides = "; ".join(f"{name}, {moment}" for moment, name in others.items())
    return f" ({besides})" if besides else ""


def _describe(read: when.When, phrasing: Phrasing) -> str:
    if read.start is None:
        return length(read.length) if read.length else ""
    parts = [phrasing.span(read.start, read.end) if read.end else phrasing.moment(read.start)]
    if read.zone and isinstance(read.start, datetime):
        place = read.zone.key.rpartition("/")[2].replace("_", " ")
        parts[0] += f" ({phrasing.clock(read.start.astimezone(read.zone))} in {place})"
    if read.repeat:
        parts.append(when.describe_repeat(read.repeat))
    return ", ".join(parts)
