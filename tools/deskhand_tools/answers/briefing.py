"""A day on one card, from the parts that the features declare."""

from dataclasses import replace

from deskhand_tools.calendar.queries import periods
from deskhand_tools.core.briefing import Part
from deskhand_tools.core.feature import declared
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.text.distances import NEAR_DAYS


def card(ctx: Context, phrase: str = "") -> Card:
    """The briefing for the day that the phrase names, or for the first day of its period."""
    today = ctx.now.date()
    days = list(periods.read(ctx, phrase).days()) if phrase else [today]
    day = today if today in days else days[0]
    parts: list[Part] = [brief(ctx, day) for brief in declared(ctx.workspace.features, "briefers")]
    filled = [part for part in parts if part.items]
    name = ctx.phrasing.day(day)
    items = tuple(_under(part.title, item, name) for part in filled for item in part.items)
    notes = [f"{part.title}: and {part.more:,} more." for part in filled if part.more]
    notes += (note for part in parts for note in part.notes)
    if days[1:]:
        notes.append("A briefing covers one day.")
    if near := NEAR_DAYS.get((day - today).days):
        name = f"{near.capitalize()}, {name},"
    summary = _joined([part.summary for part in filled])
    headline = f"{name} has {summary}" if summary else f"{name} is clear"
    return Card(headline, items, tuple(notes), is_answer=True)


def _under(section: str, item: Item, day: str) -> Item:
    """With no heading for its day, a row of another day names that above its time."""
    own = item.day.rpartition(", ")[2]
    time = item.time if own in ("", day) else f"{own}\n{item.time}".removesuffix("\nAny time")
    return replace(item, section=section, day="", time=time)


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
