"""A download's progress, why it failed, and the offer of another model."""

from PySide6.QtWidgets import QWidget

from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.dialogs import pick_files
from deskhand.ui.kit.layout import column, frame, row
from deskhand.ui.kit.panels import Banner, ProgressBar
from deskhand.ui.kit.text import ElidedLabel
from deskhand.ui.models.manager import ModelManager
from deskhand_models.catalog import Model, download_size
from deskhand_models.fallback import instead_of


class DownloadPanel(QWidget):
    def __init__(self, manager: ModelManager, parent: QWidget) -> None:
        super().__init__(parent)
        self._manager = manager
        self._step, self._bar = ElidedLabel(), ProgressBar("Download")
        cancel = Button("Cancel", manager.cancel)
        words = column(self._step, self._bar)
        self._running = frame(row((words, 1), cancel, spacing=16, margins=16), "card")
        self._problem = Banner(role="danger")
        self._offered: Model | None = None
        self._accept = Button("", self._get_offered, "primary")
        self._offer = Banner("", "warning", self._accept)
        self._upgrade = Button("", self._get_offered)
        self._hint = Banner("", "info", self._upgrade)
        self.setLayout(column(self._running, self._problem, self._offer, self._hint))
        manager.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        manager = self._manager
        if manager.download:
            self._step.setText(manager.download.describe())
            self._bar.set_progress(*manager.download.amounts())
        self._running.setVisible(manager.download is not None)
        problem = manager.problem or (manager.status.problem if manager.status else "")
        self._offered, text = self._find_offer()
        if self._offered:
            for button in (self._accept, self._upgrade):
                button.set_label(f"Use {self._offered.title}")
        answers_refusal = bool(text and manager.refused and manager.refused.dialect)
        self._offer.show_text(f"{problem} {text}" if answers_refusal else "")
        self._hint.show_text("" if answers_refusal else text)
        self._problem.show_text("" if answers_refusal else problem)
        self.setVisible(bool(manager.download or problem or text))

    def _find_offer(self) -> tuple[Model | None, str]:
        """A better model than the one in use, or with none in use, one for the one refused."""
        refused, status = self._manager.refused, self._manager.status
        if self._manager.download:
            return None, ""
        if status and status.ready:
            model = None if status.better == refused else status.better
            words = "{} gets more requests right and fits this computer. It {}."
        else:
            model = instead_of(refused) if refused else None
            words = "{} can stand in, and {}. Going back takes one click in Settings."
        if model is None:
            return None, ""
        here = status and model.name in status.installed
        cost = "is already here" if here else f"is a download of {download_size(model)}"
        return model, words.format(model.title, cost)

    def _get_offered(self) -> None:
        if self._offered:
            self._manager.get(self._offered)


def pick_model_file(parent: QWidget, manager: ModelManager) -> None:
    pick_files(
        parent, "Choose a model", "Models (*.gguf)", lambda paths: manager.use(str(paths[0])), False
    )
