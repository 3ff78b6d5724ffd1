"""Deciding what rings now, by comparing stored times with the wall clock.

Ringing writes only to its own table, outside the undo journal.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, func, select

from deskhand_tools.alarms import rows
from deskhand_tools.alarms.alarm import AlarmKind, untitled
from deskhand_tools.calendar import reminders
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import LockedError, NotFoundError
from deskhand_tools.storage.tables.alarms import RingRow, RingState
from deskhand_tools.storage.tables.base import Undoable
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.storage.tables.core import ChangeRow, ImageRow
from deskhand_tools.storage.tables.tasks import TaskRow
from deskhand_tools.tasks import queries as tasks
from deskhand_tools.tasks.task import Task

GRACE = timedelta(minutes=5)  # Any later, and a ring is missed.
EVENT_MEMORY = timedelta(days=7)
LOOK_AHEAD = timedelta(minutes=5)
HORIZONS = tuple(timedelta(days=days) for days in (1, 40, 3660))
LOCK_WAIT_SECONDS = 0.5
KEPT_FOR_AN_ALARM = 20
KEPT_FOR_EVENTS = 5000
OPEN = (RingState.RINGING, RingState.SNOOZED)


@dataclass(frozen=True)
class Ring:
    """One ring of an alarm, or of an event's or task's reminder; `ref` names which.

    Attributes:
        detail: An event's time and place, or when a task is due.
        due: When it was first meant to ring, in the user's zone.
    """

    ref: str
    turn: str
    kind: AlarmKind
    title: str
    detail: str
    due: datetime

    @property
    def can_be_done(self) -> bool:
        return self.kind is AlarmKind.REMINDER and not self.ref.startswith(Kind.EVENT)


@dataclass(frozen=True)
class Due:
    rings: tuple[Ring, ...] = ()
    missed: tuple[Ring, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.rings or self.missed)


@dataclass
class _Plan:
    """What is to be claimed, with the state that each takes, and when to look again."""

    since: datetime
    quiet_until: datetime
    claims: list[tuple[Ring, RingState]] = field(default_factory=list)
    premature: bool = False


class Ringer:
    """Each ring is handed out once, however many processes ask. Use one from one thread.

    While a long import holds the database, rings and answers are kept here and saved afterwards.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._started = self._polled = workspace.clock.now().astimezone(UTC)
        self._quiet: tuple[int, str, datetime] | None = None
        self._newest_event: int | None = None
        self._unsaved: dict[tuple[str, str], tuple[Ring, RingState, datetime]] = {}

    def due(self) -> Due:
        """Claim what rings now. Cheap enough for every second, and safe to retry after an error."""
        zoned, version = self._workspace.clock.now(), self._workspace.database.version()
        now, due = zoned.astimezone(UTC), Due()
        unchanged = self._quiet and self._quiet[:2] == (version, str(zoned.tzinfo))
        is_quiet = self._quiet and unchanged and self._polled <= now < self._quiet[2]
        if self._unsaved or not is_quiet:
            with self._workspace.reading() as ctx:
                plan, newest = self._plan(ctx), ctx.db.scalar(select(func.max(EventRow.id)))
            if plan.claims or plan.premature or self._unsaved:
                try:
                    with self._saving() as ctx:
                        due = _claim(ctx, self._plan(ctx))  # Again, now that no one else can claim.
                except LockedError:
                    due = self._claim_unsaved(plan, now)
            self._quiet = version, str(zoned.tzinfo), plan.quiet_until
            self._newest_event = newest or 0
        self._polled = now
        return due

    def next_ring(self) -> datetime | None:
        """When the next ring is due, which is in the past if one waits. It claims nothing."""
        with self._workspace.reading() as ctx:
            for ahead in HORIZONS:  # The search widens, since a calendar can be dense.
                plan = self._plan(ctx, GRACE, ahead)
                due = [ring.due for ring, state in plan.claims if state is RingState.RINGING]
                if due or plan.quiet_until < ctx.now.astimezone(UTC) + ahead:
                    return min((*due, plan.quiet_until), key=datetime.timestamp)
        return None

    def snooze(self, ring: Ring, minutes: int | None = None) -> datetime:
        """Put a ring off, by default as long as the settings say. Returns when it rings again."""
        now, usual = self._workspace.clock.now(), self._workspace.preferences().snooze_minutes
        until = now.astimezone(UTC) + timedelta(minutes=minutes or usual)
        self._answer(ring, RingState.SNOOZED, until)
        return until.astimezone(now.tzinfo)

    def dismiss(self, ring: Ring) -> None:
        self._answer(ring, RingState.DISMISSED, self._workspace.clock.now())

    def leave(self, ring: Ring) -> None:
        """Silence a ring without dealing with it, so that a single reminder stays overdue."""
        self._answer(ring, RingState.MISSED, self._workspace.clock.now())

    def is_ringing(self, ring: Ring) -> bool:
        """Whether the ring is still neither answered, changed nor cancelled."""
        if unsaved := self._unsaved.get((ring.ref, ring.turn)):
            return unsaved[1] is RingState.RINGING
        with self._workspace.reading() as ctx:
            claim = ctx.db.get(RingRow, (ring.ref, ring.turn))
            return bool(claim and claim.state == RingState.RINGING and _reopened(ctx, claim))

    def _answer(self, ring: Ring, state: RingState, at: datetime) -> None:
        self._unsaved[ring.ref, ring.turn] = ring, state, at
        with suppress(LockedError), self._saving():
            pass

    @contextmanager
    def _saving(self) -> Iterator[Context]:
        with self._workspace.writing(wait_seconds=LOCK_WAIT_SECONDS) as ctx:
            for unsaved in self._unsaved.values():
                _record(ctx, *unsaved)
            yield ctx
        self._unsaved.clear()

    def _claim_unsaved(self, plan: _Plan, now: datetime) -> Due:
        claims = [one for one in plan.claims if (one[0].ref, one[0].turn) not in self._unsaved]
        claims += [
            (ring, _state(now, at))
            for ring, state, at in self._unsaved.values()
            if state is RingState.SNOOZED and at <= now
        ]
        self._unsaved |= {(ring.ref, ring.turn): (ring, state, now) for ring, state in claims}
        return _due(claims)

    def _plan(
        self, ctx: Context, back: timedelta = EVENT_MEMORY, ahead: timedelta = LOOK_AHEAD
    ) -> _Plan:
        now = ctx.now.astimezone(UTC)
        plan = _Plan(now - back, now + ahead)
        plan.premature = bool(ctx.db.scalars(select(RingRow).where(rows.premature(ctx))).first())
        others = (*self._event_rings(ctx, plan), *_task_rings(ctx, plan))
        for at, ring in (*_alarm_rings(ctx), *others, *self._open(ctx)):
            if at > now:
                plan.quiet_until = min(plan.quiet_until, at)
            else:
                plan.claims.append((ring, _state(now, at)))
        return plan

    def _event_rings(self, ctx: Context, plan: _Plan) -> Iterator[tuple[datetime, Ring]]:
        taken = _taken(ctx, plan.since)
        for at, event in reminders.ringing_between(ctx, plan.since, plan.quiet_until):
            ring, at = _event_ring(ctx, event, at), at.astimezone(UTC)
            if (ring.ref, ring.turn) in taken:
                continue
            number = int(event.series_ref[1:])
            # What a server sends leaves no line in the activity log, but it has a new id.
            arrived = self._newest_event is not None and number > self._newest_event
            if (arrived and at < self._polled) or _edited_since(ctx, EventRow, number, at):
                plan.claims.append((ring, RingState.DISMISSED))
            else:
                yield at, ring

    def _open(self, ctx: Context) -> Iterator[tuple[datetime, Ring]]:
        """Snoozed rings, and those that were left unanswered when an earlier run ended."""
        for claim in ctx.db.scalars(select(RingRow).where(RingRow.state.in_(OPEN))):
            snoozed = claim.state == RingState.SNOOZED
            left = claim.at < self._started and ctx.now - claim.at > GRACE
            if (snoozed or left) and (ring := _reopened(ctx, claim)):
                yield claim.at, ring


