"""Controls that are tied to a setting: they save at once, and follow changes made elsewhere."""

from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from typing import Any

from deskhand.settings import Preferences
from deskhand.ui.kit.controls import Choice, Segmented
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell

PREFERENCES = {field.name for field in fields(Preferences)}


class Section(Page):
    """A part of Settings. Its keys name fields of `Settings` or of its `Preferences`."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._followers: list[Callable[[], object]] = []

    def refresh(self) -> None:
        for follow in self._followers:
            follow()

    def value(self, key: str) -> Any:
        settings = self.shell.settings
        return getattr(settings.preferences if key in PREFERENCES else settings, key)

    def save(self, key: str, value: object) -> None:
        change: dict[str, Any] = {key: value}
        try:
            if key in PREFERENCES:
                change = {"preferences": replace(self.shell.settings.preferences, **change)}
        except ValueError as error:
            self.shell.fail(f"Not changed: {error}.")
        else:
            self.shell.update_settings(**change)
        self.refresh()

    def segments(self, name: str, key: str, options: Mapping[Any, str]) -> Segmented:
        control = Segmented(name, options)
        control.chosen.connect(lambda value: self.save(key, value))
        self._followers.append(lambda: control.set_value(self.value(key)))
        return control

    def choice(
        self, name: str, key: str, values: list[Any], label: Callable[[Any], str], width: int = 168
    ) -> Choice:
        """A drop-down for a setting. It also offers a value that was put in the file by hand."""
        control = Choice(name, {})
        control.setMinimumWidth(width)
        control.chosen.connect(lambda value: self.save(key, value))

        def follow() -> None:
            current = self.value(key)
            options = {value: label(value) for value in (*values, current)}
            if not control.view().isVisible():
                control.set_options(options, current)

        self._followers.append(follow)
        return control
