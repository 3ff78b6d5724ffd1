"""The time of a new thing: kept if it agrees with every part that the user stated for it."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from deskhand.agent.checks import derived_times, time_sources
from deskhand.agent.checks.evidence import Review
from deskhand.agent.context import stories, vocabulary
from deskhand.agent.context.situation import THAT_DAY
from deskhand.agent.context.stories import Story
from deskhand.agent.context.times import DAY, Stated, stated, times_in, written
from deskhand.agent.context.wording import Mention, is_piece, is_within
from deskhand.agent.steps import RepeatedError
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Role
from deskhand_tools.errors import QuestionError

REPEATING = re.compile(r"(?i)\b(?:recurring|repeat(?:s|ing|edly)?|regularly)\b")
LONGEST_TIMED = timedelta(days=6)
LONG_AGO = timedelta(days=366)
FIRST_HOUR = 6  # An hour with no am or pm does not put an event before this.


def check(review: Review, name: str) -> None:
    setting = review.wording.setting
    value = stated(review.values.get(name, ""), setting)
    found = stories.grouped(review.wording, _mentions(review))
    if review.tool.kind == Kind.EVENT:
        found = stories.with_ranges(review.wording, found)
    if not (value.parts or value.relative or review.wording.quotes(value.text)):
        value = next(iter(times_in(value.text, setting)), value)  # Without the words around it.
    story = pick(review, value, found)
    searched = {it for step in review.evidence.steps if step.only_reads for it in step.used}
    is_set = story and story.time.clocks and not searched & set(story.mentions)
    if not is_set and (slots := time_sources.free_slots(review)):
        phrase = derived_times.in_free_time(review, name, value, slots)
    else:
        review.used |= set(story.mentions if story else ())
        if story and story.relative:
            phrase = derived_times.from_event(review, name, value, story)
            phrase = phrase or _verified(
                review, name, value if value.parts else Stated(), None, found
            )
        else:
            story = story and _with_hour(review, _with_day(review, story, found))
            phrase = _verified(review, name, value, story, found)
    review.give(name, phrase)
    _ask_if_unlikely(review, name, stated(phrase, setting))


def pick(review: Review, value: Stated, found: Sequence[Story]) -> Story | None:
    """The story that is about this call's thing. None if the words leave that open."""
    wording = review.wording
    titles = [
        *review.texts(Role.TITLE, Role.TARGET),
        review.target.item.title if review.target else "",
    ]
    own = set(wording.clauses_naming(" ".join(titles)))
    spent = {it for step in review.evidence.changes for it in step.used}
    fresh = [story for story in found if not set(story.mentions) <= spent]
    if not fresh:
        _refuse_repeat(review, value, found)
    named = [story for story in fresh if story.clauses & own]
    free = [
        story
        for story in fresh
        if not own or not any(wording.names(titles, clause) for clause in story.clauses)
    ]
    pool = named or free
    bare = [story for story in free if all(map(wording.is_bare, story.clauses))]
    fitting = [it for it in pool if _fits(value, it)] or [it for it in bare if _fits(value, it)]
    if not fitting and any(_fits(value, story) for story in found if story not in pool):
        # The model took another clause's time. That is an error only if this one states its own.
        return named[0] if len(named) == 1 else None
    if fitting:
        return max(fitting, key=lambda story: len(story.time.parts & value.parts))
    return pool[0] if len(pool) == 1 else None


def _fits(value: Stated, story: Story) -> bool:
    if story.relative:
        return bool(value.relative) and value.amount == story.relative.time.amount
    return value.agrees(story.time) or is_piece(value.text, story.time.text)


def _refuse_repeat(review: Review, value: Stated, found: Sequence[Story]) -> None:
    title = " ".join(review.texts(Role.TITLE))
    for step in review.evidence.changes if any(_fits(value, story) for story in found) else ():
        tool = step.tool
        is_alike = tool and (tool.verb, tool.kind) == (review.tool.verb, review.tool.kind)
        times = tool.values(step.call.arguments, Role.TIME) if tool and is_alike else []
        is_same = any(value.agrees(stated(time, review.wording.setting)) for time in times)
        if is_same and not review.target and is_within(title, step.words):
            raise RepeatedError


