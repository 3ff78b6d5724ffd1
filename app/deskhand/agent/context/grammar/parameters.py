"""Which optional parameters a narrowed model may give, and which it must.

A small model fills every one that it is allowed, with whatever word is at hand.
"""

from itertools import pairwise

from deskhand.agent.context.grammar.sources import Sources
from deskhand.agent.steps import writes_to_someone
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Parameter, Role, Tool, Verb
from deskhand_tools.text import matching

ALLOWED, DUE = 0.25, 0.6  # How likely the classifier must find a value.


def has_source(sources: Sources, tool: Tool, parameter: Parameter) -> bool:
    likelihood = _likelihood(sources, tool, parameter)
    if likelihood is not None and (likelihood >= ALLOWED or parameter.role is not Role.NAME):
        return likelihood >= ALLOWED
    situation, wording = sources.situation, sources.wording
    times, names = [mention.time for mention in wording.mentions], wording.names()
    pairs = list(pairwise(matching.words(wording.untimed().replace("@", " at "))))
    is_placed = tool.verb is Verb.READ or any(word in ("at", "in") for word, _ in pairs)
    is_filter = tool.verb is Verb.READ and not (names or wording.points)
    is_shown = any(item.kind == parameter.kind for item in sources.shown)
    is_extra = tool.verb is Verb.SEND and not (is_shown or parameter.name in wording.words)
    is_moved = wording.loose_numbers or sources.looked_up or wording.words & {"same", "swap"}
    is_timed = tool.verb is Verb.UPDATE and (is_moved or sources.gives(tool, Role.TIME) >= DUE)
    is_fresh = not (sources.steps or sources.clause or situation.earlier or "\n" in wording.text)
    is_dated = (is_filter and times) or (situation.that_day() and not names)
    is_whole = not sources.steps and sources.gives(tool, Role.TARGET) < ALLOWED
    is_lent = sources.looked_up or (wording.points and sources.shown)
    found = {
        None: parameter.type is not bool or wording.asks_for(tool, parameter.name, True),
        Role.TIME: times or situation.that_day() or is_timed,
        Role.LEAD: wording.leads,
        Role.LENGTH: any(time.amount for time in times),
        Role.NAME: any(word in names and after == parameter.name for word, after in pairs),
        Role.PLACE: (names and is_placed) or is_lent,
        Role.PROSE: not is_fresh or sources.gives(tool, Role.PROSE) >= ALLOWED,
        Role.TITLE: names or writes_to_someone(tool),
        Role.PERSON: not is_filter and wording.asks_for(tool, parameter.name, ""),
        Role.TARGET: sources.settled_refs(tool, parameter)
        or not (is_extra or (tool.verb is Verb.READ and (is_dated or is_whole))),
    }
    return bool(found.get(parameter.role, True))


def is_due(sources: Sources, tool: Tool, parameter: Parameter) -> bool:
    """Whether the request plainly has a value for it, which must then not be left out."""
    if (likelihood := _likelihood(sources, tool, parameter)) is not None:
        return likelihood >= DUE
    situation, wording = sources.situation, sources.wording
    is_dated = any(it.time.days for it in wording.mentions)
    is_wide = any(wording.asks_for(tool, parameter.name, it) for it in ("following", "all"))
    is_copied = "same" in wording.words and sources.shown and not situation.cards
    by_verb = {
        (Role.TIME, Verb.READ): is_dated and len(wording.clauses) == 1,
        (Role.TIME, Verb.CREATE): True,
        (Role.PERSON, Verb.SEND): situation.people and not situation.focus(Kind.DRAFT).item,
        (Role.PERSON, Verb.READ): not tool.kind and (situation.people or wording.points),
        (Role.PLACE, Verb.READ): wording.names(),
        (Role.PLACE, Verb.CREATE): is_copied,
    }
    by_role = {
        None: tool.verb is Verb.READ,
        Role.TARGET: sources.settled_refs(tool, parameter),
        Role.PERSON: parameter.name in tool.cues,
        Role.SCOPE: is_wide and not is_dated,
    }
    return bool(
        by_role.get(parameter.role) or (parameter.role and by_verb.get((parameter.role, tool.verb)))
    )


def _likelihood(sources: Sources, tool: Tool, parameter: Parameter) -> float | None:
    """For guests, a list's name, or a new title or place: no word marks those surely."""
    is_edit = tool.verb is Verb.UPDATE and parameter.role in (Role.TITLE, Role.PLACE)
    is_guest = parameter.role is Role.PERSON and tool.kind == Kind.EVENT
    is_unmarked = is_edit or is_guest or parameter.role is Role.NAME
    return sources.gives(tool, parameter.role) if parameter.role and is_unmarked else None
