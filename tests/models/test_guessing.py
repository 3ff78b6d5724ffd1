import random
from threading import Event

import numpy as np
import pytest

from deskhand_models.local.feeder import Feeder
from deskhand_models.local.pass_times import PassTimes
from deskhand_models.local.prompt_lookup import continuation
from tests.models.samples import FAMILIES

END = "\n</parameter>\n"
ASKED = "[Tue 09:17] tell Ana that the van is booked for 7:45, at Harbourside."


@pytest.mark.parametrize(
    ("value", "guessed"),
    [
        ("", ""),
        ("7", ":45"),
        ("harb", f"ourside{END}"),
        ("the van", ""),
        ("the van is booked", f" for 7:45, at Harbourside.{END}"),
        ("ooked", ""),
        ("(no such words", ""),
        ("the van\n", END[1:]),
        ("the van\n</param", "eter>\n"),
    ],
)
def test_only_what_is_nearly_certain_is_guessed(value, guessed):
    assert continuation(value, ASKED, END) == guessed


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("seed", range(4))
def test_guesses_right_or_wrong_never_change_the_logits(load, name, seed):
    dice = random.Random(seed)
    tokens = [dice.randrange(40, 120) for _ in range(60)]
    plain, guessing = (Feeder(load(name).context, tokens[:9], PassTimes()) for _ in "ab")
    at = 9
    while at < len(tokens):
        guess = tokens[at : at + dice.randrange(6)] + [dice.randrange(40, 120)] * dice.randrange(3)
        np.testing.assert_allclose(
            guessing.logits(Event(), guess.copy), plain.logits(Event()), atol=0.03
        )
        chosen = tokens[at : at + dice.choice([1, 1, 1, 3])]
        at += len(chosen)
        plain.add(chosen)
        guessing.add(chosen)


def test_a_right_guess_takes_no_further_pass(load):
    engine = load()
    feeder = Feeder(engine.context, [50, 51], PassTimes())
    for token in (60, 61, 62):
        feeder.logits(Event(), lambda: [60, 61, 62])
        feeder.add([token])
    feeder.logits(Event())
    assert len(engine.fed) == 1
