"""What the model has read so far, and the logits of what comes next."""

import ctypes
from collections.abc import Sequence
from functools import partial
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deskhand_models.errors import ModelError, StoppedError
from deskhand_models.local.backends import llama_cpp
from deskhand_models.local.weights import Weights, default_threads

State = NDArray[np.uint8]

BATCH = 128
MOST_OUTPUTS = 12
# llama.cpp fills its whole cache at the start, so the cache begins small and grows in these steps.
GROWTH = 4096
# A batch this small ends soon enough without being interrupted.
_BRIEF_BATCH = 8
_NEVER_ABORT = llama_cpp.ggml_abort_callback()
_BYTES = ctypes.POINTER(ctypes.c_uint8)
_WHOLE, _RECURRENT_PART = 0, llama_cpp.LLAMA_STATE_SEQ_FLAGS_PARTIAL_ONLY


class Context:
    """The model's state. `tokens` always tells what it holds, also after a stop or a failure.

    A hybrid model such as Qwen3.5 folds each token into a recurrent state, which cannot be
    rewound. It goes back only to a mark: a copy of that state, of a fixed size.
    """

    def __init__(self, weights: Weights, size: int, threads: int | None) -> None:
        self.size: int = min(size, llama_cpp.llama_model_n_ctx_train(weights.handle))
        self.tokens: list[int] = []
        self.rewinds = not (
            llama_cpp.llama_model_is_hybrid(weights.handle)
            or llama_cpp.llama_model_is_recurrent(weights.handle)
        )
        self._weights = weights
        self.threads = threads or default_threads()
        self._marks: dict[str, tuple[list[int], State]] = {}
        self._open(GROWTH)
        self._batch: Any = llama_cpp.llama_batch_init(BATCH, 0, 1)
        for index in range(BATCH):
            self._batch.n_seq_id[index], self._batch.seq_id[index][0] = 1, 0

    def feed(self, tokens: Sequence[int], stop: Event, outputs: int = 1) -> None:
        """Read tokens. Only the last `outputs` get logits, which cost half as much again."""
        self._make_room(len(self.tokens) + len(tokens))
        for start in range(0, len(tokens), BATCH):
            if stop.is_set():
                raise StoppedError
            batch = tokens[start : start + BATCH]
            try:
                if status := self._decode(batch, len(tokens) - outputs - start, stop):
                    if stop.is_set():
                        raise StoppedError
                    raise ModelError(f"The model failed to run (llama.cpp status {status}).")
                self.tokens += batch
            except BaseException:
                self.rewind(len(self.tokens))
                raise

    def logits(self, back: int = 0) -> NDArray[np.float32]:
        """The logits after the last token, or `back` before it. Good until the next `feed`."""
        pointer = llama_cpp.llama_get_logits_ith(self._handle, -1 - back)
        return np.ctypeslib.as_array(pointer, (self._weights.token_count,))

    def mark(self, name: str) -> None:
        """Let `rewind` come back here, in place of the earlier mark of this name."""
        tokens, buffer = self._marks.get(name, ([], None))
        if not self.rewinds and self.tokens and tokens != self.tokens:
            self._marks[name] = list(self.tokens), self._copy(_RECURRENT_PART, buffer)

    def rewind(self, length: int) -> None:
        """Keep as many of the first `length` tokens as the model can."""
        if not self.rewinds:
            length = self._return_to_mark(length)
        if not length or not llama_cpp.llama_memory_seq_rm(self._memory, 0, length, -1):
            llama_cpp.llama_memory_clear(self._memory, False)
            length = 0
        del self.tokens[length:]

    def save(self) -> State:
        return self._copy(_WHOLE)

    def restore(self, tokens: Sequence[int], state: State) -> bool:
        self.rewind(0)
        self._make_room(len(tokens))
        read = self._put(state, _WHOLE)
        if not read or llama_cpp.llama_memory_seq_pos_max(self._memory, 0) != len(tokens) - 1:
            self.rewind(0)
            return False
        self.tokens = list(tokens)
        return True

    def close(self) -> None:
        self._marks.clear()
        self._free()
        if self._batch:
            llama_cpp.llama_batch_free(self._batch)
            self._batch = None

    def _open(self, capacity: int) -> None:
        self._handle = self._weights.new_context(
            self.threads,
            n_ctx=min(capacity, self.size),
            n_batch=BATCH,
            n_ubatch=BATCH,
            n_outputs_max=MOST_OUTPUTS,
            flash_attn_type=(
                llama_cpp.LLAMA_FLASH_ATTN_TYPE_AUTO
                if self._weights.on_gpu
                else llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
            ),
        )
        self._memory = llama_cpp.llama_get_memory(self._handle)
        self._capacity = min(capacity, self.size)

    def _free(self) -> None:
        if self._handle:
            llama_cpp.llama_free(self._handle)
            self._handle = self._memory = None

    def _make_room(self, length: int) -> None:
        capacity = self._capacity
        if not self.tokens:  # Growing later takes a copy of the state, which is the peak of memory.
            length += GROWTH // 4
        if capacity >= min(length, self.size):
            return
        tokens, state = list(self.tokens), self.save()
        self._free()
        self.tokens = []
        try:
            self._open(-(-length // GROWTH) * GROWTH)
        except ModelError:
            self._open(capacity)
            raise
        if tokens and not self.restore(tokens, state):
            raise ModelError("The model lost its place in a long conversation. Ask again.")

    def _return_to_mark(self, length: int) -> int:
        """Go back to a mark, which holds while the attention cache has the tokens before it."""
        usable = [
            (len(tokens), state)
            for tokens, state in self._marks.values()
            if len(tokens) <= length and tokens == self.tokens[: len(tokens)]
        ]
        if not usable:
            return 0
        kept, state = max(usable, key=lambda mark: mark[0])
        return kept if self._put(state, _RECURRENT_PART) else 0

    def _copy(self, part: int, buffer: State | None = None) -> State:
        size = llama_cpp.llama_state_seq_get_size_ext(self._handle, 0, part)
        if buffer is None or buffer.size != size:
            buffer = np.empty(size, np.uint8)
        llama_cpp.llama_state_seq_get_data_ext(self._handle, _pointer(buffer), size, 0, part)
        return buffer

    def _put(self, state: State, part: int) -> int:
        data = _pointer(state)
        return int(llama_cpp.llama_state_seq_set_data_ext(self._handle, data, state.size, 0, part))

    def _decode(self, tokens: Sequence[int], first_output: int, stop: Event) -> int:
        abort = _NEVER_ABORT
        if len(tokens) > _BRIEF_BATCH:
            # Reads the flag without running Python code, in which Ctrl+C would be swallowed.
            abort = llama_cpp.ggml_abort_callback(partial(getattr, stop, "_flag"))
        llama_cpp.llama_set_abort_callback(self._handle, abort, ctypes.c_void_p())
        batch = self._batch
        batch.n_tokens = len(tokens)
        for index, token in enumerate(tokens):
            batch.token[index], batch.pos[index] = token, len(self.tokens) + index
            batch.logits[index] = index >= first_output
        return int(llama_cpp.llama_decode(self._handle, batch))


def _pointer(state: State) -> "ctypes.Array[ctypes.c_uint8]":
    return state.ctypes.data_as(_BYTES)  # type: ignore[return-value]
