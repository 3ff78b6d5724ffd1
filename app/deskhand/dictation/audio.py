"""Finding the speech in sound. All sound here is mono, at 16 kHz, as floats from -1 to 1."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

RATE = 16_000
_FRAME = RATE // 50
_VOICE_BINS = slice(200 * _FRAME // RATE, 4000 * _FRAME // RATE)
_QUIETEST_DB = -70
_ABOVE_BACKGROUND_DB = 6
_BELOW_LOUDEST_DB = 40
_FRAMES_OF_A_SYLLABLE = 5
_MARGIN = RATE * 4 // 10  # Holds the soft consonants at either end.
_SILENCE = RATE * 3 // 10
_LONGEST_PIECE, _SHORTEST_PIECE = 25 * RATE, 15 * RATE


def find_speech(samples: Samples) -> slice | None:
    """From the first syllable to the last: sound that stands out from the background that long.

    Silence, steady noise and clicks have none. Whisper judges whatever else passes.
    """
    levels = _levels(samples)
    if len(levels) < _FRAMES_OF_A_SYLLABLE:
        return None
    background = np.percentile(levels, 10)
    syllables = np.lib.stride_tricks.sliding_window_view(levels, _FRAMES_OF_A_SYLLABLE).min(axis=1)
    least = max(
        _QUIETEST_DB, background + _ABOVE_BACKGROUND_DB, syllables.max() - _BELOW_LOUDEST_DB
    )
    starts = np.flatnonzero(syllables > least) * _FRAME
    if not len(starts):
        return None
    end = int(starts[-1]) + _FRAMES_OF_A_SYLLABLE * _FRAME
    return slice(max(int(starts[0]) - _MARGIN, 0), end + _MARGIN)


def pieces(samples: Samples) -> Iterator[Samples]:
    """Parts that Whisper can read at once, cut at the quietest moments."""
    while len(samples) > _LONGEST_PIECE:
        levels = _levels(samples[_SHORTEST_PIECE:_LONGEST_PIECE])
        pauses = np.convolve(levels, np.ones(2 * _FRAMES_OF_A_SYLLABLE), "valid")
        cut = _SHORTEST_PIECE + (int(pauses.argmin()) + _FRAMES_OF_A_SYLLABLE) * _FRAME
        yield samples[:cut]
        samples = samples[cut:]
    yield samples


def prepared(samples: Samples) -> Samples:
    """At one loudness, and between silences: Whisper mishears words that start at once."""
    centred = samples - samples.mean()
    return np.pad(centred * (0.7 / np.abs(centred).max()), _SILENCE).astype(np.float32)


def loudness(samples: Samples) -> float:
    """From 0 for silence to 1 for a raised voice, for a meter."""
    return float(np.clip((_levels(samples).max(initial=-100) + 60) / 45, 0, 1))


def _levels(samples: Samples) -> NDArray[np.float64]:
    """The power in the range of a voice, in decibels below full scale, for each 20 ms."""
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)
    spectrum = np.fft.rfft(frames * np.hanning(_FRAME))[:, _VOICE_BINS] * 2 / _FRAME
    return np.asarray(10 * np.log10((np.abs(spectrum) ** 2).sum(axis=1) + 1e-12))
