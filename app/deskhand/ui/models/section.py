"""The model manager in Settings."""

from functools import partial

from PySide6.QtWidgets import QWidget

from deskhand.ui.dictation.settings import DictationSettings
from deskhand.ui.kit.controls import Button, IconButton
from deskhand.ui.kit.dialogs import confirm
from deskhand.ui.kit.layout import clear, column
from deskhand.ui.kit.panels import Banner, group, setting
from deskhand.ui.kit.text import Label
from deskhand.ui.models.manager import ModelStatus
from deskhand.ui.models.progress import DownloadPanel, pick_model_file
from deskhand.ui.models.server import ServerPanel
from deskhand.ui.settings.general import minutes
from deskhand.ui.settings.section import Section
from deskhand.ui.shell import Shell
from deskhand_models.catalog import CATALOG, DEFAULT, EMBEDDER, INTENDED_USE, Model, download_size


class ModelsSection(Section):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._manager = shell.models
        self._shown: object = None
        back = Button("Go back to BotPsy", partial(self._manager.get, CATALOG[DEFAULT]))
        self._back = Banner("", "info", back)
        self._back.setProperty("role", "card")  # An offer may stand above it, and matters more.
        self._list = column()
        thinking = setting(
            "Thinking",
            "Careful reasons before it acts. Quick is sooner, and less sure. Automatic suits the"
            " model.",
            self.segments(
                "Thinking",
                "thinking",
                {"auto": "Automatic", "careful": "Careful", "quick": "Quick"},
            ),
        )
        idle = setting(
            "Free its memory",
            "After this long without a request. It loads again as you open the quick box or type.",
            self.choice("Free its memory", "idle_minutes", [1, 5, 15, 60, 0], _after),
        )
        gpu = setting(
            "Run on",
            "A graphics card is used if this build supports it and the model works there.",
            self.segments("Run on", "use_gpu", {True: "Automatic", False: "Processor"}),
        )
        self._server = ServerPanel(shell)
        parts = DownloadPanel(self._manager, self), self._back, self._server, self._list
        notice = Label(INTENDED_USE, "caption", wrap=True)
        running = group("How the model runs", thinking, idle, gpu)
        self.setLayout(column(*parts, running, DictationSettings(shell), notice, spacing=16))
        self._manager.changed.connect(self._show)

    def refresh(self) -> None:
        super().refresh()
        self._manager.refresh()
        self._show()

    def _show(self) -> None:
        status = self._manager.status
        state = status, bool(self._manager.download), frozenset(self._manager.unfinished)
        if status is None or state == self._shown:
            return
        self._shown, current = state, status.current
        self._server.show_status(status)
        in_use = current and status.ready and not status.server
        away = current and in_use and not current.name.startswith("botpsy")
        self._back.show_text(f"{current.title} is in use." if current and away else "")
        own = [current] if current and current.name not in CATALOG else []
        rows = [self._row(model, status) for model in (*own, *CATALOG.values())]
        if status.lacks_embedder:
            rows.append(self._row(EMBEDDER, status))
        choose = Button("Choose a file…", lambda: pick_model_file(self, self._manager))
        rows.append(setting("A model of your own", "A GGUF file that is on this computer.", choose))
        clear(self._list)
        self._list.addWidget(group("Models on this computer" if status.server else "Models", *rows))

    def _row(self, model: Model, status: ModelStatus) -> QWidget:
        here, unfinished = model.name in status.installed, model.name in self._manager.unfinished
        controls: list[QWidget] = []
        if (here or unfinished) and model != EMBEDDER:
            controls.append(
                IconButton("trash", f"Remove {model.title}", lambda: self._remove(model))
            )
        if in_use := model == status.current and status.ready:
            controls.append(Label("Stands in" if status.server else "In use", "badge"))
        else:
            verb = "Use" if here else "Resume" if unfinished else "Download"
            button = Button(verb, partial(self._manager.get, model))
            button.setAccessibleName(f"{verb} {model.title}")
            button.setEnabled(here or not self._manager.download)
            controls.append(button)
        size = "" if here or in_use or model.local_path else f"\nDownload: {download_size(model)}."
        return setting(model.title, str(model.local_path or model.summary) + size, *controls)

    def _remove(self, model: Model) -> None:
        text = f"To use it again you would download {download_size(model)}. Your data stays."
        confirm(
            self, f"Remove {model.title}?", text, "Remove", partial(self._manager.remove, model)
        )


def _after(count: int) -> str:
    return f"After {minutes(count)}" if count > 0 else "Never"