def _mentions(review: Review) -> list[Mention]:
    """Those that can be its time: not one inside its title, nor a length for a mere ring."""
    found = [it for it in review.wording.mentions if it not in review.used]
    text = " ".join(review.texts(Role.TITLE, Role.PLACE))
    lasts = review.tool.kind == Kind.EVENT
    outside = [it for it in found if not is_piece(it.text, text)]
    stated_parts = {part for it in outside for part in it.time.parts}
    apt = [
        mention
        for mention in found
        if (mention in outside or (lasts and not mention.time.parts & stated_parts))
        and not mention.is_possessive
        and (lasts or not mention.time.is_length)
    ]
    return apt or found


def _with_day(review: Review, story: Story, found: Sequence[Story]) -> Story:
    """A day that is said once serves the things after it, and a bare time before it."""
    time, wording = story.time, review.wording
    if time.days or time.repeat or not time.text:
        return story
    clauses = " ".join(wording.clauses[it] for it in story.clauses)
    pointer, place = THAT_DAY.search(clauses), found.index(story)
    others = {
        it
        for step in review.evidence.steps
        if step.tool and step.tool.kind not in ("", review.tool.kind) and not pointer
        for it in step.used
    }
    before = [it for it in found[:place] if _is_same_turn(review, it, story)][-1:]
    after = [
        it
        for it in found[place + 1 :][:1]
        if all(map(wording.is_bare, it.clauses))
        or wording.text[story.mentions[-1].end : it.mentions[0].start].strip() == "and"
    ]
    told = [it.time for it in (*after, *before) if not others & set(it.mentions)]
    if pointer and (shown := review.evidence.latest):
        told += times_in(shown.body or shown.detail, wording.setting)
    days = (it.days[0] for it in told if it.days and it.days[0] == it.days[1])
    day = next(days, None) or _day_before(review)
    if day is None:
        return story
    part_of_day = pointer[1] if pointer and pointer[1] else ""
    dated = stated(f"{day} {part_of_day} {THAT_DAY.sub('', time.text)}".strip(), wording.setting)
    return Story(story.mentions, dated) if dated.days else story


def _day_before(review: Review) -> date | None:
    """The day of the turn before, for one more of the same or an event on the day looked at."""
    situation = review.evidence.situation
    is_planned = situation.only_looked and review.tool.kind == Kind.EVENT
    return (
        situation.day
        if is_planned or review.evidence.situation.repeats(review.tool)
        else situation.that_day()
    )


def _with_hour(review: Review, story: Story) -> Story:
    """One more of the same on another day keeps its hour."""
    item, setting = review.evidence.situation.focus(review.tool.kind).item, review.wording.setting
    if not (item and review.evidence.situation.repeats(review.tool)) or story.time.parts != {
        "days"
    }:
        return story
    hour = next((it for it in times_in(item.detail, setting) if it.clocks), None)
    if not (hour and story.time.days):
        return story
    start = datetime.combine(story.time.days[0], min(hour.clocks))
    return Story(story.mentions, stated(written(start, hour.length), setting))


def _is_same_turn(review: Review, first: Story, second: Story) -> bool:
    return "\n" not in review.wording.text[first.mentions[0].start : second.mentions[0].start]


