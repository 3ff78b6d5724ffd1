"""One line of the Activity page: a change that was made, or an action that waits."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from deskhand.ui.kit.controls import Action, Button
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import column, row
from deskhand.ui.kit.text import ElidedLabel, Label, set_role, shorten, tooltip
from deskhand_tools.core.activity import Change, Origin
from deskhand_tools.core.approval import Pending

LONGEST = 300
MARGINS = (16, 10, 12, 10)
ASKERS = {
    "assistant": ("chat-circle-dots", "By the assistant"),
    "window": ("cursor", "By you, in the window"),
    "command line": ("terminal-window", "From the command line"),
}


class ChangeLine(QFrame):
    def __init__(self, change: Change, time: str, undo: Action) -> None:
        super().__init__()
        summary = shorten(" ".join(change.summary.split()), LONGEST)
        icon, asker = _asker(change.origin)
        self._summary = Label(summary, wrap=True)
        origin = ElidedLabel(f"{time} · {asker}", "caption")
        origin.setToolTip(tooltip(shorten(change.origin.request, 4 * LONGEST)))
        self._undone = Label("Undone", "badge")
        self.undo = Button("Undo", undo, "flat")
        self.undo.setAccessibleName(f"Undo: {summary}")
        words = column(self._summary, origin, spacing=2)
        layout = row(Glyph(icon, "muted", 32, "well"), (words, 1), spacing=12, margins=MARGINS)
        for widget in (self._undone, self.undo):
            layout.addWidget(widget, 0, Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(layout)
        self.show_state(change)

    def show_state(self, change: Change) -> None:
        set_role(self._summary, "muted" if change.undone else "")
        self._undone.setVisible(change.undone)
        self.undo.setVisible(change.can_undo)


class WaitingLine(QFrame):
    def __init__(self, pending: Pending, review: Action, reject: Action) -> None:
        super().__init__()
        preview = pending.preview
        title = shorten(preview.title, LONGEST)
        fields = (f"{one.label}: {one.value}" for one in preview.fields if not one.long)
        gist = shorten(" · ".join(filter(None, (preview.account, *fields))), LONGEST)
        words = column(ElidedLabel(title, "strong"), spacing=2)
        if gist:
            words.addWidget(ElidedLabel(gist, "caption"))
        buttons = Button("Reject", reject), Button("Review", review, "primary")
        for button in buttons:
            button.setAccessibleName(f"{button.accessibleName()}: {title}")
        glyph = Glyph("hourglass-medium", "warning", 32, "warning_soft")
        self.setLayout(row(glyph, (words, 1), row(*buttons), spacing=12, margins=MARGINS))


def _asker(origin: Origin) -> tuple[str, str]:
    icon, words = ASKERS.get(origin.who, ("arrows-clockwise", f"From {origin.who}"))
    request = shorten(origin.request, LONGEST)
    return icon, f"{words}, for “{request}”" if request else words
