from contextlib import closing

import numpy as np
import pytest

from deskhand_models.catalog import EMBEDDER
from deskhand_models.library import Library
from deskhand_models.local.embedder import Embedder
from tests.support.hub import real_model_cache


def test_a_text_has_the_same_unit_vector_in_any_batch(converted):
    texts = [
        "",
        "🎂\ud800",
        "word " * 5000,
        *("ab " * count for count in range(1, 12)),
        *"xyz" * 20,
    ]
    with closing(Embedder(converted.path(EMBEDDER), threads=1)) as embedder:
        together = embedder.embed(texts)
        alone = np.concatenate([embedder.embed([text]) for text in texts])
        assert embedder.embed([]).shape == (0, together.shape[1])
    np.testing.assert_allclose(together, alone, atol=0.005)
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)


@pytest.mark.real_model
def test_the_real_embedder_puts_like_meanings_together():
    texts = ["Scrap my physio visit.", "Cancel the doctor's appointment.", "How tall is Everest?"]
    with closing(Embedder(Library(real_model_cache()).path(EMBEDDER))) as embedder:
        first, second, third = embedder.embed(texts)
    assert first @ second > max(first @ third, second @ third) + 0.03
