"""Drafting a reply's next tokens from text that it is likely to restate.

The model checks a draft in one pass and still makes each choice, so a draft changes only the time.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from deskhand_models.local.weights import Weights
from deskhand_models.messages import Request

# How reasoning tends to begin and go on, for a model that has written none since it was loaded.
_STOCK_PHRASES = (
    "The user wants to {request}.",
    "Okay, the user wants to {request}. Let me check the tools available.",
    " The user is asking me to {request}.",
)
_ABOUT_A_TOOL = (" I need to use the {tool} function with the", " I should call {tool} with")
_REPLIES_KEPT = 8
_MOST_CHARACTERS = 1200  # Of each message.
_MOST_TOKENS = 300  # Of each earlier reply.
_PLACES_COMPARED = 48
# The odds that text goes on as it did before, by how many tokens agree up to there.
_ODDS = (0.0, 0.25, 1.2, 3.0, 5.0, 8.0)
_LONG_PIECE = 5  # In bytes. A word this long tells as much as two short tokens do.
_GAP = -1


class Drafter:
    """Drafts for one reply, from `sources` and from the reply so far."""

    def __init__(self, sources: Iterable[Sequence[int]], is_telling: Callable[[int], bool]) -> None:
        self._is_telling = is_telling
        self._text = [_GAP] * len(_ODDS)
        self._places: defaultdict[int, list[int]] = defaultdict(list)
        for source in sources:
            self._extend((*source, _GAP))
        self._start = len(self._text)

    def draft(self, written: Sequence[int], most: int, least_chance: float) -> list[int]:
        """What follows `written`, for as long as all of it has this chance of being right."""
        self._extend(written[len(self._text) - self._start :])
        tail, draft, chance = self._text[-len(_ODDS) :], list[int](), 1.0
        while len(draft) < most and (odds := self._followers([*tail, *draft])):
            token = max(odds, key=odds.__getitem__)
            chance *= odds[token] / (1 + sum(odds.values()))
            if chance < least_chance or token == _GAP:
                break
            draft.append(token)
        return draft

    def _extend(self, tokens: Iterable[int]) -> None:
        for token in tokens:
            self._places[self._text[-1]].append(len(self._text))
            self._text.append(token)

    def _followers(self, tail: Sequence[int]) -> dict[int, float]:
        """The tokens that have followed the end of `tail`, with the odds of each."""
        text, odds = self._text, defaultdict[int, float](float)
        for place in self._places[tail[-1]][-_PLACES_COMPARED:]:
            length = 1
            while length < len(_ODDS) - 1 and text[place - 1 - length] == tail[-1 - length] != _GAP:
                length += 1
            odds[text[place]] += _ODDS[max(length, 1 + self._is_telling(tail[-1]))]
        return odds


class Drafters:
    """Starts drafters. `replies` are the model's latest, which are never written to disk."""

    def __init__(self, weights: Weights) -> None:
        self.replies: deque[Sequence[int]] = deque(maxlen=_REPLIES_KEPT)
        self._weights = weights

    def start(self, request: Request) -> Drafter:
        texts = map(self._weights.tokenize, _texts(request))
        return Drafter((*(it[:_MOST_TOKENS] for it in self.replies), *texts), self._is_telling)

    def _is_telling(self, token: int) -> bool:
        return len(self._weights.piece(token)) >= _LONG_PIECE


def _texts(request: Request) -> Iterator[str]:
    users = (at for at, it in enumerate(request.messages) if it.role == "user")
    turn = [it.text[:_MOST_CHARACTERS] for it in request.messages[max(users, default=0) :]]
    yield from (f" {text}" for text in turn)
    if request.thinking and turn:
        asked = turn[0].partition("\n")[0].rstrip(".!? ")
        yield from (it.format(request=asked[:1].lower() + asked[1:]) for it in _STOCK_PHRASES)
        for tool in request.prefix.tools:
            yield from (it.format(tool=tool.name) for it in _ABOUT_A_TOOL)
