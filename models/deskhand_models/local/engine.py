"""The engine that runs a GGUF in this process."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import lru_cache, partial
from pathlib import Path
from threading import Event

import numpy as np

from deskhand_models.catalog import Model
from deskhand_models.dialects.base import OPEN_THINK
from deskhand_models.dialects.prompt import DIALECTS, Prompter
from deskhand_models.dialects.stream import ReplyParser
from deskhand_models.engine import Engine
from deskhand_models.errors import ContextFullError, ModelError, StoppedError
from deskhand_models.local import loading, memory
from deskhand_models.local.context import Context
from deskhand_models.local.decoding import OVERRUN, Decoding
from deskhand_models.local.feeder import Feeder
from deskhand_models.local.grammar import Grammars
from deskhand_models.local.guessing import continuation
from deskhand_models.local.sampling import Sampler
from deskhand_models.local.snapshots import Snapshots, Tokens
from deskhand_models.local.store import Store
from deskhand_models.local.weights import Weights
from deskhand_models.messages import Output, Prefix, Preparing, Reply, Request

# No real text averages this many characters a token, so a longer one is refused unread.
_MOST_CHARACTERS_PER_TOKEN = 12
# Reading ahead is never aborted, which would lose the work. It pauses after so many tokens.
_AHEAD_BATCH = 16


def open_engine(
    model: Model,
    path: Path,
    snapshot_dir: Path,
    threads: int | None = None,
    gpu: bool = False,
    kind: Callable[..., Engine] | None = None,
) -> Engine:
    """Load a model. `threads` defaults to the physical cores that the process may use.

    With `gpu`, it runs on one if the build has one and the model works there. `kind` is a
    subclass of `LocalEngine` to use in its place.
    """
    load = partial(kind or LocalEngine, model, path, snapshot_dir, threads)
    return loading.guarded(load, path, snapshot_dir, gpu)


class LocalEngine:
    """`seed` makes sampling repeatable."""

    def __init__(
        self,
        model: Model,
        path: Path,
        snapshot_dir: Path,
        threads: int | None = None,
        seed: int | None = None,
        gpu: bool = False,
    ) -> None:
        if model.dialect is None:
            raise ModelError(f"{model.title} is not a chat model.")
        self._model = model
        self._dialect = DIALECTS[model.dialect]
        self._random = np.random.default_rng(seed)
        self._last_step: tuple[str, Tokens] = ("", ())
        self._closed = False
        with ExitStack() as resources:
            self.weights = Weights(path, gpu)
            resources.callback(self.weights.close)
            store = Store(snapshot_dir, self.weights.identity)
            self._grammars = Grammars(self.weights, store)
            resources.callback(self._grammars.close)
            self.context = Context(self.weights, model.context_size, threads)
            resources.callback(self.context.close)
            # Some files, and some GPUs, load well and fail at the first token.
            self.context.feed([self.weights.end_token], Event(), outputs=0)
            self.context.rewind(0)
            self.prompter = Prompter(self.weights.template(), self._dialect)
            self._snapshots = Snapshots(self.context, store)
            resources.callback(self._snapshots.forget)
            self._resources = resources.pop_all()
        self._tokenize_prefix = lru_cache(maxsize=8)(self.weights.tokenize)

    def prepare(self, prefix: Prefix, stop: Event) -> Iterator[Preparing]:
        self._check_open()
        tokens = tuple(self._tokenize_prefix(self.prompter.fixed_start(prefix)))
        if len(tokens) > self._room(thinking=False):
            raise self._too_long()
        for progress in self._snapshots.approach(tokens, len(tokens), stop):
            yield progress
            self._check_open()

    def read_ahead(self, request: Request, stop: Event) -> None:
        self._check_open()
        *history, typed = request.messages
        # The last word may grow, and a space belongs to the token after it.
        text = self.prompter.up_to_request(request.prefix, history, typed.text.rpartition(" ")[0])
        wanted, prefix_length = self._tokenized(request, text)
        self._snapshots.take_up()
        for _ in self._snapshots.approach(wanted, prefix_length, Event()):
            if stop.is_set():
                return
        turn_start = self._turn_start(request, text, wanted)
        while not stop.is_set():
            done = len(self.context.tokens)
            if done == turn_start:
                self.context.mark("turn")
            end = min(done + _AHEAD_BATCH, turn_start if done < turn_start else len(wanted))
            if done == end:
                return
            self.context.feed(wanted[done:end], Event(), outputs=0)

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
        memory.give_back()

    def _step(self, request: Request, stop: Event) -> Iterator[Output]:
        text, prompt, prefix_length = self._read(request)
        if request.aside:
            self._snapshots.put_aside()
        else:
            self._snapshots.take_up()
        # The prompt's last token is left to be fed, since a state holds no logits.
        wanted = prompt[: max(prefix_length, len(prompt) - 1)]
        yield from self._snapshots.approach(wanted, prefix_length, stop)
        marks = not (self.context.rewinds or request.aside)
        if marks and len(self.context.tokens) <= (start := self._turn_start(request, text, prompt)):
            self.context.feed(prompt[len(self.context.tokens) : start], stop, outputs=0)
            self.context.mark("turn")

        constraint, tools = request.constraint, request.prefix.tools
        if constraint and constraint.tools is not None:
            tools = constraint.tools
        parser = ReplyParser(self._dialect, tools, text.rstrip().endswith(OPEN_THINK))
        decoding = self._decoding(request, prompt, parser, stop)
        yield from decoding.reason(self._model.thinking_budget, guided=constraint is not None)
        if marks and decoding.tokens:
            # The history may spell the answer differently. The reasoning need not be read again.
            self.context.mark("reasoned")
        guide = (
            self._grammars.start(self._dialect.grammar(tools, constraint)) if constraint else None
        )
        for output in decoding.answer(self._model.answer_budget, guide, self._dialect.value_end):
            if isinstance(output, Reply) and marks:
                written = decoding.written.decode(errors="surrogateescape")
                self._last_step = (text + written, (*prompt, *decoding.tokens))
            yield output

    def _decoding(
        self, request: Request, prompt: Tokens, parser: ReplyParser, stop: Event
    ) -> Decoding:
        feeder = Feeder(self.context, prompt[len(self.context.tokens) :], stop)
        sampler = Sampler(self._model.sampling, self._random)
        asked = next((it.text for it in reversed(request.messages) if it.role == "user"), "")
        return Decoding(self.weights, feeder, sampler, parser, partial(self._guess, asked), stop)

    def _guess(self, asked: str, answer: str) -> str:
        opened = self._dialect.open_value(answer)
        return continuation(opened[0], asked, opened[1]) if opened else ""

    def _read(self, request: Request) -> tuple[str, Tokens, int]:
        """The prompt as text and as tokens, and how many of those are the prefix."""
        room = self._room(self._thinks(request))
        if sum(len(it.text) for it in request.messages) > room * _MOST_CHARACTERS_PER_TOKEN:
            raise self._too_long()
        text = self.prompter.prompt(request.prefix, request.messages, self._thinks(request))
        return text, *self._tokenized(request, text)

    def _tokenized(self, request: Request, text: str) -> tuple[Tokens, int]:
        fixed = self.prompter.fixed_start(request.prefix)
        if not text.startswith(fixed):
            fixed = ""
        prefix = tuple(self._tokenize_prefix(fixed))
        known, tokens = self._known_start(text, fixed, prefix)
        tokens += tuple(self.weights.tokenize(text[len(known) :]))
        if len(tokens) > self._room(self._thinks(request)):
            raise self._too_long()
        return tokens, len(prefix)

    def _thinks(self, request: Request) -> bool:
        return request.thinking and self._model.thinking

    def _known_start(self, text: str, fixed: str, prefix: Tokens) -> tuple[str, Tokens]:
        """A model does not always spell its words with the tokens that the tokenizer would pick.

        Going on from the last step's own tokens saves a hybrid model from reading them again.
        """
        known, tokens = self._last_step
        continues = text.startswith(known) and len(fixed) < len(known) < len(text)
        return (known, tokens) if continues and tokens[: len(prefix)] == prefix else (fixed, prefix)

    def _turn_start(self, request: Request, text: str, prompt: Tokens) -> int:
        """How many tokens precede the last request's words.

        The next turn's prompt shares these, and differs later: the template drops reasoning.
        """
        users = (at for at, it in enumerate(request.messages) if it.role == "user")
        history = request.messages[: max(users, default=0)]
        start = self.prompter.up_to_request(request.prefix, history) if history else None
        start = start or self.prompter.fixed_start(request.prefix)
        if not text.startswith(start):
            return 0
        rest, length = len(text[len(start) :].encode(errors="replace")), len(prompt)
        while rest > 0 and length:
            length -= 1
            rest -= len(self.weights.piece(prompt[length]))
        return length

    def _room(self, thinking: bool) -> int:
        reply = self._model.answer_budget + (self._model.thinking_budget if thinking else 0)
        return self.context.size - reply - OVERRUN

    def _too_long(self) -> ContextFullError:
        return ContextFullError(f"The request is too long for {self._model.title}. Shorten it.")

    def _check_open(self) -> None:
        if self._closed:
            raise ModelError(f"{self._model.title} has been unloaded.")
