"""What the forms for CalDAV and CardDAV have in common."""

from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

from PySide6.QtWidgets import QLayout, QWidget

from deskhand.ui.accounts.forms.base import (
    NEEDS_OAUTH,
    OTHER,
    Connection,
    SignInForm,
    on_this_computer,
)
from deskhand.ui.kit.controls import LineEdit
from deskhand_tools.accounts import presets
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Workspace


@dataclass(frozen=True)
class Given:
    server: str
    preset: str
    user: str
    password: str = field(repr=False)
    plain: bool


class DavForm(SignInForm):
    """`with_oauth` and `other` name the providers that have no preset."""

    with_oauth: ClassVar[str]
    other: ClassVar[str]

    def __init__(self) -> None:
        known = {preset.key: preset.name for preset in presets.PRESETS if self.template(preset)}
        others = {NEEDS_OAUTH: self.with_oauth, OTHER: self.other}
        super().__init__(known | others, presets.OAUTH_NOTICE)
        self._server = LineEdit("Server", placeholder="cloud.example.org")
        self._user = LineEdit("User name", placeholder="Often your email address")
        self._arrange(
            ("Server", self._server), ("User name", self._user), ("Password", self._secret)
        )

    @staticmethod
    def template(preset: presets.Preset) -> str:
        """The preset's URL for this kind of account, if it has one."""
        raise NotImplementedError

    @staticmethod
    def sign_in(workspace: Workspace, given: Given) -> Card:
        raise NotImplementedError

    def is_complete(self) -> bool:
        server = self._hidden() or self._server.text().strip()
        return bool(server and self._user.text().strip() and self.password.text())

    def connection(self) -> Connection:
        server = "" if self._hidden() else self._server.text().strip()
        user, password = self._user.text().strip(), self.password.text()
        given = Given(server, self.provider.value(), user, password, self._allows_plain())
        return partial(self.sign_in, given=given)

    def _hidden(self) -> list[QWidget | QLayout]:
        key = self.provider.value()
        fixed = key not in (OTHER, NEEDS_OAUTH) and "{host}" not in self.template(presets.get(key))
        return [self._server] if fixed else []

    def _is_local(self) -> bool:
        return self.provider.value() == OTHER and on_this_computer(self._server.text())
