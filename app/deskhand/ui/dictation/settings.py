"""The choice of a speech model, in Settings."""

from deskhand.ui.dictation.voice_input import key_name
from deskhand.ui.kit.controls import IconButton, Segmented
from deskhand.ui.kit.layout import column, frame, row
from deskhand.ui.kit.panels import group
from deskhand.ui.kit.text import Label
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell
from deskhand_models.catalog import SPEECH, download_size, speech_model


class DictationSettings(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        sizes = {name: model.title.split()[-1].capitalize() for name, model in SPEECH.items()}
        self._choice = Segmented("Speech model", sizes)
        self._choice.chosen.connect(lambda name: shell.update_settings(speech_model=name))
        self._remove = IconButton("trash", "Remove the speech model", self._remove_model)
        self._about = Label(role="caption", wrap=True)
        words = column(Label("Speech model"), self._about, spacing=0)
        line = row((words, 1), 8, self._remove, self._choice, margins=(16, 10, 16, 10))
        self.setLayout(column(group("Dictation", frame(line))))
        shell.dictation.fetched.connect(self.invalidate)

    def refresh(self) -> None:
        model = speech_model(self.shell.settings.speech_model)
        is_here = self.shell.services.models.library.has(model)
        state = (
            f"Hold {key_name()} in the Assistant or the quick box, and speak."
            if is_here
            else f"Downloaded on first use: {download_size(model)}."
        )
        self._choice.set_value(model.name)
        self._about.setText(f"{model.title}. {model.summary}\n{state}")
        self._remove.setVisible(is_here)

    def _remove_model(self) -> None:
        library = self.shell.services.models.library
        model = speech_model(self.shell.settings.speech_model)
        self.shell.run(lambda: library.remove(model), lambda _: self.invalidate())
