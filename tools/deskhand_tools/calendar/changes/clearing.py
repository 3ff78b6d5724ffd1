"""Working out which events a request to delete covers."""

from deskhand_tools.calendar import rows
from deskhand_tools.calendar.changes.deleting import Targets, delete, delete_many
from deskhand_tools.calendar.fields import Scope
from deskhand_tools.calendar.queries import agenda, finding
from deskhand_tools.calendar.queries.agenda import GENERIC, Occurrence
from deskhand_tools.calendar.queries.periods import Period
from deskhand_tools.calendar.recurrence.plan import DUSK
from deskhand_tools.core.result import Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError
from deskhand_tools.text import matching
from deskhand_tools.text.phrasing import count

EVERYTHING = {"agenda", "appointments", "calendar", "events", "everything", "meetings", "plans"}
EVERYTHING |= {"day", "entire", "schedule", "whole"}


def clear(ctx: Context, event: str, when: str, scope: str) -> Result | Proposal:
    if rows.REF.fullmatch(event):
        return delete(ctx, finding.find_one(ctx, event, when).ref, Scope(scope or Scope.ONE))
    name, period = finding.split(ctx, event, when)
    named = bool(matching.keywords(name, GENERIC | EVERYTHING))
    words = set(matching.words(name))
    sweeping = not named and "series" not in words and bool(words & EVERYTHING or "all" in words)
    if period and (sweeping or not event) and not period.is_moment:
        return _clear_period(ctx, period.occurrences(ctx), period)
    if sweeping and not period and not words & {"them", "these", "those"}:
        return _clear_upcoming(ctx)
    every = finding.means_all(event)
    if named and period and scope != Scope.FOLLOWING and (every or len(list(period.days())) > 1):
        found = finding.in_period(ctx, name, period)
        found = [one for one in found if not finding.names_someone_else(ctx, name, one)]
        if every or len({one.series_ref for one in found}) == 1:
            return _clear_period(ctx, found, period)
    if named and every and not period:
        return _clear_matches(ctx, name)
    one = finding.find_one(ctx, event, when)
    return delete(ctx, one.ref, Scope(scope or (Scope.ALL if every else Scope.ONE)))


def _clear_period(ctx: Context, found: list[Occurrence], period: Period) -> Result | Proposal:
    """Delete what starts in the period. A holiday that runs through it is kept."""
    windows = period.windows()
    inside = [
        one
        for one in found
        if any(start <= one.begins < end for start, end in windows)
        and (not one.all_day or one.ends <= windows[-1][1])
    ]
    if not inside:
        raise NotFoundError(f"There is nothing to delete {period.during(ctx)}.")
    longer = len(found) - len(inside)
    notes = (f"Kept {count(longer, 'event')} reaching beyond that time.",) if longer else ()
    return _delete(ctx, [rows.locate(ctx, one.ref) for one in inside], Scope.ONE, notes)


def _clear_upcoming(ctx: Context) -> Result | Proposal:
    now, targets = rows.in_utc(ctx.now), []
    for item in rows.stored(ctx, rows.near(now, DUSK)):
        if instance := next(item.plan.instances(ctx.zone, now), None):
            targets.append((item, instance))
    if not targets:
        raise NotFoundError("There are no upcoming events to delete.")
    return _delete(ctx, targets, Scope.FOLLOWING, ("Past events are kept.",), ask=True)


def _clear_matches(ctx: Context, name: str) -> Result | Proposal:
    found = agenda.search(ctx, name)
    coming = [one for one in found if not agenda.is_over(ctx, one)] or found
    if not coming:
        raise NotFoundError(
            f"No event matches {name.strip()!r}.", retry="List the events, or use other words."
        )
    past = len(found) - len(coming)
    notes = (f"Kept {count(past, 'past event')}.",) if past else ()
    targets = [rows.locate(ctx, one.ref) for one in coming]
    # Words that fit only one changed occurrence, or only in part, do not settle a deletion.
    doubtful = any(finding.names_someone_else(ctx, name, one) for one in coming) or any(
        item.plan.master and instance.entry.title != item.plan.master.title
        for item, instance in targets
    )
    return _delete(ctx, targets, Scope.ALL, notes, ask=doubtful)


def _delete(
    ctx: Context, targets: Targets, scope: Scope, notes: tuple[str, ...], ask: bool = False
) -> Result | Proposal:
    """Delete all but the read-only. If all are, the write refuses and names the calendar."""
    allowed = [(item, instance) for item, instance in targets if not item.read_only] or targets
    if kept := len(targets) - len(allowed):
        notes += (f"Kept {count(kept, 'event')} in read-only calendars.",)
    return delete_many(ctx, allowed, scope, notes, ask)
