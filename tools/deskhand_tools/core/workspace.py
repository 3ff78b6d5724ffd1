"""What tools work on: the long-lived `Workspace`, and the `Context` of one transaction."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from deskhand_tools.core.clock import Clock
from deskhand_tools.core.feature import Feature
from deskhand_tools.core.preferences import Preferences
from deskhand_tools.storage.database import Database
from deskhand_tools.text.phrasing import Phrasing

if TYPE_CHECKING:
    from deskhand_tools.accounts.secrets import Secrets
    from deskhand_tools.mail.link import Link
    from deskhand_tools.matrix.client.link import ChatLink
    from deskhand_tools.network.backend import Network
    from deskhand_tools.when import ParseContext


@dataclass
class Workspace:
    """Shared by every thread. Scenarios and tests assign their own `network` and the like."""

    database: Database
    features: Sequence[Feature]
    clock: Clock = field(default_factory=Clock)
    preferences: Callable[[], Preferences] = Preferences

    @cached_property
    def network(self) -> Network:
        from deskhand_tools.network.backend import system_network

        return system_network()

    @cached_property
    def mail_link(self) -> Link:
        from deskhand_tools.mail.link import ServerLink

        return ServerLink(self)

    @cached_property
    def chat_link(self) -> ChatLink:
        from deskhand_tools.matrix.client.link import MatrixLink

        return MatrixLink(self)

    @cached_property
    def secrets(self) -> Secrets:
        from deskhand_tools.accounts.secrets import Secrets

        return Secrets()

    @contextmanager
    def reading(self, recent: tuple[str, ...] = ()) -> Iterator[Context]:
        with self.database.reading() as db:
            yield self._context(db, recent)

    @contextmanager
    def writing(
        self, recent: tuple[str, ...] = (), wait_seconds: float | None = None
    ) -> Iterator[Context]:
        """A transaction for bookkeeping, such as ringing and fetching: no undo, no log line.

        The user's own changes go through the toolbox instead.
        """
        with self.database.writing(wait_seconds) as db:
            yield self._context(db, recent)

    def _context(self, db: Session, recent: tuple[str, ...]) -> Context:
        return Context(self, db, self.clock.now(), self.preferences(), recent)


@dataclass(frozen=True)
class Context:
    """`recent` holds the refs that the conversation has shown, the latest card's first."""

    workspace: Workspace
    db: Session
    now: datetime
    preferences: Preferences
    recent: tuple[str, ...] = ()

    @property
    def zone(self) -> ZoneInfo:
        assert isinstance(self.now.tzinfo, ZoneInfo)
        return self.now.tzinfo

    @property
    def phrasing(self) -> Phrasing:
        return Phrasing(self.now, self.preferences.twelve_hour)

    @property
    def setting(self) -> ParseContext:
        return self.preferences.time_setting(self.now)
