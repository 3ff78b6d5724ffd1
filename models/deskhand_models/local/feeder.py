"""Giving the model a reply's tokens in as few passes as possible."""

import time
from collections.abc import Callable, Sequence
from threading import Event

from deskhand_models.local.context import BATCH, MOST_OUTPUTS, Context
from deskhand_models.local.pass_times import PassTimes
from deskhand_models.local.sampling import Logits


class Feeder:
    """Gives tokens to the model only once a choice needs their logits.

    So the prompt's end and the forced tokens go in as one batch, and the reply's last tokens
    cost nothing. A guess at what follows may ride along. The model still makes each choice,
    from logits that are ready for as long as it chooses what was guessed.
    """

    def __init__(self, context: Context, unfed: Sequence[int], times: PassTimes) -> None:
        self._context, self._times = context, times
        self._unfed = list(unfed)
        self._guessed: list[int] = []  # In the context, but not chosen yet.

    def add(self, tokens: Sequence[int]) -> None:
        for token in tokens:
            if not self._unfed and self._guessed[:1] == [token]:
                del self._guessed[0]
            else:
                self._unfed.append(token)

    def is_full(self) -> bool:
        return self._room() <= 0

    def logits(self, stop: Event, guess: Callable[[], Sequence[int]] = tuple) -> Logits:
        context = self._context
        if self._unfed:
            self._take_back_guess()
            fits = len(self._unfed) + MOST_OUTPUTS <= BATCH
            guessed = list(guess()[: min(MOST_OUTPUTS - 1, max(self._room(), 0))]) if fits else []
            if guessed:
                context.mark("guess")
            batch, began = self._unfed + guessed, time.perf_counter()
            context.feed(batch, stop, 1 + len(guessed))
            self._times.note(len(batch), time.perf_counter() - began)
            self._unfed, self._guessed = [], guessed
        return context.logits(len(self._guessed))

    def _room(self) -> int:
        context = self._context
        return context.size - len(context.tokens) + len(self._guessed) - len(self._unfed)

    def _take_back_guess(self) -> None:
        if self._guessed:
            right = self._context.tokens[: -len(self._guessed)]
            self._context.rewind(len(right))
            self._unfed[:0] = right[len(self._context.tokens) :]
            self._guessed = []
