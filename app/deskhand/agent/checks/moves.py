"""The new time of a stored thing: the model's and the user's are compared by where they put it."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from deskhand.agent.checks import new_times, time_sources
from deskhand.agent.checks.evidence import Review
from deskhand.agent.context import stories
from deskhand.agent.context.stories import Story
from deskhand.agent.context.times import Stated, between, stated, written
from deskhand.agent.context.wording import Mention, is_piece
from deskhand_tools import when
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Role
from deskhand_tools.text import matching


def check(review: Review, name: str, mentions: list[Mention]) -> None:
    """`mentions` leaves out those that say which thing is meant."""
    if not (text := review.values.get(name, "")):
        return
    value = stated(text, review.wording.setting)
    moved = _moved(review, text)
    found = stories.grouped(review.wording, mentions)
    readings = {story: _phrase(review, story) for story in found}
    same = [it for it in found if moved and _moved(review, readings[it]) == moved]
    named = new_times.pick(review, moved or value, found)
    story = named if named in same or (named and named.clauses & _own(review)) else None
    story = story or next(iter(same), None) or named or (found[0] if len(found) == 1 else None)
    review.used |= set(story.mentions if story else ())
    if story not in same:
        review.give(
            name, _verified(review, name, value, story, readings.get(story, "") if story else "")
        )


def _own(review: Review) -> set[int]:
    return set(review.wording.clauses_naming(review.target.item.title if review.target else ""))


def _verified(review: Review, name: str, value: Stated, story: Story | None, words: str) -> str:
    moved, target = _moved(review, value.text), review.target
    if slots := time_sources.free_slots(review):
        if moved and any(time_sources.start_within(moved, slot) for slot in slots):
            return written(moved.moment) if moved.moment else value.text
        words = ""
    elif moved and target and not (story and (story.time.amount or words != story.time.text)):
        said, old = story.time if story else Stated(), between(target.start, target.end)
        changed = {part for part in moved.parts if getattr(moved, part) != getattr(old, part)}
        is_kept = (
            bool(changed or not words)
            and not said.conflicts(moved)
            and not moved.conflicts(said)
            and not said.repeat
        )
        if is_kept and not time_sources.unsourced(review, name, moved, changed - said.parts):
            return value.text
    review.borrowed.pop(name, None)
    if words:
        return words
    numbers = {int(word) for word in value.text.split() if word.isdecimal()}
    texts = " ".join((*review.texts(Role.TITLE, Role.PLACE), "now"))
    if is_piece(value.text, texts):
        return ""  # The 4 or the "now" of "it is in room 4 now".
    if review.wording.quotes(value.text) or (numbers and numbers <= review.wording.numbers):
        return value.text
    own = stated(" ".join(matching.keywords(value.text)), review.wording.setting)
    if own.parts and review.wording.quotes(own.text):
        return f"in the {own.text}" if own.hours and not own.days else own.text
    if len(review.texts(*Role)) <= 2 or review.wording.mentions:
        review.doubt(*new_times.contradiction(name, value, [story.time.text] if story else []))
    return ""


def _phrase(review: Review, story: Story) -> str:
    """The story as a phrase for the tool. Empty if it is not the whole of it."""
    evidence, mention = review.evidence, story.relative
    if mention is None:
        clause = review.wording.clauses[min(story.clauses)]
        return when.with_direction(story.time.text, clause)
    relative = mention.time.relative
    assert relative
    if review.tool.kind != Kind.EVENT:
        return mention.text
    at = evidence.situation.anchor(evidence.ctx, mention) if relative.subject else None
    if isinstance(at, datetime) and review.target and not (relative.offset or relative.from_end):
        at -= review.target.end - review.target.start  # It ends as the other begins.
    return written(at) if at else ""


def _moved(review: Review, phrase: str) -> Stated | None:
    target, setting = review.target, review.wording.setting
    with suppress(when.PhraseError):
        if target and phrase:
            points = when.move(phrase, target.start, target.end, setting)
            local = (
                it.astimezone(setting.now.tzinfo) if isinstance(it, datetime) else it
                for it in points
            )
            return replace(between(*local), text="")
    return None
