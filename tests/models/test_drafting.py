from threading import Event

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand_models.local.drafting import Drafter
from tests.models.samples import request

COMMON = 1


def drafted(sources, written, most=11, chance=0.3):
    return Drafter(sources, lambda token: token != COMMON).draft(written, most, chance)


@pytest.mark.parametrize(
    ("sources", "written", "draft"),
    [
        ([[5, 6, 7, 8, 9]], [5, 6, 7], [8, 9]),
        ([[5, 6], [7, 8]], [5, 6], []),  # One source does not run on into the next.
        ([[COMMON, 6, 7]], [COMMON], []),
        ([[5, 6], [5, 7], [5, 8]], [5], []),
        ([[4, 5, 6], [2, 3, 9, 5, 7]], [2, 3, 9, 5], [7]),
        ([], [5, 6, 7, 8, 2, 5, 6, 7], [8, 2, 5, 6]),
        ([[5, 6]], [7], []),
    ],
)
def test_what_followed_the_same_tokens_is_drafted_while_it_is_likely(sources, written, draft):
    assert drafted(sources, written, most=4) == draft


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.integers(0, 3))), st.lists(st.integers(0, 3), min_size=1))
def test_drafting_token_by_token_equals_drafting_once(sources, written):
    drafter = Drafter(sources, lambda token: token != COMMON)
    for length in range(1, len(written) + 1):
        draft = drafter.draft(written[:length], 11, 0.3)
    assert draft == drafted(sources, written)
    assert len(draft) <= 11
    assert all(token >= 0 for token in draft)


def test_reasoning_that_restates_the_request_takes_fewer_passes_than_tokens(load):
    reasoning = b"The user wants to ring the harbour office about the mooring."
    engine = load(thinking_budget=len(reasoning))
    start = engine._decoding

    def steered(*arguments):
        def steer(logits, written):
            if rest := reasoning[len(written) :]:
                logits[engine.weights.tokenize(rest.decode())[0]] += 1000

        decoding = start(*arguments)
        decoding.steer = steer
        return decoding

    engine._decoding = steered
    asked = request("Ring the harbour office about the mooring", thinking=True)
    outputs = engine.generate(asked, Event())
    shown = ""
    while len(shown) < len(reasoning):
        shown += getattr(next(outputs), "text", "")
    assert shown == reasoning.decode()
    after_prompt = engine.fed[max(at for at, it in enumerate(engine.fed) if "<think>" in it) :]
    assert len(after_prompt) < len(reasoning) / 2
