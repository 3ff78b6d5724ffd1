"""What a value may rest on: the user's own words, and the results shown so far."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from deskhand.agent.checks import exchange, time_mentions
from deskhand.agent.conversation import Conversation, Part
from deskhand_tools import when
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.errors import ToolError
from deskhand_tools.text import matching
from deskhand_tools.when import ParseContext, When

# Words that say what to do, or name a kind of thing. They never tell one thing from another.
COMMAND_WORDS = frozenset(
    """add agenda alarm alarms alert also anything appointment appointments ask calendar calender
    can cancel change check clear compose contact contacts could countdown create delete diary did
    display do does draft drop e edit email emails entry erase event events find get give got hello
    hey hi how inbox item just kindly know last latest let like list look m mail mails make me
    message messages modify move need new next no notification notify now off ok okay open out
    planned plans please put read recent remind reminder reminders remove rename reply reschedule
    respond rid schedule scheduled see send set should show so some something start tell thanks
    then there thing things timer timers turn unread up update want what whats when where which who
    will would write you your ve ll d am up""".split()
)
POINTING = re.compile(
    r"\b(?:it|this|them|those|these|both|ones?|first|second|third|last|latest|next|other|him|her"
    r"|all|everything|reply|respond|answer)\b"
    r"|\bthat\b(?=\W*$|,| (?:to|on|in|at|for|from|and|by|back|e?mail|message|event|meeting|alarm))",
    re.IGNORECASE,
)
CORRECTING = re.compile(r"(?i)^(?:no|oops|sorry|wait)\b.*\b(?:meant?|should)\b|^I meant\b")
CLAUSE = re.compile(r"(?i)[,;\n]|\b(?:and|then|but|except|apart|besides|after|before|to)\b")
ASIDES = frozenset("actually ahead go instead oh oops rather sorry sure wait yeah yes".split())


class UngroundedError(ToolError):
    """A value that the user never gave. Its message is for the model alone."""


def telling_words(text: str) -> list[str]:
    return matching.keywords(text, COMMAND_WORDS)


def shares_words(value: str, text: str) -> bool:
    """Whether any telling word of the value is in the text, typos and endings aside."""
    return any(matching.best(word, [(True, text)]) for word in telling_words(value))


def is_within(value: str, text: str) -> bool:
    """Whether every telling word of the value is in the text."""
    return all(matching.best(word, [(True, text)]) for word in telling_words(value))


@dataclass(frozen=True)
class Evidence:
    """`words` is the part of the request being worked on; `requests` ends with the whole of it.

    `items` holds every result, and `latest` those of the last card. `exchange` holds the turns
    that the request is spread over, if the assistant asked something back.
    """

    words: str
    requests: tuple[str, ...]
    items: tuple[Item, ...]
    latest: tuple[Item, ...]
    setting: ParseContext
    exchange: tuple[str, ...] = ()

    @classmethod
    def of(cls, conversation: Conversation, part: Part, setting: ParseContext) -> Self:
        cards = conversation.cards()
        items = tuple(item for card in cards for item in card.items)
        latest = cards[0].items if cards else ()
        turns = exchange.current(conversation.entries)
        return cls(part.text, tuple(conversation.requests()), items, latest, setting, turns)

    @property
    def request(self) -> str:
        """All that the user is asking for now."""
        return "\n".join(self.exchange or self.requests[-1:])

    @property
    def said(self) -> str:
        return "\n".join(self.requests)

    def item(self, ref: str) -> Item | None:
        return next((item for item in self.items if item.ref and item.ref == ref), None)

    def reading(self, phrase: str) -> When | None:
        return time_mentions.reading(phrase, self.setting)

    def times_in(self, text: str) -> list[When]:
        spans = when.find(text, self.setting)
        phrases = [span.text for span in spans] + [" ".join(span.text for span in spans)]
        return [found for phrase in phrases if (found := self.reading(phrase))]

    def item_with_time(self, value: When | None) -> Item | None:
        """The latest result that names this time, or a stretch of time that holds it."""
        for item in self.items:
            sentences = [item.title, item.detail, *re.split(r"(?<=[.!?])\s|\n", item.body)]
            sentences += map(
                " ".join, pairwise(span.text for span in when.find(item.body, self.setting))
            )
            named = (found for sentence in sentences for found in self.times_in(sentence))
            if any(time_mentions.falls_within(value, found) for found in named):
                return item
        return None

    def is_meant(self, item: Item) -> bool:
        """Whether the user's latest words could mean this item: by name, time or pointing."""
        request = self.request
        if shares_words(request, item.title):
            return True
        rest = self._without_rivals(item)
        if shares_words(rest, item.detail):
            return True
        named = self.times_in(rest)
        held = self.times_in(item.detail)
        if any(time_mentions.falls_within(one, other) for one in held for other in named):
            return True
        if any(shares_words(request, other.title) for other in self.items):
            return False
        return bool(POINTING.search(request)) or not telling_words(request) or self._goes_on(item)

    def _without_rivals(self, item: Item) -> str:
        """In "cancel Friday's gym", the day does not point at Friday's other events."""
        if not item.ref.startswith((Kind.EVENT, Kind.ALARM)):
            return self.request
        rivals = " ".join(other.title for other in self.items if other.ref[:1] == item.ref[0])
        rest = self.request
        for clause in CLAUSE.split(self.request):
            if shares_words(self._without_times(clause), rivals):
                rest = rest.replace(clause, " ")
        return rest

    def _goes_on(self, item: Item) -> bool:
        """Whether words that name nothing, such as "no, Sunday", leave only this item to mean."""
        said = set(matching.words(self.request))
        titled = [other for other in self.latest if other.title.casefold() in said]
        if item.ref.startswith(Kind.MESSAGE) or list(titled or self.latest) != [item]:
            return False
        is_bare = set(telling_words(self._without_times(self.request))) <= ASIDES
        return is_bare or bool(CORRECTING.search(self.request))

    def _without_times(self, text: str) -> str:
        for span in reversed(when.find(text, self.setting)):
            text = f"{text[: span.start]} {text[span.end :]}"
        return text
