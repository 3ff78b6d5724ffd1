"""Alarms, timers and reminders, and the record of which have rung."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from deskhand_tools.storage.tables.base import Base, Undoable


class RingState(StrEnum):
    RINGING = "ringing"
    SNOOZED = "snoozed"
    DISMISSED = "dismissed"
    MISSED = "missed"


class AlarmRow(Undoable):
    """What the user set. Ringing never writes here, so it cannot get in the way of undo.

    `start` and `skipped` are clock readings in `zone`, or wherever the user is if that is empty.
    A repeat rings only after `since`, when it was last set or switched on. A timer that is
    off has the seconds that were left in `paused`, if it is to go on from there.
    """

    __tablename__ = "alarms"

    kind: Mapped[str]
    label: Mapped[str]
    start: Mapped[str]
    zone: Mapped[str]
    repeat: Mapped[str | None]
    skipped: Mapped[list[str]]
    seconds: Mapped[int | None]
    enabled: Mapped[bool]
    since: Mapped[datetime]
    imported: Mapped[bool]
    paused: Mapped[int | None]


class RingRow(Base):
    """A claim on one ring: whichever process writes the row rings it.

    `source` is the ref of an alarm, event or task, and `turn` tells its rings apart. `at` is when
    it last rang, or will again if it is snoozed.
    """

    __tablename__ = "rings"

    source: Mapped[str] = mapped_column(primary_key=True)
    turn: Mapped[str] = mapped_column(primary_key=True)
    due: Mapped[datetime] = mapped_column(index=True)
    at: Mapped[datetime]
    state: Mapped[str] = mapped_column(index=True)
