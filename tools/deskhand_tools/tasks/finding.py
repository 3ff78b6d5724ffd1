"""Which tasks some words name: by ref, title or list, or the one just spoken of."""

from sqlalchemy import or_

from deskhand_tools.core.finder import Finder, Match
from deskhand_tools.core.result import Kind
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import NotFoundError, QuestionError, ToolError
from deskhand_tools.storage.tables.tasks import TaskRow
from deskhand_tools.tasks import lists, queries, rows
from deskhand_tools.tasks.store import MAX_AT_ONCE
from deskhand_tools.tasks.task import Task
from deskhand_tools.text import matching

MAX_CHOICES = 8
MAX_CANDIDATES = 300
MAX_WORDS = 12
EVERY = frozenset({"all", "both", "every", "everything", "them", "tasks", "todos"})
FINISHED = frozenset({"completed", "done", "finished", "ticked", "checked", "off"})
GENERIC = lists.GENERIC | {"everything", "both", "reminder", "reminders"}


def matches(ctx: Context, words: str, done: bool = False) -> list[Task]:
    """The open or the finished tasks whose titles fit the words best."""
    keys = (matching.keywords(words, GENERIC) or matching.words(words))[:MAX_WORDS]
    # Either end of a word is enough for the first sieve, so that a typing slip gets through.
    ends = [
        or_(*(TaskRow.words.contains(end, autoescape=True) for end in {key[:3], key[-3:]}))
        for key in keys
    ]
    whole = [TaskRow.words.contains(matching.stem(key), autoescape=True) for key in keys]
    query = rows.EVERY.where(queries.DONE if done else queries.OPEN).limit(MAX_CANDIDATES)
    sieves = (
        ([TaskRow.title == words], whole, ends, [or_(*ends)])
        if keys
        else ([TaskRow.title == words],)
    )
    for sieve in sieves:
        pool = rows.load(ctx, query.where(*sieve))
        if found := _best(words, pool):
            return found
    return []


def pick(ctx: Context, words: str, done: bool = False, with_others: bool = False) -> list[Task]:
    """One task, or all of a group such as "all overdue tasks". Asks if several could be meant.

    Finished tasks come first if `done`. `with_others` adds what other features offer to tick off.
    """
    if rows.REF.fullmatch(words.lower()):
        return [rows.get(ctx, words)]
    others = queries.others(ctx) if with_others else []
    if by_ref := [one for one in others if one.ref == words.lower()]:
        return by_ref
    found = _best(words, [*matches(ctx, words, done), *others])
    if not any(_is_titled(one, words) for one in found):
        if (group := _group(ctx, words)) is not None:
            return group
        if not matching.keywords(words, GENERIC) and (matching.words(words) or not words):
            found = _pointed_at(ctx, others, done)
    found = found or matches(ctx, words, not done)
    if not found:
        raise NotFoundError(f"No task matches {words!r}.", retry="Call list_tasks to see them.")
    if len(found) > 1:
        choices = [(one.item(ctx).line(), one.ref) for one in found[:MAX_CHOICES]]
        raise QuestionError("Which task do you mean?", "task", choices)
    return found


def _best(words: str, pool: list[Task]) -> list[Task]:
    exact = [one for one in pool if _is_titled(one, words)]
    return exact or matching.best(words, ((one, one.title) for one in pool), GENERIC)


def _is_titled(task: Task, words: str) -> bool:
    own = matching.keywords(task.title)
    return task.title == words or (bool(own) and own == matching.keywords(words))


def _pointed_at(ctx: Context, others: list[Task], done: bool) -> list[Task]:
    """What "it" means: the task last shown, or else any."""
    for ref in ctx.recent:
        if rows.REF.fullmatch(ref):
            return [rows.get(ctx, ref)]
        if shown := [one for one in others if one.ref == ref]:
            return shown
    return (queries.finished if done else queries.unfinished)(ctx, MAX_CHOICES)


def _group(ctx: Context, words: str) -> list[Task] | None:
    """The tasks of "everything", "finished tasks" or "the shopping list"; None for other words."""
    said = set(matching.words(words))
    if not said & (EVERY | {"list"}) and not (said and said <= FINISHED | {"overdue"}):
        return None
    name = [it for it in matching.keywords(words, GENERIC) if it not in {*FINISHED, "overdue"}]
    within = lists.find(ctx, " ".join(name)) if name else None
    if name and not within:
        return None
    if said & {"them", "both"} and not name:
        return [rows.get(ctx, ref) for ref in ctx.recent if rows.REF.fullmatch(ref)] or None
    query = rows.EVERY.where(queries.DONE if said & FINISHED else queries.OPEN)
    query = query.filter_by(list_id=within.id) if within else query
    found = rows.load(ctx, query.order_by(*queries.SOONEST_FIRST).limit(MAX_AT_ONCE + 1))
    found = [one for one in found if "overdue" not in said or one.is_overdue(ctx.now)]
    if len(found) > MAX_AT_ONCE:
        raise ToolError(f"That is over {MAX_AT_ONCE:,} tasks, the most for one step. Name a list.")
    if not found:
        raise NotFoundError("There are no such tasks.")
    return found


def _search(ctx: Context, words: str) -> list[Match]:
    found = [rows.get(ctx, words)] if rows.REF.fullmatch(words) else matches(ctx, words)
    today = ctx.now.date()
    return [
        Match(one.item(ctx), one.due or today, one.due or today, bool(one.repeat)) for one in found
    ]


FINDERS = (Finder(Kind.TASK, _search),)
