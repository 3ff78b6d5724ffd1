"""The first run: what Deskhand is, and getting a model."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from deskhand.ui.kit import theme
from deskhand.ui.kit.controls import Button, Choice
from deskhand.ui.kit.dialogs import Dialog
from deskhand.ui.kit.layout import STRETCH, column, row
from deskhand.ui.kit.panels import Banner
from deskhand.ui.kit.text import Label
from deskhand.ui.models.progress import DownloadPanel, pick_model_file
from deskhand.ui.models.server import ServerDialog
from deskhand.ui.shell import Shell
from deskhand_models.catalog import CATALOG, DEFAULT, Model, format_size

PROMISE = (
    "An assistant for your calendar, tasks and mail that runs on this computer. "
    "What you ask stays here, and nothing changes an account until you approve it."
)
ONCE = "The model is downloaded once, from huggingface.co. Everything else works without one."


class WelcomeDialog(Dialog):
    """The first run's choice of model. Closing it leaves a download running."""

    def __init__(self, parent: QWidget, shell: Shell) -> None:
        super().__init__(parent, "Welcome to Deskhand", 620)
        self._shell, self._manager = shell, shell.models
        self.heading.hide()
        logo = Label()
        logo.setPixmap(theme.app_icon().pixmap(QSize(72, 72), self.devicePixelRatio()))
        words = column(Label(self.windowTitle(), "title"), Label(PROMISE, "muted", True), spacing=4)
        titles = {name: f"{m.title}  ·  {format_size(m.size)}" for name, m in CATALOG.items()}
        self._choice = Choice("Model", titles, DEFAULT)
        self._summary, self._notice = Label(role="caption", wrap=True), Banner()
        self._more = Button("Details", self._show, "quiet")
        self._more.setCheckable(True)
        self._details = Label(role="caption", wrap=True, selectable=True)
        heading = row(Label("Choose a model", "strong"), STRETCH, self._more)
        choosing = column(heading, self._choice, self._summary, self._details)
        panel = DownloadPanel(self._manager, self)
        self.body.addLayout(
            column(
                row(logo, (words, 1), spacing=16), choosing, self._notice, panel, None, spacing=16
            )
        )
        self.add_button(
            "Use a file…", lambda: pick_model_file(self, self._manager), "flat", left=True
        )
        self.add_button("Use a server…", lambda: ServerDialog(shell).open(), "flat", left=True)
        self._skip = self.add_button("Go on without", self.reject)
        self._get = self.add_button("Download", self._start, "primary", default=True)
        self._choice.chosen.connect(self._show)
        self._manager.changed.connect(self._show)
        self._manager.chosen.connect(self.accept)
        self._choice.setFocus()
        self._show()

    def done(self, result: int) -> None:
        self._shell.update_settings(welcomed=True)
        super().done(result)

    def _start(self) -> None:
        self._manager.get(CATALOG[self._choice.value()])

    def _show(self) -> None:
        manager = self._manager
        if manager.download:
            self._choice.set_value(manager.download.model.name)
        model = CATALOG[self._choice.value()]
        self._summary.setText(f"{model.summary} {ONCE}")
        self._details.show_text(_details(model) if self._more.isChecked() else "")
        self._notice.show_text(model.notice)
        if manager.status and model.name in manager.status.installed:
            self._get.set_label("Use this model")
        elif model == manager.refused:
            self._get.set_label("Try again")
        else:
            self._get.set_label("Resume" if model.name in manager.unfinished else "Download")
        self._skip.set_label("Go on meanwhile" if manager.download else "Go on without")
        self._get.setEnabled(not manager.download)
        self._choice.setEnabled(not manager.download)
        if self.isVisible():
            self.fit()


def _details(model: Model) -> str:
    if model.repo or model.source is None:
        return f"The file is {model.file}, from {model.repo}."
    return f"It is converted here to {model.source.quantisation}, from {model.source.repo}."
