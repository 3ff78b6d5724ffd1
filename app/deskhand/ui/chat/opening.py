"""What an empty conversation shows: things to ask, or how to get a model."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from deskhand.ui.kit.controls import Tile
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, centred, column, frame, row
from deskhand.ui.kit.panels import StateView
from deskhand.ui.kit.text import Label
from deskhand.ui.shell import Shell

SUGGESTIONS = {
    "What is on tomorrow?": "calendar-blank",
    "Find a free hour on Thursday": "magnifying-glass",
    "Add yoga on Saturday at 10am": "calendar-plus",
    "Start a timer for 25 minutes": "timer",
    "Remind me at 6pm to water the plants": "bell",
    "What can you do?": "question",
}
WITHOUT = "The other pages, the briefing and quick entry all work without one."


class Opening(StateView):
    def __init__(self, shell: Shell, suggest: Callable[[str], object]) -> None:
        title = Label("What can I do for you?", "title")
        promise = Label(role="muted", wrap=True)
        for label in (title, promise):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        picture = row(STRETCH, Glyph("sparkle", "accent_text", 56, "accent_soft"), STRETCH)
        parts = STRETCH, picture, 12, title, promise, 20, _suggestions(suggest), STRETCH
        super().__init__(frame(centred(frame(column(*parts, spacing=4)), 600, (24, 0, 24, 0))))
        self._shell, self._promise = shell, promise
        shell.models.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        status, download = self._shell.models.status, self._shell.models.download
        settings = partial(self._shell.go, "settings", "models")
        place = status.server.address if status and status.server else "this computer"
        self._promise.setText(
            "Ask in your own words." + (f" The model runs on {place}." if status else "")
        )
        if status and status.server_problem:
            title = "The model server needs a look"
            self.show_empty("warning", title, status.server_problem, "Settings", settings)
        elif status is None or status.ready or status.server:
            self.show_content()
        elif download:
            title = "The model is on its way"
            self.show_empty("download-simple", title, download.describe(), "Details", settings)
        else:
            detail = f"{status.problem} {WITHOUT}".strip()
            self.show_empty("cube", "The assistant needs a model", detail, "Get a model", settings)


def _suggestions(suggest: Callable[[str], object]) -> QWidget:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(8)
    for number, (text, icon) in enumerate(SUGGESTIONS.items()):
        layout = row(
            Glyph(icon, "accent_text"), (Label(text, wrap=True), 1), margins=(12, 8, 12, 8)
        )
        layout.setSpacing(10)
        button = Tile(text, layout, partial(suggest, text), "card")
        grid.addWidget(button, *divmod(number, 2))
        grid.setColumnStretch(number % 2, 1)
    return frame(grid)
