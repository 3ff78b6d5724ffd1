"""How likely a draft must be, by what passes have cost."""

import pytest

from deskhand_models.local.pass_times import PassTimes


def share(*passes):
    times = PassTimes()
    for tokens, seconds in passes:
        times.note(tokens, seconds)
    return times.share_of_one_more()


def test_dear_batches_ask_for_surer_drafts():
    assert share(*[(1, 0.2), (3, 0.48)] * 3) == pytest.approx(0.7)
    assert share(*[(1, 0.2), (3, 0.22)] * 3) == share()


def test_one_slow_pass_and_long_prompts_change_nothing():
    usual = [(1, 0.2), (2, 0.3)] * 3
    assert share(*usual, (2, 9.0), (1, 9.0), *[(128, 99.0)] * 9) == pytest.approx(0.5)


def test_a_slow_spell_is_forgotten():
    assert share(*[(1, 0.1), (2, 0.9)] * 50, *[(1, 0.1), (2, 0.11)] * 15) == share()
