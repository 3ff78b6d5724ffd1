"""Synthesises the alarm sounds in resources/deskhand_resources/sounds."""

import wave
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parents[1] / "resources/deskhand_resources/sounds"
RATE, SECONDS = 22050, 2.2

# The notes as (start, MIDI pitch), the overtones as (multiple, strength), and how fast they fade.
SOUNDS = {
    "chime": ([(0, 76), (0.22, 80), (0.44, 83), (0.66, 88)], [(1, 1), (2, 0.3), (3.01, 0.1)], 3.5),
    "marimba": (
        [(0, 72), (0.16, 79), (0.32, 76), (0.48, 84), (0.8, 79), (0.96, 84)],
        [(1, 1), (4, 0.25)],
        9,
    ),
    "pulse": ([(start, 86) for start in (0, 0.15, 0.3, 0.9, 1.05, 1.2)], [(1, 1), (3, 0.3)], 22),
}


def render(notes, overtones, fade):
    clock = np.arange(int(RATE * SECONDS)) / RATE
    signal = np.zeros_like(clock)
    for start, pitch in notes:
        age = np.maximum(clock - start, 0)
        loudness = np.minimum(age / 0.004, 1) * np.exp(-fade * age)
        hertz = 440 * 2 ** ((pitch - 69) / 12)
        for multiple, strength in overtones:
            signal += strength * loudness * np.sin(2 * np.pi * hertz * multiple * age)
    signal *= np.minimum((SECONDS - clock) / 0.1, 1)
    return (signal / np.abs(signal).max() * 28000).astype("<i2")


if __name__ == "__main__":
    for name, recipe in SOUNDS.items():
        with wave.open(str(FOLDER / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes(render(*recipe).tobytes())
