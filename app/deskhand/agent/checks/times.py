"""Checking a call's times, lengths and leads against the user's words."""

from deskhand.agent.checks import moves, new_times, time_sources
from deskhand.agent.checks.evidence import Review
from deskhand.agent.context import stories
from deskhand.agent.context.stories import Story
from deskhand.agent.context.times import Stated, stated, written
from deskhand.agent.context.wording import Mention, is_piece
from deskhand_tools.core.tool import Role, Verb


def check_amounts(review: Review) -> None:
    """Leads and lengths go first, so that their phrases are not taken for the time."""
    for name in review.named(Role.LEAD, Role.LENGTH):
        if review.values.get(name) or review.tool.parameters[name].required:
            review.give(name, _amount(review, name))


def check(review: Review, mentions: list[Mention]) -> None:
    """`mentions` leaves out those that say which stored thing is meant."""
    tool = review.tool
    for name in review.named(Role.TIME):
        if tool.verb is Verb.CREATE:
            new_times.check(review, name)
        elif moves_something(review):
            moves.check(review, name, [it for it in mentions if it not in review.used])
        elif review.values.get(name):
            review.give(name, _filter(review, name))


def moves_something(review: Review) -> bool:
    """Beside a choice such as "skip", an update's time says which ring is meant."""
    has_choice = any(name in review.values for name in review.named(None))
    is_timed = any(review.texts(Role.TIME))
    return review.tool.verb is Verb.UPDATE and is_timed and not has_choice


def _amount(review: Review, name: str) -> str:
    wording, parameter = review.wording, review.tool.parameters[name]
    value = stated(review.values.get(name, ""), wording.setting)
    spent = {it for step in review.evidence.changes for it in step.used}
    amounts = [it for it in wording.mentions if it.time.amount and not it.time.clocks]
    amounts += [
        it for it in wording.mentions if it.time.amount and it.time.clocks and not it.time.length
    ]
    if parameter.role is Role.LEAD:
        leads = wording.leads
        amounts = leads or [
            it for it in amounts if review.tool.verb is Verb.UPDATE and _is_alone(review, it)
        ]
    fresh = [it for it in amounts if it not in spent] or amounts
    same = [it for it in fresh if it.time.amount == value.amount]
    numbers = {int(word) for word in value.text.split() if word.isdecimal()}
    spare = (
        number
        for number in wording.numbers
        if not any(is_piece(str(number), it.text) for it in fresh)
    )
    if not same and numbers and parameter.required and numbers <= set(spare):
        return value.text  # The first of "5 and 10 minutes".
    if same or (len(fresh) == 1 and review.tool.verb is not Verb.READ):
        mention = (same or fresh)[0]
        review.used.add(mention)
        return value.text if same else mention.text
    if wording.quotes(value.text) and (parameter.role is Role.LENGTH or not value.parts):
        review.used |= {it for it in wording.mentions if is_piece(it.text, value.text)}
        return value.text
    if numbers and numbers <= wording.numbers and (parameter.required or not wording.mentions):
        return value.text
    if parameter.required and not time_sources.unsourced(
        review, name, Stated(length=value.amount), {"length"}
    ):
        return value.text if value.amount else ""
    is_removal = review.tool.verb is Verb.UPDATE and not value.amount and len(review.values) == 2
    return value.text if is_removal else ""


def _is_alone(review: Review, mention: Mention) -> bool:
    """Whether the call has no time of its own that the amount could belong to."""
    return not any(review.texts(Role.TIME)) or (
        len(review.wording.mentions) > 1 and mention == review.wording.mentions[-1]
    )


def _filter(review: Review, name: str) -> str:
    """A look-up is never rewritten. Only a time that nobody gave is left out of it."""
    wording = review.wording
    value = stated(review.values[name], wording.setting)
    if (days := review.evidence.situation.pointed_days()) and not value.days:
        review.used |= set(wording.mentions)
        return written(days[0])  # The tool could not read a phrase that leans on the last turn.
    found = stories.grouped(wording, wording.mentions)
    for story in found:
        is_quoted = is_piece(value.text, story.time.text) or is_piece(story.time.text, value.text)
        is_same_amount = value.amount and value.amount == story.time.amount
        if value.agrees(story.time) or is_quoted or is_same_amount or story.relative:
            review.used |= set(story.mentions)
            if kept := _beside_story(review, value, story):
                return kept
    if wording.quotes(value.text) or (found and review.tool.verb is Verb.READ):
        return value.text
    is_sourced = value.parts and not time_sources.unsourced(
        review, name, value, value.parts & {"days"} or value.parts - {"length"}
    )
    return value.text if is_sourced else ""


def _beside_story(review: Review, value: Stated, story: Story) -> str:
    """The value, or for a change, the user's phrase if the value would take in more than that."""
    said = story.time
    if review.tool.verb is not Verb.READ:
        if value.conflicts(said) or story.relative:
            return ""
        return said.text if said.text and said.parts - value.parts - {"length"} else value.text
    if said.days and value.parts and not (value.days or value.relative or story.relative):
        review.doubt(f"That leaves out the day. The user said: {said.text}.")
    return value.text
