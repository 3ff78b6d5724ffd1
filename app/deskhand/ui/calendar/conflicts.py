"""The dialogs for a copy and its server that disagree: on one item, or on all of them."""

from functools import partial
from typing import Literal

from PySide6.QtWidgets import QWidget

from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, column, frame, row, scrolled
from deskhand.ui.kit.text import Label, shorten
from deskhand.ui.shell import Shell
from deskhand.visible import reveal
from deskhand_tools.core.result import Item
from deskhand_tools.dav import collections, conflicts

MAX_LINES = 200
WAYS_ON = (
    "If that was a mistake, restore the {kind}s on the server, and the sync resumes by itself."
    " If it was meant, you can keep them on this computer alone, or delete them here too."
    " Deleting cannot be undone."
)


class ConflictDialog(Dialog):
    """Closing it settles nothing."""

    def __init__(self, shell: Shell, conflict: conflicts.Conflict) -> None:
        title = f"Two versions of “{shorten(conflict.title, 60)}”"
        super().__init__(shell.dialog_parent(), title, 720)
        self.shell, self._id = shell, conflict.id
        mine = Button("Keep mine", partial(self._keep, "mine"))
        theirs = Button("Keep the server's", partial(self._keep, "theirs"))
        sides = (
            _side("desktop", "On this computer", conflict.mine, conflict.theirs, mine),
            _side("cloud", "On the server", conflict.theirs, conflict.mine, theirs),
        )
        where = f"{conflict.collection} · {conflict.account}"
        self.body.addWidget(Label(f"{conflict.reason}\n{where}", "muted", wrap=True))
        self.body.addLayout(row(*((side, 1) for side in sides), spacing=12), 1)
        self.buttons.insertWidget(0, Label("Nothing is overwritten until you choose.", "caption"))
        self.add_button("Decide later", self.reject, default=True).setFocus()

    def _keep(self, keep: Literal["mine", "theirs"]) -> None:
        work = partial(conflicts.resolve_conflict, conflict_id=self._id, keep=keep)
        self.accept()
        self.shell.perform("resolve_conflict", work)


class EmptiedDialog(Dialog):
    def __init__(self, shell: Shell, stopped: collections.Stopped) -> None:
        title = f"The sync of “{shorten(stopped.name, 60)}” has stopped"
        super().__init__(shell.dialog_parent(), title, 560)
        self.shell, self._id = shell, stopped.id
        self.body.addWidget(Label(stopped.text(), wrap=True))
        self.body.addWidget(Label(WAYS_ON.format(kind=stopped.kind), "muted", wrap=True))
        self.add_button("Delete them here", partial(self._confirm, False), "danger", left=True)
        self.add_button("Decide later", self.reject, default=True).setFocus()
        self.add_button("Keep a copy here", partial(self._confirm, True), "primary")

    def _confirm(self, keep_copy: bool) -> None:
        work = partial(collections.confirm_empty, collection=self._id, keep_copy=keep_copy)
        shell = self.shell
        self.accept()
        shell.perform("confirm_empty", work, lambda _: shell.sync_requested.emit())


def _side(icon: str, name: str, version: Item, other: Item, keep: Button) -> QWidget:
    """What the other version lacks is marked."""
    shared = set(_lines(other))
    lines = (
        _line(text, "" if number else "heading", text not in shared)
        for number, text in enumerate(_lines(version))
    )
    area = scrolled(column(*lines, STRETCH, spacing=2), name)
    area.setMinimumHeight(180)
    area.setFocusPolicy(keep.focusPolicy())
    head = row(Glyph(icon, size=16), (Label(name, "section"), 1), margins=(6, 0, 0, 0))
    return frame(column(head, (area, 1), keep, margins=12), "card")


def _line(text: str, role: str, differs: bool) -> QWidget:
    label = Label(reveal(text), role, wrap=True, selectable=True)
    label.setAccessibleDescription("Differs" if differs else "")
    return frame(column(label, margins=(6, 3, 6, 3)), "info" if differs else "")


def _lines(version: Item) -> list[str]:
    lines = [version.title, *filter(None, (version.detail, *version.body.splitlines()))]
    return lines[:MAX_LINES] + (["\n".join(lines[MAX_LINES:])] if lines[MAX_LINES:] else [])
