"""Reaching the state after a prompt while computing as little of it as possible."""

from collections.abc import Iterator, Sequence
from threading import Event

from deskhand_models.local.context import BATCH, Context, State
from deskhand_models.local.store import Store
from deskhand_models.messages import Preparing

Tokens = tuple[int, ...]
Snapshot = tuple[Tokens, State]


class Snapshots:
    """Saved model states. A prefix goes to disk; one that read the conversation never does."""

    def __init__(self, context: Context, store: Store) -> None:
        self._context = context
        self._store = store
        self._unsaved: Snapshot | None = None
        self._put_aside: Snapshot | None = None

    def approach(self, wanted: Tokens, prefix_length: int, stop: Event) -> Iterator[Preparing]:
        """Leave the context at the longest known start of `wanted`, and at least at the prefix."""
        context, prefix = self._context, wanted[:prefix_length]
        shared = shared_length(context.tokens, wanted)
        if shared < len(context.tokens):
            context.rewind(shared)
        if len(context.tokens) < prefix_length and not self._load(prefix):
            yield from self._compute(prefix, stop)

    def put_aside(self) -> None:
        """Keep the conversation while the model answers something else.

        A model that can rewind has a state several times as large, and reads it again instead.
        """
        if not self._context.rewinds and not self._put_aside:
            self._put_aside = tuple(self._context.tokens), self._context.save()

    def take_up(self) -> None:
        if self._put_aside:
            self._context.restore(*self._put_aside)
            self._put_aside = None

    def forget(self) -> None:
        self._unsaved = self._put_aside = None

    def _load(self, prefix: Tokens) -> bool:
        if self._unsaved and self._unsaved[0] == prefix:
            return self._context.restore(*self._unsaved)
        state = self._store.load(repr(prefix))
        return state is not None and self._context.restore(prefix, state)

    def _compute(self, prefix: Tokens, stop: Event) -> Iterator[Preparing]:
        context = self._context
        while (done := len(context.tokens)) < len(prefix):
            yield Preparing(done, len(prefix))
            context.feed(prefix[done : done + BATCH], stop, outputs=0)
        state = context.save()
        # A saved state is not held twice: the system keeps its file in memory while there is room.
        self._unsaved = None if self._store.save(repr(prefix), state) else (prefix, state)
        yield Preparing(len(prefix), len(prefix))


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
