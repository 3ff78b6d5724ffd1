"""Reaching the state after a prompt while computing as little of it as possible."""

from collections.abc import Iterator, Sequence
from threading import Event

from deskhand_models.local.context import BATCH, Context, State
from deskhand_models.local.store import Store
from deskhand_models.messages import Preparing

Tokens = tuple[int, ...]

_MOST_BYTES_IN_MEMORY = 128_000_000
_MOST_STATES_IN_MEMORY = 6


class Snapshots:
    """Only a prefix goes to disk. A state that has read the conversation stays in memory."""

    def __init__(self, context: Context, store: Store) -> None:
        self._context = context
        self._store = store
        self._kept: dict[Tokens, State] = {}  # The one used longest ago comes first.

    def approach(self, prompt: Tokens, prefix_length: int, stop: Event) -> Iterator[Preparing]:
        """Leave the context at the longest known start of `prompt`, and no shorter than the prefix.

        The prompt's last token is left to be fed, since a state holds no logits.
        """
        context, prefix = self._context, prompt[:prefix_length]
        wanted = prompt[: max(prefix_length, len(prompt) - 1)]
        shared = shared_length(context.tokens, wanted)
        if shared < len(context.tokens):
            context.rewind(shared if context.rewinds else 0)
        known = max((it for it in self._kept if wanted[: len(it)] == it), key=len, default=())
        if len(known) > len(context.tokens):
            self._kept[known] = self._kept.pop(known)
            context.restore(known, self._kept[known])
        if len(context.tokens) < prefix_length and not self._load(prefix):
            yield from self._compute(prefix, stop)

    def mark_turn(self, start: Tokens, stop: Event) -> None:
        """Feed up to a turn's start and keep the state there, for a model that cannot rewind."""
        context = self._context
        if len(context.tokens) < len(start):
            context.feed(start[len(context.tokens) :], stop)
            self._keep(start, context.save())

    def forget(self) -> None:
        self._kept.clear()

    def _load(self, prefix: Tokens) -> bool:
        state = self._store.load(repr(prefix))
        return state is not None and self._context.restore(prefix, state)

    def _compute(self, prefix: Tokens, stop: Event) -> Iterator[Preparing]:
        context = self._context
        while (done := len(context.tokens)) < len(prefix):
            yield Preparing(done, len(prefix))
            context.feed(prefix[done : done + BATCH], stop)
        state = context.save()
        saved = self._store.save(repr(prefix), state)
        # A large state is not held twice: the system keeps its file in memory while there is room.
        if not saved or state.size <= _MOST_BYTES_IN_MEMORY:
            self._keep(prefix, state)
        yield Preparing(len(prefix), len(prefix))

    def _keep(self, tokens: Tokens, state: State) -> None:
        kept = self._kept
        kept[tokens] = state
        while len(kept) > _MOST_STATES_IN_MEMORY or (
            len(kept) > 1 and sum(it.size for it in kept.values()) > _MOST_BYTES_IN_MEMORY
        ):
            del kept[next(iter(kept))]


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
