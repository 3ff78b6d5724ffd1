"""A mail's attachments as chips. It shows names only: nothing is read until a chip is pressed."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from deskhand.ui.kit.controls import Button, IconButton
from deskhand.ui.kit.layout import Flow, clear, frame, row, scrolled
from deskhand.ui.kit.text import tooltip
from deskhand_tools.mail.attachments import disk, store
from deskhand_tools.mail.attachments.file import size_text

NAME_START, NAME_END = 18, 12
MAX_HEIGHT = 108  # Two rows and the start of a third, which shows that it scrolls.


class AttachmentList(QWidget):
    """Each chip has a name, which opens the file, and one more button, such as Save.

    Signals:
        opened, acted: The name, or the other button, of the attachment at this index was pressed.
        all_wanted: The button after the chips was pressed, which several attachments have.
    """

    opened = Signal(int)
    acted = Signal(int)
    all_wanted = Signal()

    def __init__(self, icon: str, verb: str, for_all: str = "") -> None:
        super().__init__()
        self._icon, self._verb, self._for_all = icon, verb, for_all
        self._shown: list[tuple[str, int | None]] = []
        self._chips = Flow()
        self.setLayout(row(scrolled(self._chips)))
        self.hide()

    def show_files(self, files: Sequence[tuple[str, int | None]]) -> None:
        """Show safe names, each with its size if that is known."""
        if list(files) == self._shown:
            return
        self._shown = list(files)
        clear(self._chips)
        widgets = [self._chip(index, *file) for index, file in enumerate(files[: store.MAX_FILES])]
        if self._for_all and len(files) > 1:
            save_all = Button(self._for_all, self.all_wanted.emit, "flat")
            widgets.append(frame(row(save_all, margins=3)))
        for widget in widgets:
            self._chips.addWidget(widget)
            widget.show()
        self.setVisible(bool(files))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(min(self._chips.heightForWidth(self.width()), MAX_HEIGHT))

    def _chip(self, index: int, name: str, size: int | None) -> QWidget:
        is_long = len(name) > NAME_START + NAME_END + 1  # The end stays: it tells the type.
        label = f"{name[:NAME_START]}…{name[-NAME_END:]}" if is_long else name
        label += "" if size is None else f"  ·  {size_text(size)}"
        icon = "paperclip" if disk.can_open(name) else "warning"
        opener = Button(label, partial(self.opened.emit, index), "quiet", icon)
        opener.setAccessibleName(f"Open {name}")
        opener.setToolTip(tooltip(f"Open {name}" if disk.can_open(name) else disk.NOT_OPENED))
        other = IconButton(self._icon, f"{self._verb} {name}", partial(self.acted.emit, index))
        return frame(row(opener, other, spacing=0, margins=2), "card")
