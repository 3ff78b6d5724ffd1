"""The values that a narrowed model may give for a time, a length or a lead."""

from datetime import datetime

from deskhand.agent.context import stories
from deskhand.agent.context.grammar.sources import Sources
from deskhand.agent.context.relations import Relation
from deskhand.agent.context.times import times_in, written
from deskhand.agent.context.wording import Mention, Wording
from deskhand_tools import when
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Parameter, Role, Tool, Verb
from deskhand_tools.text import phrasing


def choices(sources: Sources, tool: Tool, parameter: Parameter) -> list[str] | None:
    """The request's own phrases, or None if the value may be worked out from a result."""
    wording, mentions = sources.wording, _mentions(sources, parameter)
    is_read, is_time = tool.verb is Verb.READ, parameter.role is Role.TIME
    phrases = _phrases(wording, tool, parameter, mentions)
    if is_time and is_read:
        if pointed := _pointed(sources, mentions):
            return pointed
        dating = [it.text for it in mentions if it.is_possessive and wording.means_several]
        phrases = dating or phrases
    elif is_time and tool.kind == Kind.EVENT and (moments := _in_message(sources, mentions)):
        return moments
    is_worked_out = any(it.time.relative for it in mentions) if is_read else wording.means_several
    if is_worked_out or sources.looked_up:
        return None
    if not phrases or (parameter.role is Role.LENGTH and parameter.required):
        phrases += _loose(sources, tool, parameter)
    has_lender = "same" in wording.words and sources.situation.relation is not Relation.REPEATS
    is_unread = not phrases and is_time and tool.verb is Verb.UPDATE
    if is_unread or (sources.draws_on_results and (has_lender or not phrases)):
        return None
    return list(dict.fromkeys(phrases)) or [""]


def _mentions(sources: Sources, parameter: Parameter) -> list[Mention]:
    """Those that no change has used, and that belong to no other part of the request."""
    used = {it for step in sources.steps if step.changed for it in step.used}
    fresh = [it for it in sources.wording.mentions if it not in used] or sources.wording.mentions
    if not sources.intents or sources.clause is None or parameter.role is Role.LEAD:
        return fresh
    others = {part.clause for part in sources.intents.parts} - {sources.clause}
    return [it for it in fresh if it.clause not in others]


def _phrases(
    wording: Wording, tool: Tool, parameter: Parameter, mentions: list[Mention]
) -> list[str]:
    if parameter.role is Role.LEAD:
        return [it.text for it in mentions if it in wording.leads]
    if parameter.role is Role.LENGTH:
        amounts = [phrasing.length(it.time.amount) for it in mentions if it.time.amount]
        return amounts or [it.text for it in mentions if parameter.required]
    found = stories.grouped(wording, mentions)
    if tool.verb is Verb.CREATE:  # A mere shift, such as "10 minutes early", is no time for it.
        found = [it for it in found if it.time.parts or it.relative] or found
    if (tool.verb, tool.kind) == (Verb.CREATE, Kind.EVENT):
        found = stories.with_ranges(wording, found)
    if tool.verb is Verb.READ and len(found) == 2 and found[0].clauses == found[1].clauses:
        day, hours = found[0].time.days, found[1].time
        if day and day[0] == day[1] and not hours.days and not hours.relative:
            return [f"{day[0]} {hours.text}"]
    is_new = tool.verb in (Verb.CREATE, Verb.READ)
    parts = (it.text for one in found for it in one.mentions if not (is_new and one.time.text))
    return [*filter(None, (story.time.text for story in found)), *parts]


def _loose(sources: Sources, tool: Tool, parameter: Parameter) -> list[str]:
    """Without a phrase: a bare figure, or for a new thing the time that was just looked at."""
    situation, figures = sources.situation, sources.wording.loose_numbers
    lengths = [f"{it} minutes" for it in figures if it.isdecimal()]
    if parameter.role is Role.LENGTH:
        return lengths
    if tool.verb is Verb.UPDATE and tool.kind == Kind.ALARM:
        shifts = (when.with_direction(it, sources.wording.text) for it in lengths)
        return [it for it in shifts if it not in lengths] or figures
    if figures or tool.verb is not Verb.CREATE or not situation.only_looked:
        return figures
    asked = (it for wording in situation.recent_requests[:1] for it in wording.mentions)
    return [it.text for it in asked if it.time.clocks and parameter.role is Role.TIME]


def _in_message(sources: Sources, mentions: list[Mention]) -> list[str]:
    """The times in the message just read, for a thing to which the request gives none."""
    cards = [step.card for step in sources.steps[-1:] if step.only_reads]
    if not sources.steps and sources.wording.points and sources.situation.only_looked:
        cards = list(sources.situation.cards[:1])
    read = [item for card in cards if card for item in card.items]
    if len(read) != 1 or any(it.time.parts for it in mentions):
        return []
    times = times_in(read[0].body, sources.wording.setting)
    best = [it for it in times if it.days and it.clocks] or [it for it in times if it.days]
    return [" ".join(time.text.split()) for time in best]


def _pointed(sources: Sources, mentions: list[Mention]) -> list[str]:
    """For a look-up, the periods that the request gives from the last day or from an event."""
    found = list(map(written, sources.situation.pointed_days()))
    for mention in mentions:
        at, relative = sources.situation.anchors.get(mention), mention.time.relative
        if relative and isinstance(at, datetime):
            edge, side = at - relative.offset, "after" if relative.from_end else "before"
            found.append(f"{edge:%Y-%m-%d} {side} {edge:%H:%M}")
    return found
