"""Choosing a token from logits."""

import numpy as np
from numpy.typing import NDArray

from deskhand_models.catalog import Sampling

Logits = NDArray[np.float32]

_BLOCK = 256


class Sampler:
    """Draws one reply's tokens. Only they are penalised, so the prompt can be copied."""

    def __init__(self, settings: Sampling, random: np.random.Generator) -> None:
        self._settings = settings
        self._random = random
        self._generated: set[int] = set()

    def penalised(self, logits: Logits) -> Logits:
        """The logits with penalties applied, as a copy that the caller may change."""
        logits = logits.copy()
        logits[list(self._generated)] -= self._settings.presence_penalty
        return logits

    def pick(self, logits: Logits) -> int:
        settings = self._settings
        if settings.temperature <= 0:
            return int(logits.argmax())
        best = _likeliest(logits, min(settings.top_k, logits.size))
        scores = (logits[best] - logits[best[0]]).astype(np.float64)
        if not np.isfinite(scores[0]):
            return int(best[0])
        # As in llama.cpp, the nucleus is chosen before the temperature applies.
        mass = np.cumsum(np.exp(scores))
        kept = int(np.searchsorted(mass, settings.top_p * mass[-1])) + 1
        odds = np.exp(scores[:kept] / settings.temperature)
        return int(self._random.choice(best[:kept], p=odds / odds.sum()))

    def accept(self, token: int) -> None:
        self._generated.add(token)


def _likeliest(logits: Logits, count: int) -> NDArray[np.intp]:
    """The likeliest tokens, best first. A bar set by the peaks of blocks saves a full sort."""
    peaks = np.maximum.reduceat(logits, np.arange(0, logits.size, _BLOCK))
    bar = np.partition(peaks, -count)[-count] if peaks.size >= count else -np.inf
    rivals = np.flatnonzero(logits >= bar)
    return rivals[np.argsort(-logits[rivals], kind="stable")[:count]]
