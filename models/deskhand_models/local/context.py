"""What the model has read so far, and the logits of what comes next."""

import ctypes
from collections.abc import Sequence
from functools import partial
from threading import Event

import numpy as np
from numpy.typing import NDArray

from deskhand_models.errors import ModelError, StoppedError
from deskhand_models.local.backends import llama_cpp
from deskhand_models.local.weights import Weights

State = NDArray[np.uint8]

BATCH = 128
# A batch this small ends soon enough without being interrupted.
_BRIEF_BATCH = 8
_NEVER_ABORT = llama_cpp.ggml_abort_callback()
_BYTES = ctypes.POINTER(ctypes.c_uint8)


class Context:
    """`tokens` always tells what the state holds, also after a stop or a failure.

    A hybrid model such as Qwen3.5 folds each token into a recurrent state, and cannot be rewound.
    """

    def __init__(self, weights: Weights, size: int, threads: int | None) -> None:
        self.size: int = min(size, llama_cpp.llama_model_n_ctx_train(weights.handle))
        self.tokens: list[int] = []
        self.rewinds = not (
            llama_cpp.llama_model_is_hybrid(weights.handle)
            or llama_cpp.llama_model_is_recurrent(weights.handle)
        )
        self._token_count = weights.token_count
        self._handle = weights.new_context(
            threads,
            n_ctx=self.size,
            n_batch=BATCH,
            n_ubatch=BATCH,
            n_outputs_max=1,
            flash_attn_type=llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED,
        )
        self._memory = llama_cpp.llama_get_memory(self._handle)

    def feed(self, tokens: Sequence[int], stop: Event) -> None:
        for start in range(0, len(tokens), BATCH):
            if stop.is_set():
                raise StoppedError
            batch = tokens[start : start + BATCH]
            try:
                if status := self._decode(batch, stop):
                    if stop.is_set():
                        raise StoppedError
                    raise ModelError(f"The model failed to run (llama.cpp status {status}).")
                self.tokens += batch
            except BaseException:
                self.rewind(len(self.tokens) if self.rewinds else 0)
                raise

    def logits(self) -> NDArray[np.float32]:
        """A view of llama.cpp's own buffer, good until the next `feed`."""
        pointer = llama_cpp.llama_get_logits_ith(self._handle, -1)
        return np.ctypeslib.as_array(pointer, (self._token_count,))

    def rewind(self, length: int) -> None:
        """Keep the first `length` tokens if the model can, and otherwise none."""
        if not llama_cpp.llama_memory_seq_rm(self._memory, 0, length, -1) or not length:
            llama_cpp.llama_memory_clear(self._memory, False)
            length = 0
        del self.tokens[length:]

    def save(self) -> State:
        state = np.empty(llama_cpp.llama_state_seq_get_size(self._handle, 0), np.uint8)
        llama_cpp.llama_state_seq_get_data(self._handle, _pointer(state), state.size, 0)
        return state

    def restore(self, tokens: Sequence[int], state: State) -> bool:
        self.rewind(0)
        read = llama_cpp.llama_state_seq_set_data(self._handle, _pointer(state), state.size, 0)
        if not read or llama_cpp.llama_memory_seq_pos_max(self._memory, 0) != len(tokens) - 1:
            self.rewind(0)
            return False
        self.tokens = list(tokens)
        return True

    def close(self) -> None:
        if self._handle:
            llama_cpp.llama_free(self._handle)
            self._handle = self._memory = None

    def _decode(self, batch: Sequence[int], stop: Event) -> int:
        abort = _NEVER_ABORT
        if len(batch) > _BRIEF_BATCH:
            # Reads the flag without running Python code, in which Ctrl+C would be swallowed.
            abort = llama_cpp.ggml_abort_callback(partial(getattr, stop, "_flag"))
        llama_cpp.llama_set_abort_callback(self._handle, abort, ctypes.c_void_p())
        array = (llama_cpp.llama_token * len(batch))(*batch)
        described = llama_cpp.llama_batch_get_one(array, len(batch))
        return int(llama_cpp.llama_decode(self._handle, described))


def _pointer(state: State) -> "ctypes.Array[ctypes.c_uint8]":
    return state.ctypes.data_as(_BYTES)  # type: ignore[return-value]
