"""What is known when a request arrives: its words, what is in focus and what it may name."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import pairwise
from typing import Self

from deskhand.agent import events as e
from deskhand.agent.context import exchange, focus, matches, persons, vocabulary
from deskhand.agent.context.focus import Focus
from deskhand.agent.context.matches import Mentioned
from deskhand.agent.context.relations import Relation
from deskhand.agent.context.times import DAY, stated, times_in
from deskhand.agent.context.wording import PLACES, Mention, Wording
from deskhand.agent.conversation import Conversation
from deskhand_models.messages import Call
from deskhand_tools.core.feature import declared
from deskhand_tools.core.result import Card, Item, Kind
from deskhand_tools.core.tool import Tool, Verb
from deskhand_tools.core.workspace import Context
from deskhand_tools.text import matching

THAT_DAY = re.compile(
    r"(?i)\b(?:(?:on )?(?:that|the same) (?:day|(morning|afternoon|evening|night))|on the day)\b"
)
EARLIER_REQUESTS = 3


@dataclass(frozen=True)
class Situation:
    """It does not change during the turn.

    Attributes:
        earlier: The requests before this one, the latest first.
        cards: The results before this request, the latest first.
        named: The stored things whose titles have the request's words.
        mentioned: A message that has its words, and has not been shown in full.
        anchors: The moments that its distances from an event come to.
        people: The contacts that it names, in its own words.
        day: The day that was last spoken of.
        previous: The call that "again" repeats: the last to run, but for mere corrections.
        only_looked: Whether the turn before changed nothing, so that this one may build on it.
    """

    wording: Wording
    relation: Relation
    earlier: tuple[str, ...]
    cards: tuple[Card, ...]
    named: tuple[Item, ...]
    mentioned: Mentioned | None
    people: tuple[str, ...]
    day: date | None
    only_looked: bool
    previous: Call = field(default_factory=lambda: Call("", {}))
    anchors: Mapping[Mention, date] = field(default_factory=dict)

    @classmethod
    def of(cls, ctx: Context, conversation: Conversation, relation: Relation) -> Self:
        turns = exchange.current(conversation.entries)[0 if relation is Relation.ANSWERS else -1 :]
        follows_up = relation in (Relation.FOLLOWS, Relation.REPEATS)
        wording = Wording("\n".join(turns), ctx.setting, follows_up)
        earlier = tuple(text for text in reversed(conversation.requests()) if text not in turns)
        cards = tuple(conversation.cards())
        last = next(
            (it for it in conversation.entries[::-1] if isinstance(it, e.ToolFinished)), None
        )
        latest = {matches.series(it.ref): it for it in (cards[0].items if cards else ())}
        found_rows = matches.named_in(ctx, wording)
        named = tuple(latest.get(matches.series(row.ref), row) for row in found_rows)
        looked = last is not None and last.change_id is None
        people = tuple(persons.named_in(ctx, wording.text))
        text = matches.mentioned_in(ctx, wording)
        shown = (
            item.ref for card in cards for item in card.items if item.body and not card.items[1:]
        )
        unread = text if text and text.item.ref not in shown else None
        found = cls(
            wording,
            relation,
            earlier,
            cards,
            named,
            unread,
            people,
            _day_of(ctx, last) if last else None,
            looked,
        )
        anchors = {it: at for it in wording.mentions if (at := found.anchor(ctx, it))}
        edits = {
            it.name for it in declared(ctx.workspace.features, "tools") if it.verb is Verb.UPDATE
        }
        calls = [it.call for it in conversation.entries if isinstance(it, e.ToolFinished)]
        previous = [it for it in calls if it.name not in edits] or calls or [found.previous]
        return replace(found, previous=previous[-1], anchors=anchors)

    def focus(self, kind: str = "") -> Focus:
        return focus.of(self.cards, kind)

    @property
    def recent_requests(self) -> list[Wording]:
        return [Wording(text, self.wording.setting) for text in self.earlier[:EARLIER_REQUESTS]]

    def repeats(self, tool: Tool) -> bool:
        """Whether the request asks for one more call like the last."""
        return self.relation is Relation.REPEATS and self.previous.name == tool.name

    def that_day(self) -> date | None:
        """The day that "that day" in the request points to."""
        return self.day if THAT_DAY.search(self.wording.text) else None

    def picked(self, listed: Sequence[Item]) -> list[Item]:
        """The rows of a list that the request picks by their place, or by the part of the day."""
        wording, places = self.wording, self.wording.places
        if "middle" in wording.words and len(listed) % 2:
            places = [*places, len(listed) // 2]
        if listed and listed[0].kind == Kind.MESSAGE:  # Among mail, "the 2nd" is no date.
            ordinals = (it.text.removeprefix("the ") for it in wording.mentions)
            places = [*places, *(PLACES[it] for it in ordinals if it in PLACES)]
        words = pairwise(matching.words(wording.untimed()))
        hours = [stated(word, wording.setting) for word, after in words if after == "one"]
        timed = [
            row
            for row in listed
            for time in times_in(row.detail, wording.setting)[:1]
            if any(it.hours and it.agrees(time) for it in hours)
        ]
        found = [listed[place] for place in places if listed and place < len(listed)]
        return found or (timed if len(timed) == 1 else [])

    @property
    def lacks_day(self) -> bool:
        """Whether it says "that day", and neither it nor the turn before has one."""
        is_dated = self.day or any(it.time.days for it in self.wording.mentions)
        return bool(THAT_DAY.search(self.wording.text)) and not is_dated

    def pointed_days(self) -> list[date]:
        """The days that a request such as "and the day after?" gives from the last one alone."""
        times = [mention.time for mention in self.wording.mentions]
        if self.day is None or any(time.days or time.clocks or time.hours for time in times):
            return []
        shifts = [time.relative for time in times if time.relative]
        days = (self.day + it.offset for it in shifts if not (it.subject or it.offset % DAY))
        return [*days, *filter(None, [self.that_day()])]

    def anchor(self, ctx: Context, mention: Mention, latest: Item | None = None) -> date | None:
        """The moment that a distance from an event comes to, if one event is meant.

        `latest` is what this turn has shown alone, which "it" then means.
        """
        relative = mention.time.relative
        if relative is None:
            return None
        edges = self._edges(ctx, relative.subject, latest or self.focus().item)
        if edges is None:
            is_days = relative.offset and not relative.offset % DAY
            is_bare = not matching.keywords(relative.subject)
            return self.day + relative.offset if self.day and is_days and is_bare else None
        start, end = edges
        if relative.clock is not None or not isinstance(start, datetime):
            day = (start.date() if isinstance(start, datetime) else start) + relative.offset
            if (relative.from_end or relative.offset.days > 0) and not isinstance(end, datetime):
                day = max(end, end - DAY + relative.offset)
            return datetime.combine(day, relative.clock, ctx.zone) if relative.clock else day
        return (end if relative.from_end else start) + relative.offset

    def _edges(self, ctx: Context, subject: str, item: Item | None) -> tuple[date, date] | None:
        is_named = vocabulary.content_words(subject) or times_in(subject, ctx.setting)
        if is_named or (item and item.kind == Kind.EVENT):
            found = matches.search(ctx, Kind.EVENT, subject if is_named or not item else item.ref)
            return (found[0].start, found[0].end) if len(found) == 1 else None
        timed = [it for it in times_in(item.body, ctx.setting) if it.moment] if item else []
        with suppress(ValueError):
            (moment,) = {it.moment for it in timed if it.moment}
            return moment.replace(tzinfo=ctx.zone), moment.replace(tzinfo=ctx.zone)
        return None


def _day_of(ctx: Context, last: e.ToolFinished) -> date | None:
    asked = (stated(str(value), ctx.setting) for value in last.call.arguments.values())
    shown = times_in(last.card.items[0].detail, ctx.setting) if len(last.card.items) == 1 else []
    days = (it.days for it in (*shown, *asked) if it.days and it.days[0] == it.days[1])
    return next((first for first, _ in days), None)
