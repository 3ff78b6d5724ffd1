"""A request's time phrases, grouped so that each group tells of one thing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from deskhand.agent.context.times import DAY, PARTS, POSSESSIVE, Stated, stated
from deskhand.agent.context.wording import Mention, Wording


@dataclass(frozen=True)
class Story:
    """`time.text` is empty if the phrases cannot be read as one."""

    mentions: tuple[Mention, ...]
    time: Stated

    @property
    def clauses(self) -> set[int]:
        return {mention.clause for mention in self.mentions}

    @property
    def relative(self) -> Mention | None:
        return next((mention for mention in self.mentions if mention.time.relative), None)


def grouped(wording: Wording, mentions: Sequence[Mention]) -> list[Story]:
    """Phrases go together within a clause, or across to one that holds nothing else."""
    found: list[Story] = []
    for mention in mentions:
        last = found[-1] if found else None
        if last and wording.clauses[mention.clause].lower().split()[:1] == ["not"]:
            found[-1] = Story((*last.mentions, mention), last.time)
        elif last and _continues(wording, last.mentions, mention):
            found[-1] = joined(wording, (*last.mentions, mention))
        elif (
            last
            and wording.corrects(last.mentions[-1], mention)
            and (time := _corrected(wording, last, mention))
        ):
            found[-1] = Story((*last.mentions, mention), time)
        else:
            found.append(joined(wording, [mention]))
    return found


def _corrected(wording: Wording, story: Story, mention: Mention) -> Stated | None:
    """The later phrase, with the day or the hour of the earlier one if it has none."""
    old, new = story.time, mention.time
    day = str(old.days[0]) if old.days and not new.days else ""
    hour = f"at {min(old.clocks):%H:%M}" if len(old.clocks) == 1 and not new.clocks else ""
    if old.repeat or (old.clocks and not (new.clocks or hour)):
        return None
    text = f"at {new.text}" if new.text[:1].isdigit() and day else new.text
    whole = stated(f"{day} {text} {hour}".strip(), wording.setting)
    return whole if whole.parts else None


def with_ranges(wording: Wording, found: Sequence[Story]) -> list[Story]:
    """For a new event, a later hour alone in the same clause is its end."""
    merged: list[Story] = []
    for story in found:
        last = merged[-1] if merged else story
        is_end = (
            story.time.parts == {"clocks"} and story is not last and story.clauses == last.clauses
        )
        whole = stated(f"{last.time.text} to {story.time.text}", wording.setting)
        if is_end and last.time.clocks and whole.length and whole.length < DAY / 2:
            merged[-1] = Story((*last.mentions, *story.mentions), whole)
        else:
            merged.append(story)
    return merged


def joined(wording: Wording, mentions: Sequence[Mention]) -> Story:
    times = sorted((mention.time for mention in mentions), key=lambda time: time.is_length)
    if len(times) == 1:
        return Story(tuple(mentions), replace(times[0], text=POSSESSIVE.sub("", times[0].text)))
    parts = {part: getattr(time, part) for time in times for part in PARTS if part in time.parts}
    amount = next((time.amount for time in times if time.amount), None)
    merged = Stated(amount=amount, **parts)
    texts = map(_as_part, times)
    read = stated(POSSESSIVE.sub("", " ".join(texts)), wording.setting)
    keeps_all = read.repeat or not (merged.parts - read.parts - {"hours"})
    is_whole = read.parts and keeps_all and not any(time.relative for time in times)
    return Story(tuple(mentions), read if is_whole else merged)


def _continues(wording: Wording, group: Sequence[Mention], mention: Mention) -> bool:
    last = group[-1]
    if any(mention.time.parts & other.time.parts for other in group):
        return False
    if mention.clause == last.clause:
        return True
    is_relative = mention.time.relative or any(other.time.relative for other in group)
    is_bare = wording.is_bare(mention.clause) or wording.is_bare(last.clause)
    is_one = mention.clause == last.clause + 1 and wording.joins_names(mention.clause)
    return not is_relative and (is_bare or is_one)


def _as_part(time: Stated) -> str:
    """Joined to another, "to 7" would end a range, and "an hour" could begin a distance."""
    if time.is_length:
        return f"for {time.text.removeprefix('for ')}"
    return f"at {time.text[3:]}" if time.clocks and time.text.startswith("to ") else time.text
