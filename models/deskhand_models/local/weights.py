"""A GGUF file mapped into memory by llama.cpp, with its vocabulary."""

import ctypes
import os
from pathlib import Path
from typing import Any

from deskhand_models.cores import usable_cores
from deskhand_models.errors import ModelError
from deskhand_models.header import check_magic, damaged
from deskhand_models.local.backends import cpu_features, llama_cpp

# Beyond this, models this small wait on memory and more threads only get in the way.
_MOST_THREADS = 8
_LONGEST_PIECE = 4096
_SPECIAL = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED


def default_threads() -> int:
    return min(_MOST_THREADS, usable_cores())


def extra_buffers_are_safe() -> bool:
    """Whether ggml may repack weights for this processor, which is also how it comes to use AMX.

    GCC before 12.4 drops the AMX tile configuration, and the first long prompt then dies with
    "Illegal instruction". A build does not tell who compiled it, so any with AMX goes without.
    """
    return "AMX_INT8" not in cpu_features()


class Weights:
    """A loaded model file. `identity` changes whenever the file or llama.cpp does."""

    def __init__(self, path: Path, gpu: bool = False) -> None:
        check_magic(path)
        status = path.stat()
        self.name = path.name
        facts = (str(path.resolve()), status.st_size, status.st_mtime_ns, llama_cpp.__version__)
        self.identity = repr(facts) + (" on a GPU" if gpu else "")
        settings = llama_cpp.llama_model_default_params()
        settings.n_gpu_layers = -1 if gpu else 0
        settings.use_extra_bufts = extra_buffers_are_safe()
        self.on_gpu = gpu
        self.handle: Any = llama_cpp.llama_model_load_from_file(os.fsencode(path), settings)
        if not self.handle:
            raise damaged(path)
        self.vocabulary: Any = llama_cpp.llama_model_get_vocab(self.handle)
        self.token_count: int = llama_cpp.llama_vocab_n_tokens(self.vocabulary)
        self.end_token: int = llama_cpp.llama_vocab_eos(self.vocabulary)

    def new_context(self, threads: int | None, **options: int) -> Any:
        settings = llama_cpp.llama_context_default_params()
        settings.n_threads = settings.n_threads_batch = threads or default_threads()
        settings.op_offload = settings.offload_kqv = self.on_gpu
        for name, value in options.items():
            setattr(settings, name, value)
        if context := llama_cpp.llama_init_from_model(self.handle, settings):
            return context
        raise ModelError(f"There is not enough memory to run {self.name}. Close other programs.")

    def template(self) -> str:
        for name in (b"tool_use", None):
            if template := llama_cpp.llama_model_chat_template(self.handle, name):
                return str(template, errors="replace")
        raise ModelError(f"{self.name} has no chat template.")

    def ends(self) -> tuple[str, ...]:
        """How the tokens that begin and end a text are spelled, for the template."""
        tokens = llama_cpp.llama_vocab_bos(self.vocabulary), self.end_token
        return tuple(self.piece(it).decode(errors="replace") if it >= 0 else "" for it in tokens)

    def tokenize(self, text: str, as_sentence: bool = False) -> list[int]:
        """The text's tokens. Markers become marker tokens, except in a sentence to be embedded."""
        data = text.encode(errors="replace")
        room = 2 * len(data) + 8
        tokens = (llama_cpp.llama_token * room)()
        count = llama_cpp.llama_tokenize(
            self.vocabulary, data, len(data), tokens, room, as_sentence, not as_sentence
        )
        return list(tokens[:count])

    def piece(self, token: int) -> bytes:
        buffer = ctypes.create_string_buffer(_LONGEST_PIECE)
        size = llama_cpp.llama_token_to_piece(self.vocabulary, token, buffer, len(buffer), 0, True)
        return ctypes.string_at(buffer, max(size, 0))

    def is_special(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_get_attr(self.vocabulary, token) & _SPECIAL)

    def ends_reply(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_eog(self.vocabulary, token))

    def close(self) -> None:
        if self.handle:
            llama_cpp.llama_model_free(self.handle)
            self.handle = self.vocabulary = None
