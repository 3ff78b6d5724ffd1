"""A download's progress, why it failed, and the other model that is offered if the hub refuses."""

from PySide6.QtWidgets import QWidget

from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.dialogs import pick_files
from deskhand.ui.kit.layout import column, frame, row
from deskhand.ui.kit.panels import Banner, ProgressBar
from deskhand.ui.kit.text import ElidedLabel
from deskhand.ui.models.manager import ModelManager
from deskhand_models.catalog import CATALOG, FALLBACK, format_size


class DownloadPanel(QWidget):
    def __init__(self, manager: ModelManager, parent: QWidget) -> None:
        super().__init__(parent)
        self._manager = manager
        self._step, self._bar = ElidedLabel(), ProgressBar("Download")
        cancel = Button("Cancel", manager.cancel)
        words = column(self._step, self._bar)
        self._running = frame(row((words, 1), cancel, spacing=16, margins=16), "card")
        self._problem = Banner(role="danger")
        fallback = CATALOG[FALLBACK]
        accept = Button(f"Use {fallback.title}", lambda: manager.get(fallback), "primary")
        self._offer = Banner("", "warning", accept)
        self.setLayout(column(self._running, self._problem, self._offer))
        manager.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        manager = self._manager
        if manager.download:
            self._step.setText(manager.download.describe())
            self._bar.set_progress(*manager.download.amounts())
        self._running.setVisible(manager.download is not None)
        problem = manager.problem or (manager.status.problem if manager.status else "")
        offer = self._offer_text()
        self._offer.show_text(offer and f"{problem} {offer}")
        self._problem.show_text("" if offer else problem)
        self.setVisible(bool(manager.download or problem))

    def _offer_text(self) -> str:
        refused, status, fallback = self._manager.refused, self._manager.status, CATALOG[FALLBACK]
        if not refused or refused.dialect == fallback.dialect or (status and status.ready):
            return ""
        here = status and FALLBACK in status.installed
        cost = "is already here" if here else f"is a {format_size(fallback.size)} download"
        return f"{fallback.title} can stand in, and {cost}. Going back takes one click in Settings."


def pick_model_file(parent: QWidget, manager: ModelManager) -> None:
    pick_files(
        parent, "Choose a model", "Models (*.gguf)", lambda paths: manager.use(str(paths[0])), False
    )