def _taken(ctx: Context, start: datetime) -> set[tuple[str, ...]]:
    claimed = select(RingRow.source, RingRow.turn).where(RingRow.due >= start)
    return set(map(tuple, ctx.db.execute(claimed.where(~rows.premature(ctx)))))


def _task_rings(ctx: Context, plan: _Plan) -> Iterator[tuple[datetime, Ring]]:
    found = tasks.ringing_between(ctx, plan.since, plan.quiet_until)
    taken = _taken(ctx, plan.since) if found else set()
    for ring in (_task_ring(ctx, task, at) for at, task in found):
        if (ring.ref, ring.turn) in taken:
            continue
        if _edited_since(ctx, TaskRow, int(ring.ref[1:]), ring.due):
            plan.claims.append((ring, RingState.DISMISSED))
        else:
            yield ring.due.astimezone(UTC), ring


def _task_ring(ctx: Context, task: Task, due: datetime) -> Ring:
    detail = f"Due {ctx.phrasing.moment(task.due)}" if task.due else ""
    return Ring(task.ref, f"{due.timestamp():.0f}", AlarmKind.REMINDER, task.title, detail, due)


def _alarm_rings(ctx: Context) -> Iterator[tuple[datetime, Ring]]:
    for stored in rows.current(ctx):
        turns = (stored.overdue(), next(stored.coming(), None)) if stored.row.enabled else ()
        for turn in filter(None, turns):
            at = stored.schedule.instant(turn)
            yield at, _alarm_ring(stored, stored.key(turn), at)


