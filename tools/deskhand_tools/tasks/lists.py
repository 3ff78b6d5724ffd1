"""The task lists: finding, adding, renaming and deleting them."""

from dataclasses import dataclass

from sqlalchemy import select, update

from deskhand_tools.core.result import Card, Item, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError, ToolError
from deskhand_tools.storage.tables.tasks import TaskListRow, TaskRow
from deskhand_tools.text import matching
from deskhand_tools.text.phrasing import count
from deskhand_tools.text.plain import one_line, storable

MAX_NAME = 100
MAX_LISTS = 500
COLOURS = ("#16a34a", "#ea580c", "#9333ea", "#db2777", "#0d9488", "#ca8a04", "#64748b")
# Words for any list or task, which name none.
GENERIC = frozenset("do dos list lists task tasks todo todos item items thing things".split())


@dataclass(frozen=True)
class TaskList:
    id: int | None
    name: str
    colour: str
    account_id: int | None = None
    read_only: bool = False


INBOX = TaskList(None, "Inbox", "#3b82f6")


def every(ctx: Context) -> list[TaskList]:
    """The Inbox, and then the others in the order they were added."""
    table = TaskListRow
    query = select(table.id, table.name, table.colour, table.account_id, table.read_only)
    return [INBOX, *(TaskList(*row) for row in ctx.db.execute(query.order_by(table.id)))]


def find(ctx: Context, words: str) -> TaskList | None:
    """The list with just that name, give or take endings and words such as "my" and "list"."""
    known, wanted = every(ctx), _stems(words)
    exact = [one for one in known if one.name.casefold() == words.casefold()]
    return next(
        iter(exact or [one for one in known if wanted and _stems(one.name) == wanted]), None
    )


def named(ctx: Context, words: str) -> TaskList:
    """The list that the words name, which is added if it is new. "My to-do list" is the Inbox."""
    if found := find(ctx, words):
        return found
    if not _stems(words) and (not words or matching.words(words)):
        return INBOX
    name = words.split()
    name = name[1:] if name[0].lower() in ("my", "the", "our") else name
    name = name[:-1] if name[-1].lower() == "list" else name
    text = " ".join(name)
    return _add(ctx, text[:1].upper() + text[1:])


def called(ctx: Context, name: str, colour: str = "") -> TaskList:
    """The list with exactly that name, as a file gives it. It is added if it is new."""
    name = tidied(name)
    known = (one for one in every(ctx) if one.name.casefold() == name.casefold())
    return next(known, None) or _add(ctx, name, colour)


def tidied(name: str) -> str:
    """A name from a file or a server, as a list would have it."""
    return one_line(storable(name))[:MAX_NAME].strip() or INBOX.name


def add(ctx: Context, name: str) -> Result:
    return Result(Card("List added", (Item(_add(ctx, name).name),)))


def rename(ctx: Context, list_id: int, name: str) -> Result:
    row = _row(ctx, list_id)
    row.name = _checked(ctx, name, list_id)
    return Result(Card("List renamed", (Item(row.name),)))


def delete(ctx: Context, list_id: int) -> Result:
    """Delete a list. Its tasks move to the Inbox."""
    row = _row(ctx, list_id)
    if row.account_id:
        raise ToolError(f"{row.name!r} belongs to an account. Delete it with your provider.")
    moving = update(TaskRow).filter_by(list_id=list_id).values(list_id=None).returning(TaskRow.id)
    moved = len(ctx.db.scalars(moving).all())
    ctx.db.delete(row)
    detail = f"{count(moved, 'task')} moved to the {INBOX.name}" if moved else ""
    return Result(Card("List deleted", (Item(row.name, detail),)))


def check(ctx: Context, list_id: int | None) -> None:
    """Raise if the list has been deleted meanwhile."""
    if list_id is not None:
        _row(ctx, list_id)


def _stems(words: str) -> set[str]:
    return set(map(matching.stem, matching.keywords(words, GENERIC)))


def _add(ctx: Context, name: str, colour: str = "") -> TaskList:
    others = len(every(ctx)) - 1
    if others >= MAX_LISTS:
        raise ToolError(f"There are {MAX_LISTS} task lists, which is the limit.")
    row = TaskListRow(name=_checked(ctx, name), colour=colour or COLOURS[others % len(COLOURS)])
    ctx.db.add(row)
    ctx.db.flush()
    return TaskList(row.id, row.name, row.colour)


def _checked(ctx: Context, name: str, own_id: int = 0) -> str:
    name = one_line(storable(name))
    if not 0 < len(name) <= MAX_NAME:
        raise ToolError(f"A list needs a name of up to {MAX_NAME} characters.")
    if any(one.name.casefold() == name.casefold() and one.id != own_id for one in every(ctx)):
        raise ToolError(f"There is a list called {name!r} already.")
    return name


def _row(ctx: Context, list_id: int) -> TaskListRow:
    if row := ctx.db.get(TaskListRow, list_id):
        return row
    raise NotFoundError("That list is no longer there.")
