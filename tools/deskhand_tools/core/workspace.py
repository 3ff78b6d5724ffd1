"""What tools work on: the long-lived `Workspace`, and the `Context` of one transaction."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Generic, TypeVar
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from deskhand_tools.core.clock import Clock
from deskhand_tools.core.feature import Feature
from deskhand_tools.core.preferences import Preferences
from deskhand_tools.storage.database import Database
from deskhand_tools.text.phrasing import Phrasing

if TYPE_CHECKING:
    from deskhand_tools.when import ParseContext


T = TypeVar("T")


@dataclass(slots=True)
class Workspace:
    """The database, features, clock and preferences that every thread shares."""

    database: Database
    features: Sequence[Feature]
    clock: Clock = field(default_factory=Clock)
    preferences: Callable[[], Preferences] = Preferences
    services: dict[Service[Any], Any] = field(default_factory=dict, init=False)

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

    def external_tools(self) -> list[Any]:
        """The `ExternalTool`s that the user has connected. None has the name of a declared tool."""
        sources = (it.external_tools for it in self.features if it.external_tools)
        return [tool for source in sources for tool in source(self)]

    def close(self) -> None:
        """End what its services have started, and close the database."""
        for service, made in list(self.services.items()):
            if service.close:
                service.close(made)
        self.database.close()

    def _context(self, db: Session, recent: tuple[str, ...]) -> Context:
        return Context(self, db, self.clock.now(), self.preferences(), recent)


@dataclass(frozen=True)
class Service(Generic[T]):
    """Something that each workspace has one of, such as the keyring, made on first use."""

    make: Callable[[Workspace], T]
    close: Callable[[T], object] | None = None

    def of(self, workspace: Workspace) -> T:
        if self not in workspace.services:
            # Two threads may both make one. Both then get the first.
            workspace.services.setdefault(self, self.make(workspace))
        service: T = workspace.services[self]
        return service

    def override(self, workspace: Workspace, service: T) -> None:
        """Give the workspace another one, as scenarios and tests do."""
        workspace.services[self] = service


@dataclass(frozen=True)
class Context:
    """One transaction. `recent` holds the refs that the conversation showed, the latest first."""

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
