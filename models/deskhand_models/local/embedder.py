"""Sentences as vectors, so that those of like meaning lie close together."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from deskhand_models.catalog import EMBEDDER
from deskhand_models.errors import ModelError
from deskhand_models.local.backends import llama_cpp
from deskhand_models.local.weights import Weights

# Attention runs over a whole batch at once, so larger ones get slower per token.
_BATCH_TOKENS = EMBEDDER.context_size
_BATCH_TEXTS = 32
_MOST_CHARACTERS = 16 * _BATCH_TOKENS


class Embedder:
    """Runs the catalog's `EMBEDDER`. A text counts up to its first 256 tokens, as in training."""

    def __init__(self, path: Path, threads: int | None = None) -> None:
        self._weights = Weights(path)
        self._width: int = llama_cpp.llama_model_n_embd(self._weights.handle)
        try:
            self._context = self._weights.new_context(
                threads,
                embeddings=True,
                pooling_type=llama_cpp.LLAMA_POOLING_TYPE_MEAN,
                n_ctx=_BATCH_TOKENS,
                n_batch=_BATCH_TOKENS,
                n_ubatch=_BATCH_TOKENS,
                n_seq_max=_BATCH_TEXTS,
                kv_unified=True,
            )
        except ModelError:
            self._weights.close()
            raise
        self._batch = llama_cpp.llama_batch_init(_BATCH_TOKENS, 0, 1)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row of length 1 for each text, so the dot product of two rows is their cosine."""
        if not self._context:
            raise ModelError(f"{self._weights.name} has been unloaded.")
        rows = [row for group in self._groups(texts) for row in self._encode(group)]
        vectors = np.array(rows, np.float32).reshape(len(texts), self._width)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def close(self) -> None:
        if self._context:
            llama_cpp.llama_batch_free(self._batch)
            llama_cpp.llama_free(self._context)
            self._context = None
            self._weights.close()

    def _groups(self, texts: Sequence[str]) -> Iterator[list[list[int]]]:
        group: list[list[int]] = []
        for text in texts:
            *words, end = self._weights.tokenize(text[:_MOST_CHARACTERS], as_sentence=True)
            tokens = [*words[: _BATCH_TOKENS - 1], end]
            if len(group) == _BATCH_TEXTS or sum(map(len, group)) + len(tokens) > _BATCH_TOKENS:
                yield group
                group = []
            group.append(tokens)
        if group:
            yield group

    def _encode(self, group: list[list[int]]) -> list[NDArray[np.float32]]:
        batch, at = self._batch, 0
        for sequence, tokens in enumerate(group):
            for position, token in enumerate(tokens):
                batch.token[at], batch.pos[at] = token, position
                batch.n_seq_id[at], batch.seq_id[at][0] = 1, sequence
                batch.logits[at] = True
                at += 1
        batch.n_tokens = at
        if status := llama_cpp.llama_encode(self._context, batch):
            raise ModelError(f"{self._weights.name} failed to run (llama.cpp status {status}).")
        pointers = (llama_cpp.llama_get_embeddings_seq(self._context, i) for i in range(len(group)))
        return [np.ctypeslib.as_array(pointer, (self._width,)).copy() for pointer in pointers]
