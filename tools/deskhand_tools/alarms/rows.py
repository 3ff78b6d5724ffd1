"""A stored alarm together with the record of its rings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, String, cast, exists, select

from deskhand_tools.alarms.alarm import Alarm, AlarmKind
from deskhand_tools.alarms.schedule import Schedule, name
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError
from deskhand_tools.storage.tables.alarms import AlarmRow, RingRow, RingState

REF = re.compile(rf"{Kind.ALARM}([0-9]{{1,15}})")
SOURCE = Kind.ALARM.value + cast(AlarmRow.id, String)
ANSWERED = {RingState.DISMISSED, RingState.SNOOZED}
LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Stored:
    ctx: Context
    row: AlarmRow
    claims: list[RingRow]

    @property
    def ref(self) -> str:
        return f"{Kind.ALARM}{self.row.id}"

    @property
    def schedule(self) -> Schedule:
        row = self.row
        zone = ZoneInfo(row.zone) if row.zone else self.ctx.zone
        return Schedule(datetime.fromisoformat(row.start), zone, row.repeat, frozenset(row.skipped))

    def key(self, turn: datetime) -> str:
        """The name of a turn's claim. It changes when the alarm is set anew, and back on undo."""
        return f"{name(turn)} {self._setting}"

    def coming(self) -> Iterator[datetime]:
        """The turns ahead, less any that rang before the clock or the zone went back."""
        taken = {claim.turn for claim in self.claims}
        return (turn for turn in self.schedule.after(self.ctx.now) if self.key(turn) not in taken)

    def overdue(self) -> datetime | None:
        """The latest turn that has come, if nobody has claimed it."""
        now = self.ctx.now.astimezone(UTC)
        since = self.row.since if self.row.repeat else LONG_AGO
        floor = max((since, *(claim.due for claim in self.claims if claim.due <= now)))
        turn = self.schedule.latest(floor, now) if self.row.enabled else None
        taken = turn and any(claim.turn == self.key(turn) for claim in self.claims)
        return None if taken else turn

    def own_claims(self) -> list[RingRow]:
        """The claims made since it was last set, the latest first; none if it is off."""
        own = (claim for claim in self.claims if claim.turn.endswith(self._setting))
        return sorted(own, key=lambda claim: claim.due, reverse=True) if self.row.enabled else []

    def alarm(self) -> Alarm:
        row, schedule, zone = self.row, self.schedule, self.ctx.zone
        turn, claims = next(self.coming(), None), self.own_claims()
        shown = schedule.instant(turn or schedule.start).astimezone(zone)
        plain = next(replace(schedule, skipped=frozenset()).after(self.ctx.now), None)
        snoozes = [claim.at for claim in claims if claim.state == RingState.SNOOZED]
        is_over = row.kind == AlarmKind.REMINDER and row.enabled and not (row.repeat or turn)
        return Alarm(
            id=row.id,
            kind=AlarmKind(row.kind),
            label=row.label,
            time=shown,
            next=shown if turn and row.enabled else None,
            repeat=schedule.repeat_from(turn or schedule.start),
            enabled=row.enabled,
            length=timedelta(seconds=row.seconds) if row.seconds else None,
            zone=schedule.zone if row.zone else None,
            skipping=plain is not None and name(plain) in schedule.skipped,
            rang=min(claims[0].at, self.ctx.now).astimezone(zone) if claims else None,
            snoozed_until=min(snoozes).astimezone(zone) if snoozes else None,
            foreign=row.imported,
            paused=timedelta(seconds=row.paused) if row.paused else None,
            overdue=is_over and not {claim.state for claim in claims} & ANSWERED,
        )

    @property
    def _setting(self) -> str:
        return f"{self.row.start} {self.row.since.timestamp():.3f}"


def current(ctx: Context) -> list[Stored]:
    """All but the timers and reminders that rang and were dealt with days ago."""
    answered = exists().where(
        RingRow.source == SOURCE,
        RingRow.turn.startswith(AlarmRow.start),
        (RingRow.state == RingState.DISMISSED)
        | ((RingRow.state == RingState.MISSED) & (AlarmRow.kind == AlarmKind.TIMER)),
        RingRow.at < ctx.now - timedelta(days=2),
    )
    return _load(
        ctx,
        (AlarmRow.kind == AlarmKind.ALARM)
        | AlarmRow.repeat.is_not(None)
        | AlarmRow.paused.is_not(None)
        | ~answered,
    )


def one(ctx: Context, alarm: int | str) -> Stored:
    """The alarm with that id or ref."""
    match = REF.fullmatch(alarm if isinstance(alarm, str) else f"{Kind.ALARM}{alarm}")
    found = _load(ctx, AlarmRow.id == int(match[1])) if match else []
    if not found:
        raise NotFoundError("That alarm is no longer there.", retry="List the alarms.")
    return found[0]


def premature(ctx: Context) -> ColumnElement[bool]:
    """Rings that were written off as missed while the system's clock was ahead."""
    return (RingRow.state == RingState.MISSED) & (RingRow.due > ctx.now)


def _load(ctx: Context, condition: ColumnElement[bool]) -> list[Stored]:
    claims = defaultdict(list)
    wanted = RingRow.source.in_(select(SOURCE).where(condition))
    for claim in ctx.db.scalars(select(RingRow).where(wanted, ~premature(ctx))):
        claims[claim.source].append(claim)
    found = ctx.db.scalars(select(AlarmRow).where(condition).order_by(AlarmRow.id))
    return [Stored(ctx, row, claims[f"{Kind.ALARM}{row.id}"]) for row in found]