def _alarm_ring(stored: rows.Stored, turn: str, due: datetime) -> Ring:
    kind = AlarmKind(stored.row.kind)
    title = stored.row.label or untitled(kind, timedelta(seconds=stored.row.seconds or 0))
    return Ring(stored.ref, turn, kind, title, "", due.astimezone(stored.ctx.zone))


def _event_ring(ctx: Context, event: agenda.Occurrence, due: datetime) -> Ring:
    detail = ", ".join(filter(None, (ctx.phrasing.span(event.start, event.end), event.location)))
    turn = f"{due.timestamp():.0f}"
    return Ring(event.ref, turn, AlarmKind.REMINDER, event.title, detail, due.astimezone(ctx.zone))


def _reopened(ctx: Context, claim: RingRow) -> Ring | None:
    """The ring of a claim, unless its alarm, event or task has since gone or moved."""
    if claim.source.startswith(Kind.TASK):
        due = tasks.ringing_between(ctx, claim.due - timedelta(seconds=1), claim.due)
        return next((_task_ring(ctx, one, at) for at, one in due if one.ref == claim.source), None)
    if claim.source.startswith(Kind.EVENT):
        found = reminders.ringing_between(ctx, claim.due - timedelta(seconds=1), claim.due)
        events = (event for _, event in found if event.ref == claim.source)
        return next((_event_ring(ctx, event, claim.due) for event in events), None)
    try:
        stored = rows.one(ctx, claim.source)
    except NotFoundError:
        return None
    return _alarm_ring(stored, claim.turn, claim.due) if claim in stored.own_claims() else None


def _edited_since(ctx: Context, table: type[Undoable], row_id: int, moment: datetime) -> bool:
    """Whether the row was made, imported or moved only after that moment."""
    query = select(ChangeRow.id).join(ImageRow, ImageRow.change_id == ChangeRow.id)
    query = query.where(ImageRow.table_name == table.__tablename__, ImageRow.row_id == row_id)
    return bool(ctx.db.scalar(query.where(ChangeRow.at > moment, ChangeRow.at <= ctx.now).limit(1)))


def _claim(ctx: Context, plan: _Plan) -> Due:
    ctx.db.execute(delete(RingRow).where(rows.premature(ctx)))
    for ring, state in plan.claims:
        _record(ctx, ring, state, ctx.now)
    for ref in {ring.ref if ring.ref.startswith(Kind.ALARM) else "" for ring, _ in plan.claims}:
        _forget_old(ctx, ref)
    return _due(plan.claims)


def _state(now: datetime, at: datetime) -> RingState:
    return RingState.MISSED if now - at > GRACE else RingState.RINGING


def _due(claims: list[tuple[Ring, RingState]]) -> Due:
    claims = sorted(claims, key=lambda claim: claim[0].due.timestamp())
    return Due(
        tuple(ring for ring, state in claims if state is RingState.RINGING),
        tuple(ring for ring, state in claims if state is RingState.MISSED),
    )


def _record(ctx: Context, ring: Ring, state: RingState, at: datetime) -> None:
    ctx.db.merge(RingRow(source=ring.ref, turn=ring.turn, due=ring.due, at=at, state=state))


def _forget_old(ctx: Context, alarm_ref: str) -> None:
    """Delete old rings, by number as well as age, so that a clock set ahead cannot wipe all."""
    own = RingRow.source == alarm_ref if alarm_ref else ~RingRow.source.startswith(Kind.ALARM.value)
    kept = KEPT_FOR_AN_ALARM if alarm_ref else KEPT_FOR_EVENTS
    query = select(RingRow.due).where(own).order_by(RingRow.due.desc()).offset(kept).limit(1)
    if oldest := ctx.db.scalar(query):
        ctx.db.execute(
            delete(RingRow).where(own, RingRow.due < min(oldest, ctx.now - EVENT_MEMORY))
        )
