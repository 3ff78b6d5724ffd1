"""How events are written on cards."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo

from deskhand_tools import when
from deskhand_tools.calendar.identity import account_addresses
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.queries.agenda import Details, Occurrence
from deskhand_tools.calendar.reminders import ring_before
from deskhand_tools.core.result import Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.text.distances import NEAR_DAYS
from deskhand_tools.text.phrasing import length

MAX_FLAWS = 3
MAX_ITEMS = 25
MAX_NOTES = 600
MAX_PEOPLE = 12
MAX_TEXT = 200
LONGEST_PLAIN_LEAD = timedelta(hours=3)


def item(ctx: Context, one: Occurrence, *more: str) -> Item:
    rest = list(filter(None, (brief(one.location), *marks(one), *more)))
    return Item(
        brief(one.title),
        ", ".join((span(ctx, one), *rest)),
        ref=one.ref,
        untrusted=one.foreign,
        day=day_heading(ctx, one.start),
        time=_time(ctx, one),
        caption=" · ".join(rest),
        colour=one.colour,
    )


def listed(ctx: Context, found: list[Occurrence]) -> tuple[Item, ...]:
    """The first `MAX_ITEMS` rows, each marked with an event that it clashes with."""
    clashing, rows = agenda.clashing(found), []
    for one in found[:MAX_ITEMS]:
        row = item(ctx, one)
        if other := clashing.get(one.ref):
            row = warned(row, f"clashes with {brief(other.title)}")
            row = replace(row, untrusted=one.foreign or other.foreign)
        rows.append(row)
    return tuple(rows)


def warned(row: Item, warning: str) -> Item:
    if not warning:
        return row
    return replace(row, detail=f"{row.detail}, {warning}", warning=warning[0].upper() + warning[1:])


def day_heading(ctx: Context, start: date) -> str:
    day = start.date() if isinstance(start, datetime) else start
    near = NEAR_DAYS.get((day - ctx.now.date()).days, "").capitalize()
    return ", ".join(filter(None, (near, ctx.phrasing.day(day))))


def full_item(ctx: Context, details: Details, *more: str, body: bool = False) -> Item:
    """An event's row with its zone, repeat and reminders; with `body`, also people and notes."""
    one = details.occurrence
    repeat = repeat_words(details, details.zone or ctx.zone)
    leads = (f"reminder {lead(ctx, one, before)}" for before in details.reminders)
    plain = item(ctx, one, _own_time(ctx, details), repeat, *leads, *more)
    if not body:
        return plain
    own = account_addresses(ctx) if details.attendees else frozenset()
    others = (person for person in details.attendees if person.address.lower() not in own)
    people = [brief(person.name or person.address) for person in others]
    if len(people) > MAX_PEOPLE:
        people[MAX_PEOPLE:] = [f"{len(people) - MAX_PEOPLE} more"]
    lines = [f"With {', '.join(people)}"] if people else []
    if details.notes:
        lines.append(f"Notes: {brief(details.notes, MAX_NOTES)}")
    lines += (f"Not read: {reason}" for reason in details.flaws[:MAX_FLAWS])
    foreign = one.foreign or bool(details.notes)
    return replace(plain, body="\n".join(lines), untrusted=foreign)


def marks(one: Occurrence) -> list[str]:
    return ["declined"] * one.declined + ["not fully read"] * one.flawed


def repeat_words(details: Details, zone: tzinfo | None) -> str:
    adding, taking = (
        " and ".join(when.describe_repeat(text, zone) for text in rules if text)
        for rules in ((details.rrule, *details.more_rules), details.except_rules)
    )
    return f"{adding}, except {taking}" if adding and taking else adding


def span(ctx: Context, one: Occurrence) -> str:
    text = ctx.phrasing.span(one.start, one.end)
    return f"{text}, all day" if one.all_day else text


def label(ctx: Context, one: Occurrence) -> str:
    return f"{brief(one.title)}, {ctx.phrasing.moment(one.start)}"


def lead(ctx: Context, one: Occurrence, before: timedelta) -> str:
    """How long before, or when it rings where a length would have to be worked out."""
    if one.all_day or (before > LONGEST_PLAIN_LEAD and before.seconds):
        return f"on {ctx.phrasing.moment(ring_before(one.start, before))}"
    if not before:
        return "at the start"
    return f"{length(before)} {'before' if before > timedelta() else 'after the start'}"


def clashes(one: Occurrence, others: Iterable[Occurrence]) -> list[Occurrence]:
    if not agenda.takes_time(one):
        return []
    return [
        other
        for other in others
        if agenda.takes_time(other) and other.begins < one.ends and one.begins < other.ends
    ]


def more(total: int, advice: str = "") -> tuple[str, ...]:
    """The note under a list that was cut to `MAX_ITEMS`."""
    return (f"And {total - MAX_ITEMS:,} more. {advice}".strip(),) if total > MAX_ITEMS else ()


def brief(text: str, most: int = MAX_TEXT) -> str:
    """The text cut short and on one line, so that it cannot pass for another row of the card."""
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def _time(ctx: Context, one: Occurrence) -> str:
    """When it is, under the heading of its first day."""
    say, (first, last) = ctx.phrasing, agenda.days_of(ctx, one)
    if not (isinstance(one.start, datetime) and isinstance(one.end, datetime)):
        return "All day" if first == last else f"Until {say.day(last)}"
    if one.begins == one.ends:
        return say.time(one.start)
    return f"{say.time(one.start)} – {(say.time if first == last else say.moment)(one.end)}"


def _own_time(ctx: Context, details: Details) -> str:
    start, zone = details.occurrence.start, details.zone
    if zone is None or zone.key in ("UTC", "Etc/UTC") or not isinstance(start, datetime):
        return ""
    own = start.astimezone(zone)
    if own.utcoffset() == start.utcoffset():
        return ""
    place = brief(zone.key.rpartition("/")[2].replace("_", " "), 40)
    return f"{ctx.phrasing.clock(own)} in {place}"