def _verified(
    review: Review, name: str, value: Stated, story: Story | None, found: Sequence[Story]
) -> str:
    said = story.time if story else Stated()
    if not value.parts:
        is_quoted = (
            review.wording.quotes(value.text) and not vocabulary.content_words(value.text)[1:]
        )
        if said.text or is_quoted or not found:
            return said.text or (value.text if is_quoted else "")
    extra = value.parts - said.parts - _implied(review, value, said)
    invented = time_sources.unsourced(review, name, value, extra)
    leans = (
        extra - invented - ({"length"} if name not in review.borrowed and said.repeat else set())
    )
    conflicts = value.conflicts(said) | said.conflicts(value)
    left_out = said.parts - value.parts - ({"hours"} if value.clocks else set())
    if value.parts and not (conflicts or left_out or invented - ({"length"} if leans else set())):
        return value.text if leans or not _words_say_more(review, value, said) else said.text
    if said.text and said.parts and (not leans or {"days", "clocks"} <= said.parts):
        review.borrowed.pop(name, None)
        return said.text
    if story and left_out and not (conflicts or invented):
        rest = (it.text for it in story.mentions if it.time.parts <= left_out)
        whole = stated(" ".join((value.text, *rest)), review.wording.setting)
        if whole.parts >= value.parts | left_out:
            return whole.text
    review.borrowed.pop(name, None)
    if found or review.evidence.own:
        offered = [story] if story else found
        review.doubt(*contradiction(name, value, [it.time.text for it in offered]))
    return ""


def _implied(review: Review, value: Stated, said: Stated) -> set[str]:
    """The day, if it is only the next on which the time comes round."""
    now = review.evidence.ctx.now
    days = {now.date() + DAY * (clock <= now.time()) for clock in value.clocks}
    is_next = value.days and value.days[0] in days
    return {"days"} if is_next and (said.clocks or said.repeat or not said.parts) else set()


def _words_say_more(review: Review, value: Stated, said: Stated) -> bool:
    """A repeat has ends that its parts lack, a range more days, and a bare hour a likely half."""
    tool = review.tool
    is_open = len(said.clocks) > len(value.clocks) > 0
    is_early = is_open and tool.kind == Kind.EVENT and min(value.clocks).hour < FIRST_HOUR
    is_implied = is_open and tool.implied and tool.implied(review.wording.text)
    is_cut = tool.kind == Kind.EVENT and said.days and said.days != value.days and not value.clocks
    return bool(said.text and (said.repeat or is_early or is_implied or is_cut))


def contradiction(name: str, value: Stated, phrases: Sequence[str]) -> tuple[str, QuestionError]:
    """What to tell the model, and then the question, with both readings as its choices."""
    phrases = list(filter(None, phrases))
    hint = f" They said: {'; '.join(phrases)}." if phrases else " Look it up, or ask."
    readings = dict.fromkeys((*phrases, value.text) if value.parts else phrases)
    question = QuestionError("When should it be?", name, ((it, it) for it in readings))
    return f"The user did not give that {name}.{hint}", question


def _ask_if_unlikely(review: Review, name: str, time: Stated) -> None:
    title = " ".join(review.texts(Role.TITLE))
    asked = REPEATING.search(review.wording.text)
    if asked and time.parts and not time.repeat and not REPEATING.search(title):
        review.ask(QuestionError("How often should it repeat?", name))
    elif not time.text and review.tool.kind == Kind.ALARM and _is_about_event(review, title):
        review.ask(QuestionError("When should it ring?", name))
    elif review.evidence.situation.lacks_day and time.clocks and not (time.days or time.repeat):
        review.ask(QuestionError("On which day?", name))
    elif time.days and time.days[1] < review.evidence.ctx.now.date() - LONG_AGO:
        text = f"That was in {time.days[1].year}. When should it be?"
        review.ask(QuestionError(text, name, [(time.text, time.text)]))
        review.give(name, "")
    elif time.clocks and time.length and time.length > LONGEST_TIMED:
        text = f"That would last {time.length.days} days without a break. When should it be?"
        review.ask(QuestionError(text, name, [(time.text, time.text)]))
        review.give(name, "")


def _is_about_event(review: Review, title: str) -> bool:
    """Whether the request names a stored event and nothing to do, so that it makes no task."""
    events = [it.title for it in review.evidence.situation.named if it.kind == Kind.EVENT]
    return bool(title and events) and not review.wording.names(events)
