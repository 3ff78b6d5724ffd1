"""The user's calendars: listing, adding, renaming, colouring, hiding and deleting them."""

import re
from dataclasses import dataclass

from sqlalchemy import select

from deskhand_tools.calendar.changes.writes import Batch, Edit, commit
from deskhand_tools.core.result import Card, Item, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError, QuestionError, ToolError
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow
from deskhand_tools.text import matching
from deskhand_tools.text.phrasing import count

DEFAULT_NAME = "Personal"
MAX_NAME = 100
COLOURS = ("#3b82f6", "#16a34a", "#ea580c", "#9333ea", "#db2777", "#0d9488", "#ca8a04", "#64748b")
GENERIC = ("calendar", "default", "main")


@dataclass(frozen=True)
class Calendar:
    id: int
    name: str
    colour: str
    shown: bool
    read_only: bool
    account_id: int | None


def every(ctx: Context) -> list[Calendar]:
    """The calendars in the order they were added. There is none until something needs one."""
    return [_calendar(row) for row in ctx.db.scalars(select(CalendarRow).order_by(CalendarRow.id))]


def get(ctx: Context, calendar_id: int) -> Calendar:
    return _calendar(_row(ctx, calendar_id))


def default(ctx: Context) -> Calendar:
    """Where new events go. If there is no calendar for them yet, one is added."""
    return usual(ctx) or local(ctx)


def usual(ctx: Context) -> Calendar | None:
    """The preferred calendar, or else the first shown in an account, or else the first here."""
    wanted = ctx.preferences.default_calendar.casefold()
    usable = [one for one in every(ctx) if not one.read_only]
    preferred = [one for one in usable if one.name.casefold() == wanted]
    connected = [one for one in usable if one.account_id and one.shown]
    return next(iter(preferred + connected + [one for one in usable if not one.account_id]), None)


def local(ctx: Context, name: str = "", colour: str = "") -> Calendar:
    """The calendar of that name on this computer, or the first; it is added if there is none."""
    name = _tidy(name)[:MAX_NAME]
    known = [one for one in every(ctx) if not one.account_id and not one.read_only]
    found = next((one for one in known if not name or one.name.casefold() == name.casefold()), None)
    return found or _calendar(_add(ctx, name or DEFAULT_NAME, colour))


def named(ctx: Context, words: str) -> Calendar:
    known = every(ctx)
    exact = [one for one in known if one.name.casefold() == words.casefold()]
    if not exact and not matching.keywords(words, (*GENERIC, DEFAULT_NAME.casefold())):
        return default(ctx)
    found = exact or matching.best(words, ((one, one.name) for one in known), GENERIC)
    if len(found) == 1 or exact:
        return found[0]
    names = [one.name for one in found or known if not one.read_only] or [DEFAULT_NAME]
    question = "Which calendar?" if found else f"There is no calendar {words!r}. Which one, then?"
    raise QuestionError(question, "calendar", ((name, name) for name in names))


def create(ctx: Context, name: str, colour: str = "") -> Result:
    row = _add(ctx, _free_name(ctx, name), _checked(colour) if colour else "")
    return _receipt("Calendar added", row)


def change(ctx: Context, calendar_id: int, name: str | None = None, colour: str = "") -> Result:
    """Rename or recolour it. For a calendar in an account, only this computer's label changes."""
    row = _row(ctx, calendar_id)
    if name is not None and name != row.name:
        row.name = _free_name(ctx, name, calendar_id)
    if colour:
        row.colour = _checked(colour)
    return _receipt("Calendar changed", row)


def show(ctx: Context, calendar_id: int, shown: bool) -> Result:
    row = _row(ctx, calendar_id)
    row.shown = shown
    return _receipt("Calendar shown" if shown else "Calendar hidden", row)


def delete(ctx: Context, calendar_id: int) -> Result | Proposal:
    """Delete it with its events."""
    row = _row(ctx, calendar_id)
    if row.account_id:
        raise ToolError(f"{row.name!r} belongs to an account. Hide it, or disconnect the account.")
    query = select(EventRow.uid, EventRow.text, EventRow.foreign).filter_by(calendar_id=row.id)
    edits = tuple(
        Edit(row.id, uid, text, None, foreign) for uid, text, foreign in ctx.db.execute(query)
    )
    events = count(len(edits), "event")
    card = Card("Calendar deleted", notes=(f"{row.name}, with {events}.",))
    question = f"Delete the calendar {row.name!r} and its {events}?"
    return commit(ctx, Batch(edits, card, question, "Delete calendar", row.id), len(edits))


def is_colour(text: str) -> bool:
    return re.fullmatch(r"#[0-9a-fA-F]{6}", text) is not None


def _add(ctx: Context, name: str, colour: str) -> CalendarRow:
    used = [one.colour for one in every(ctx)]
    row = CalendarRow(name=name, colour=colour or min(COLOURS, key=used.count))
    ctx.db.add(row)
    ctx.db.flush()
    return row


def _free_name(ctx: Context, name: str, own_id: int | None = None) -> str:
    name = _tidy(name)
    if not 0 < len(name) <= MAX_NAME:
        raise ToolError(f"Give the calendar a name of 1 to {MAX_NAME} characters.")
    if any(one.name.casefold() == name.casefold() and one.id != own_id for one in every(ctx)):
        raise ToolError(f"There is already a calendar {name!r}. Choose another name.")
    return name


def _tidy(name: str) -> str:
    return " ".join(name.split())


def _checked(colour: str) -> str:
    if not is_colour(colour):
        raise ToolError(f"{colour[:20]!r} is not a colour. Write it like {COLOURS[0]}.")
    return colour.lower()


def _row(ctx: Context, calendar_id: int) -> CalendarRow:
    row = ctx.db.get(CalendarRow, calendar_id)
    if row is None:
        raise NotFoundError("That calendar no longer exists. Choose another.")
    return row


def _calendar(row: CalendarRow) -> Calendar:
    return Calendar(row.id, row.name, row.colour, row.shown, row.read_only, row.account_id)


def _receipt(headline: str, row: CalendarRow) -> Result:
    return Result(Card(headline, (Item(row.name),)))
