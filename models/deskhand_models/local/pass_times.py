"""What one more token in a pass costs on this computer.

It is a quarter of a pass for Q8_0 with our kernel, and most of one for repacked Q4_K.
"""

from collections import deque
from statistics import median

_SMALL_BATCH = 8
_KEPT, _ENOUGH = 15, 3
_LEAST_SHARE = 0.3


class PassTimes:
    """The latest passes of a single token, and of a few."""

    def __init__(self) -> None:
        self._singles: deque[float] = deque(maxlen=_KEPT)
        self._batches: deque[tuple[int, float]] = deque(maxlen=_KEPT)

    def note(self, tokens: int, seconds: float) -> None:
        if tokens == 1:
            self._singles.append(seconds)
        elif tokens <= _SMALL_BATCH:
            self._batches.append((tokens, seconds))

    def share_of_one_more(self) -> float:
        """As a share of a single token's pass, which is also the chance that a guess needs."""
        if min(len(self._singles), len(self._batches)) < _ENOUGH:
            return _LEAST_SHARE
        single = median(self._singles)
        shares = ((seconds / single - 1) / (tokens - 1) for tokens, seconds in self._batches)
        return max(_LEAST_SHARE, median(shares))
