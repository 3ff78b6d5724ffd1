"""Asking how much of a series is meant, and saying why an event cannot be changed."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QButtonGroup, QRadioButton

from deskhand.ui.calendar.view_data import brief, title_of
from deskhand.ui.kit.controls import Action
from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.kit.text import Label
from deskhand.ui.shell import Shell
from deskhand_tools.calendar.fields import Scope
from deskhand_tools.calendar.queries.agenda import Occurrence

SCOPES = {
    Scope.ONE: "This event",
    Scope.FOLLOWING: "This and following events",
    Scope.ALL: "All events",
}


class ScopeDialog(Dialog):
    """Asks which part of a series to "Change" or "Delete". Closing it changes nothing."""

    def __init__(
        self,
        shell: Shell,
        event: Occurrence,
        verb: str,
        on_chosen: Callable[[Scope], object],
        scopes: Sequence[Scope] = tuple(Scope),
    ) -> None:
        super().__init__(shell.dialog_parent(), f"{verb} a repeating event", 400)
        words = f"{title_of(event)}, {shell.phrasing.moment(event.start)}"
        self.body.addWidget(Label(words, "muted", wrap=True))
        group = QButtonGroup(self)
        for number, scope in enumerate(scopes):
            option = QRadioButton(SCOPES[scope])
            group.addButton(option, number)
            self.body.addWidget(option)
        group.button(0).setChecked(True)
        group.button(0).setFocus()
        self.add_button("Cancel", self.reject)
        self.add_button(
            verb, self.accept, "danger" if verb == "Delete" else "primary", default=True
        )
        self.resize(self.minimumWidth(), 0)  # Showing it grows it to what its text needs.
        self.accepted.connect(lambda: on_chosen(scopes[group.checkedId()]))


def with_scope(
    shell: Shell,
    event: Occurrence,
    verb: str,
    on_chosen: Callable[[Scope], object],
    on_cancelled: Action | None = None,
    scopes: Sequence[Scope] = tuple(Scope),
) -> None:
    """Go on with the scope that the user picks. Only a series needs the question."""
    if not event.repeats:
        on_chosen(Scope.ALL)
        return
    dialog = ScopeDialog(shell, event, verb, on_chosen, scopes)
    if on_cancelled:
        dialog.rejected.connect(on_cancelled)
    dialog.open()


def read_only_words(event: Occurrence) -> str:
    return f"The calendar “{brief(event.calendar)}” is read-only, so this cannot be changed here."
