"""Which optional parameters a narrowed model may give, and which it must.

A small model fills every one that it is allowed, with whatever word is at hand.
"""

from itertools import pairwise

from deskhand.agent.context.grammar.sources import Sources
from deskhand.agent.steps import writes_to_someone
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Parameter, Role, Tool, Verb
from deskhand_tools.text import matching

MAY_EDIT, EDITS = 0.25, 0.6  # How likely a new title or place is, to be allowed and to be due.


def has_source(sources: Sources, tool: Tool, parameter: Parameter) -> bool:
    if (likelihood := _edits(sources, tool, parameter)) is not None:
        return likelihood >= MAY_EDIT
    situation, wording = sources.situation, sources.wording
    times, names = [mention.time for mention in wording.mentions], wording.names()
    pairs = list(pairwise(matching.words(wording.untimed().replace("@", " at "))))
    is_placed = tool.verb is Verb.READ or any(word in ("at", "in") for word, _ in pairs)
    is_filter = tool.verb is Verb.READ and not (names or wording.points)
    is_shown = any(item.kind == parameter.kind for item in sources.shown)
    is_extra = tool.verb is Verb.SEND and not (is_shown or parameter.name in wording.words)
    is_moved = wording.loose_numbers or sources.looked_up or wording.words & {"same", "swap"}
    is_timed = tool.verb is Verb.UPDATE and is_moved
    found = {
        None: parameter.type is not bool or wording.asks_for(tool, parameter.name, True),
        Role.TIME: times or situation.that_day() or is_timed,
        Role.LEAD: wording.leads,
        Role.LENGTH: any(time.amount for time in times),
        Role.NAME: any(word in names and after == parameter.name for word, after in pairs),
        Role.PLACE: (names and is_placed)
        or sources.looked_up
        or (wording.points and sources.shown),
        Role.TITLE: names or writes_to_someone(tool),
        Role.PERSON: not is_filter and wording.asks_for(tool, parameter.name, ""),
        Role.TARGET: sources.settled_refs(tool, parameter)
        or not (is_extra or (is_filter and times)),
    }
    return bool(found.get(parameter.role, True))


def is_due(sources: Sources, tool: Tool, parameter: Parameter) -> bool:
    """Whether the request plainly has a value for it, which must then not be left out."""
    if (likelihood := _edits(sources, tool, parameter)) is not None:
        return likelihood >= EDITS
    situation, wording = sources.situation, sources.wording
    is_dated = any(it.time.days for it in wording.mentions)
    match parameter.role, tool.verb:
        case Role.TIME, Verb.READ:
            return is_dated and len(wording.clauses) == 1
        case Role.TIME, Verb.CREATE:
            return True
        case Role.TARGET, _:
            return bool(sources.settled_refs(tool, parameter))
        case Role.PERSON, _ if parameter.name in tool.cues:
            return True
        case Role.PERSON, Verb.SEND:
            return bool(situation.people) and not situation.focus(Kind.DRAFT).item
        case Role.PERSON, Verb.READ if not tool.kind:
            return bool(situation.people) or wording.points
        case Role.PLACE, Verb.READ:
            return bool(wording.names())
        case Role.PLACE, Verb.CREATE:
            return "same" in wording.words and bool(sources.shown) and not situation.cards
        case Role.SCOPE, _:
            wide = (wording.asks_for(tool, parameter.name, it) for it in ("following", "all"))
            return any(wide) and not is_dated
    return False


def _edits(sources: Sources, tool: Tool, parameter: Parameter) -> float | None:
    """How likely a stored thing is to get this new title or place. None for other parameters."""
    is_text = tool.verb is Verb.UPDATE and parameter.role in (Role.TITLE, Role.PLACE)
    if not (is_text and sources.intents and parameter.role):
        return None
    return sources.intents.edits(parameter.role)
