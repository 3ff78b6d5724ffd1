"""The engine that runs a GGUF in this process."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from threading import Event

import numpy as np

from deskhand_models.catalog import Model
from deskhand_models.dialects.base import OPEN_THINK
from deskhand_models.dialects.prompt import DIALECTS, Prompter
from deskhand_models.dialects.stream import ReplyParser
from deskhand_models.engine import Engine
from deskhand_models.errors import ContextFullError, ModelError, StoppedError
from deskhand_models.local.context import Context
from deskhand_models.local.decoding import OVERRUN, Decoding
from deskhand_models.local.grammar import Grammars
from deskhand_models.local.sampling import Sampler
from deskhand_models.local.snapshots import Snapshots, Tokens
from deskhand_models.local.store import Store
from deskhand_models.local.weights import Weights
from deskhand_models.messages import Output, Prefix, Preparing, Reply, Request

# No real text averages this many characters a token, so a longer one is refused unread.
_MOST_CHARACTERS_PER_TOKEN = 12


def open_engine(model: Model, path: Path, snapshot_dir: Path, threads: int | None = None) -> Engine:
    """Load a model. `threads` defaults to the physical cores that the process may use."""
    return LocalEngine(model, path, snapshot_dir, threads)


class LocalEngine:
    """`seed` makes sampling repeatable."""

    def __init__(
        self,
        model: Model,
        path: Path,
        snapshot_dir: Path,
        threads: int | None = None,
        seed: int | None = None,
    ) -> None:
        if model.dialect is None:
            raise ModelError(f"{model.title} is not a chat model.")
        self._model = model
        self._dialect = DIALECTS[model.dialect]
        self._random = np.random.default_rng(seed)
        self._last_step: tuple[str, Tokens] = ("", ())
        self._closed = False
        with ExitStack() as resources:
            self.weights = Weights(path)
            resources.callback(self.weights.close)
            store = Store(snapshot_dir, self.weights.identity)
            self._grammars = Grammars(self.weights, store)
            resources.callback(self._grammars.close)
            self.context = Context(self.weights, model.context_size, threads)
            resources.callback(self.context.close)
            self._prompter = Prompter(self.weights.template(), self._dialect)
            self._snapshots = Snapshots(self.context, store)
            resources.callback(self._snapshots.forget)
            self._resources = resources.pop_all()
        self._tokenize_prefix = lru_cache(maxsize=8)(self.weights.tokenize)

    def prepare(self, prefix: Prefix, stop: Event) -> Iterator[Preparing]:
        self._check_open()
        tokens = tuple(self._tokenize_prefix(self._prompter.fixed_start(prefix)))
        if len(tokens) > self._room(thinking=False):
            raise self._too_long()
        for progress in self._snapshots.approach(tokens, len(tokens), stop):
            yield progress
            self._check_open()

    def fits(self, request: Request) -> bool:
        self._check_open()
        try:
            self._read(request)
        except ContextFullError:
            return False
        return True

    def generate(self, request: Request, stop: Event) -> Iterator[Output]:
        self._check_open()
        if stop.is_set():
            raise StoppedError
        for output in self._step(request, stop):
            yield output
            self._check_open()  # Going on in freed memory would crash the process.

    def close(self) -> None:
        self._closed = True
        self._last_step = ("", ())
        self._resources.close()

    def _step(self, request: Request, stop: Event) -> Iterator[Output]:
        text, prompt, prefix_length = self._read(request)
        yield from self._snapshots.approach(prompt, prefix_length, stop)
        if not self.context.rewinds:
            self._snapshots.mark_turn(self._turn_start(request, text, prompt), stop)

        constraint, tools = request.constraint, request.prefix.tools
        if constraint and constraint.tools is not None:
            tools = constraint.tools
        parser = ReplyParser(self._dialect, tools, text.rstrip().endswith(OPEN_THINK))
        sampler = Sampler(self._model.sampling, self._random)
        unfed = prompt[len(self.context.tokens) :]
        decoding = Decoding(self.weights, self.context, sampler, parser, unfed, stop)
        yield from decoding.reason(self._model.thinking_budget, guided=constraint is not None)
        guide = (
            self._grammars.start(self._dialect.grammar(tools, constraint)) if constraint else None
        )
        for output in decoding.answer(self._model.answer_budget, guide, self._dialect.value_end):
            if isinstance(output, Reply) and not self.context.rewinds:
                written = decoding.written.decode(errors="surrogateescape")
                self._last_step = (text + written, (*prompt, *decoding.tokens))
            yield output

    def _read(self, request: Request) -> tuple[str, Tokens, int]:
        """The prompt as text and as tokens, and how many of those are the prefix."""
        thinking = request.thinking and self._model.thinking
        room = self._room(thinking)
        if sum(len(it.text) for it in request.messages) > room * _MOST_CHARACTERS_PER_TOKEN:
            raise self._too_long()
        text = self._prompter.prompt(request.prefix, request.messages, thinking)
        fixed = self._prompter.fixed_start(request.prefix)
        if not text.startswith(fixed):
            fixed = ""
        prefix = tuple(self._tokenize_prefix(fixed))
        known, tokens = self._known_start(text, fixed, prefix)
        tokens += tuple(self.weights.tokenize(text[len(known) :]))
        if len(tokens) > room:
            raise self._too_long()
        return text, tokens, len(prefix)

    def _known_start(self, text: str, fixed: str, prefix: Tokens) -> tuple[str, Tokens]:
        """A model does not always spell its words with the tokens that the tokenizer would pick.

        Going on from the last step's own tokens saves a hybrid model from reading them again.
        """
        known, tokens = self._last_step
        continues = text.startswith(known) and len(fixed) < len(known) < len(text)
        return (known, tokens) if continues and tokens[: len(prefix)] == prefix else (fixed, prefix)

    def _turn_start(self, request: Request, text: str, prompt: Tokens) -> Tokens:
        start = self._prompter.turn_start(request.prefix, request.messages)
        if not text.startswith(start):
            return ()
        rest, length = len(text[len(start) :].encode()), len(prompt)
        while rest > 0 and length:
            length -= 1
            rest -= len(self.weights.piece(prompt[length]))
        return prompt[: min(length, len(prompt) - 1)]

    def _room(self, thinking: bool) -> int:
        reply = self._model.answer_budget + (self._model.thinking_budget if thinking else 0)
        return self.context.size - reply - OVERRUN

    def _too_long(self) -> ContextFullError:
        return ContextFullError(f"The request is too long for {self._model.title}. Shorten it.")

    def _check_open(self) -> None:
        if self._closed:
            raise ModelError(f"{self._model.title} has been unloaded.")
