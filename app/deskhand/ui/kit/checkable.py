"""Makes a button that is ticked or chosen answer to a screen reader as it does to the mouse."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QAbstractButton

if TYPE_CHECKING:
    _Button = QAbstractButton
else:
    _Button = object


class Checkable(_Button):
    """A mixin for buttons: `clicked` tells of every change by the user, and of none by our code.

    A screen reader's action, and the arrow keys in a group, set the state without a click. The
    button would look changed, and do nothing.
    """

    _is_being_set = False

    def setChecked(self, checked: bool) -> None:  # noqa: N802
        self._is_being_set = True
        super().setChecked(checked)
        self._is_being_set = False

    def checkStateSet(self) -> None:  # noqa: N802
        """Qt calls this when the state is set, but not for a click."""
        super().checkStateSet()
        gave_way = self.autoExclusive() and not self.isChecked()
        if not (self._is_being_set or gave_way):
            QTimer.singleShot(0, self, self._tell)  # The arrows have yet to move the focus.

    def _tell(self) -> None:
        self.clicked[bool].emit(self.isChecked())  # type: ignore[index]
