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
def test_minilm_gives_the_similarities_of_the_original_weights():
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    with closing(Embedder(Library(real_model_cache()).path(EMBEDDER))) as embedder:
        first, second, third = embedder.embed(texts)
    # The example in the documentation of sentence-transformers.
    similarities = [first @ second, first @ third, second @ third]
    assert similarities == pytest.approx([0.6660, 0.1046, 0.1411], abs=0.003)
