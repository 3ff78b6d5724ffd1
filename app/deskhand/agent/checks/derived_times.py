"""The time of a new thing, where the request gives it by another event or by what is free."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from deskhand.agent.checks import time_sources
from deskhand.agent.checks.evidence import Review
from deskhand.agent.context.stories import Story
from deskhand.agent.context.times import DAY, Stated, stated, written
from deskhand.agent.context.wording import is_within
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Role
from deskhand_tools.errors import QuestionError
from deskhand_tools.when import Relative

MOST_CHOICES = 5
USUAL_LENGTH = timedelta(hours=1)


def from_event(review: Review, name: str, value: Stated, story: Story) -> str:
    """Empty if no one event is meant, and the tool cannot look for it either."""
    mention, evidence = story.relative, review.evidence
    if not (mention and (relative := mention.time.relative)):
        return ""
    at = evidence.situation.anchor(evidence.ctx, mention, evidence.latest)
    clock = next((it.text for it in story.mentions if it.time.clocks and it != mention), "")
    source = evidence.latest or evidence.situation.focus().item
    names_event = any(is_within(it.title, mention.text) for it in evidence.situation.named)
    if source and source.kind == Kind.MESSAGE and not names_event:
        review.borrowed |= {name: source} if at else {}
    elif review.tool.kind != Kind.EVENT and not clock:
        # The tool finds the event itself, and can then keep the reminder with it.
        is_fuller = value.relative and value.relative.subject and not relative.subject
        return value.text if is_fuller and value.amount == mention.time.amount else mention.text
    if at is None:
        return ""
    if clock:
        return f"{at:%Y-%m-%d} {clock}"
    if review.tool.kind != Kind.EVENT or not isinstance(at, datetime):
        return value.text if value.days == (at, at) and value.clocks else written(at)
    return _beside_event(value, relative, story.time.length, at)


def in_free_time(review: Review, name: str, value: Stated, slots: Sequence[Stated]) -> str:
    """After a search for free time, the request's phrases are its bounds and not the answer."""
    review.used |= set(review.wording.mentions)
    length = _sought(review)
    for slot in slots:
        if start := time_sources.start_within(value, slot):
            length = length or (None if value.length == slot.length else value.length)
            return written(start, length if review.tool.kind == Kind.EVENT else None)
    starts = [written(slot.moment, length) for slot in slots[:MOST_CHOICES] if slot.moment]
    question = QuestionError("When should it be?", name, ((it, it) for it in starts))
    review.doubt(f"That time is not free. The first free one is {starts[0]}.", question)
    return ""


def _sought(review: Review) -> timedelta | None:
    """The length that was searched for, or else the one in the request."""
    wording = review.wording
    given = (
        stated(value, wording.setting)
        for step in review.evidence.steps
        if step.tool and step.only_reads
        for value in step.tool.values(step.call.arguments, Role.LENGTH)
    )
    said = (mention.time for mention in wording.mentions if not mention.time.clocks)
    return next((time.amount for time in (*given, *said) if time.amount), None)


def _beside_event(value: Stated, relative: Relative, length: timedelta | None, at: datetime) -> str:
    """In "the hour before it", the distance is the new event's length too."""
    edge = (at - relative.offset).replace(tzinfo=None)
    touches = value.moment and value.length and edge in (value.moment, value.moment + value.length)
    if touches and value.length == (length or abs(relative.offset) or value.length):
        return value.text
    if not (relative.offset or relative.from_end):
        return written(at - (length or USUAL_LENGTH), length or USUAL_LENGTH)
    gap = -relative.offset if timedelta() < -relative.offset < DAY else None
    return written(at, length or gap)
