"""The engine that runs a GGUF in this process."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from threading import Event

import numpy as np

from deskhand_models.catalog import Model, Sampling
from deskhand_models.dialects.base import OPEN_THINK
from deskhand_models.dialects.prompt import Prompter
from deskhand_models.dialects.registry import DIALECTS
from deskhand_models.dialects.stream import ReplyParser
from deskhand_models.engine import Engine
from deskhand_models.errors import ContextFullError, ModelError, StoppedError
from deskhand_models.local import backends, loading
from deskhand_models.local.context import Context
from deskhand_models.local.decoding import Decoding
from deskhand_models.local.drafting import Drafters
from deskhand_models.local.feeder import Feeder
from deskhand_models.local.grammar import Grammars
from deskhand_models.local.guessing import Guesser
from deskhand_models.local.pass_times import PassTimes
from deskhand_models.local.prompts import Prompt, Prompts
from deskhand_models.local.sampling import Sampler
from deskhand_models.local.snapshots import Snapshots, Tokens
from deskhand_models.local.store import Store
from deskhand_models.local.weights import Weights
from deskhand_models.messages import Output, Prefix, Preparing, Reply, Request, ToolSpec

# Reading ahead is never aborted, which would lose the work. It pauses after so many tokens.
_AHEAD_BATCH = 16


@dataclass
class _Step:
    """A reply that is being written. `early` holds what came of it before it was asked for."""

    request: Request
    decoding: Decoding
    rest: Iterator[Output | None]
    early: list[Output | None] = field(default_factory=list)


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
    """Runs a model with llama.cpp. `seed` makes sampling repeatable."""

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
        self._closed = False
        self._begun: _Step | None = None
        self._times = PassTimes()
        with ExitStack() as resources:
            self.weights = Weights(path, gpu)
            resources.callback(self.weights.close)
            self.drafters = Drafters(self.weights)
            resources.callback(self.drafters.replies.clear)
            store = Store(snapshot_dir, self.weights.identity)
            self._grammars = Grammars(self.weights, store)
            resources.callback(self._grammars.close)
            self.context = Context(self.weights, model.context_size, threads)
            resources.callback(self.context.close)
            # Some files, and some GPUs, load well and fail at the first token.
            self.context.feed([self.weights.end_token], Event(), outputs=0)
            self.context.rewind(0)
            prompter = Prompter(self.weights.template(), self._dialect, *self.weights.ends())
            self._prompts = Prompts(model, self.weights, prompter, self.context.size)
            resources.callback(self._prompts.forget)
            self._snapshots = Snapshots(self.context, store)
            resources.callback(self._snapshots.forget)
            self._resources = resources.pop_all()

    def prepare(self, prefix: Prefix, stop: Event) -> Iterator[Preparing]:
        self._check_open()
        self._begun = None
        tokens = self._prompts.prefix(prefix)
        for progress in self._snapshots.approach(tokens, len(tokens), stop):
            yield progress
            self._check_open()
        self._grammars.prepare()

    def read_ahead(self, request: Request, stop: Event) -> None:
        self._check_open()
        self._begun = None
        prompt = self._prompts.unfinished(request)
        self._read(request, prompt, prompt.tokens, stop)

    def think_ahead(self, request: Request, stop: Event) -> None:
        self._check_open()
        self._begun = None
        prompt = self._prompts.whole(request)
        self.context.mark("typed")  # More words may follow after all.
        self._read(request, prompt, prompt.tokens[:-1], stop)
        if stop.is_set():
            return
        step = self._step(request, prompt, Event())
        for output in step.rest:
            step.early.append(output)
            if stop.is_set():
                break
        self._begun = step

    def fits(self, request: Request) -> bool:
        self._check_open()
        try:
            self._prompts.whole(request)
        except ContextFullError:
            return False
        return True

    def generate(self, request: Request, stop: Event) -> Iterator[Output]:
        self._check_open()
        if stop.is_set():
            raise StoppedError
        step, self._begun = self._begun, None
        if step is None or step.request != request:
            prompt = self._prompts.whole(request)
            for progress in self._approach(request, prompt, stop):
                yield progress
                self._check_open()
            step = self._step(request, prompt, stop)
        step.decoding.stop = stop
        for output in filter(None, chain(step.early, step.rest)):
            yield output
            self._check_open()  # Going on in freed memory would crash the process.

    def close(self) -> None:
        self._closed, self._begun = True, None
        self._resources.close()
        backends.release_memory()

    def _read(self, request: Request, prompt: Prompt, wanted: Tokens, stop: Event) -> None:
        self._snapshots.take_up()
        for _ in self._snapshots.approach(wanted, prompt.prefix_length, Event()):
            if stop.is_set():
                return
        turn_start = self._prompts.turn_start(request, prompt)
        while not stop.is_set():
            done = len(self.context.tokens)
            if done == turn_start:
                self.context.mark("turn")
            end = min(done + _AHEAD_BATCH, turn_start if done < turn_start else len(wanted))
            if done == end:
                return
            self.context.feed(wanted[done:end], Event(), outputs=0)

    def _approach(self, request: Request, prompt: Prompt, stop: Event) -> Iterator[Preparing]:
        if request.aside:
            self._snapshots.put_aside()
        else:
            self._snapshots.take_up()
        # The prompt's last token is left to be fed, since a state holds no logits.
        wanted = prompt.tokens[: max(prompt.prefix_length, len(prompt.tokens) - 1)]
        yield from self._snapshots.approach(wanted, prompt.prefix_length, stop)
        if self._marks(request):
            self._mark_turn(request, prompt, stop)

    def _marks(self, request: Request) -> bool:
        return not (self.context.rewinds or request.aside)

    def _mark_turn(self, request: Request, prompt: Prompt, stop: Event) -> None:
        done, start = len(self.context.tokens), self._prompts.turn_start(request, prompt)
        if done <= start:
            self.context.feed(prompt.tokens[done:start], stop, outputs=0)
            self.context.mark("turn")

    def _step(self, request: Request, prompt: Prompt, stop: Event) -> _Step:
        is_open = prompt.text.rstrip().endswith(OPEN_THINK)
        parser = ReplyParser(self._dialect, _callable(request), is_open)
        decoding = self._decoding(request, prompt, parser, stop)
        return _Step(request, decoding, self._reply(request, prompt, decoding))

    def _reply(
        self, request: Request, prompt: Prompt, decoding: Decoding
    ) -> Iterator[Output | None]:
        constraint, marks = request.constraint, self._marks(request)
        yield from decoding.reason(self._model.thinking_budget, guided=constraint is not None)
        if marks and decoding.tokens:
            # The history may spell the answer differently. The reasoning need not be read again.
            self.context.mark("reasoned")
        grammar = constraint and self._dialect.grammar(_callable(request), constraint)
        matcher = self._grammars.start(grammar) if grammar else None
        for output in decoding.answer(self._model.answer_budget, matcher, self._dialect.value_end):
            if isinstance(output, Reply):
                self.drafters.replies.append(decoding.tokens)
            if isinstance(output, Reply) and marks:
                written = decoding.written.decode(errors="surrogateescape")
                self._prompts.remember(prompt.text + written, (*prompt.tokens, *decoding.tokens))
            yield output

    def _decoding(
        self, request: Request, prompt: Prompt, parser: ReplyParser, stop: Event
    ) -> Decoding:
        feeder = Feeder(self.context, prompt.tokens[len(self.context.tokens) :], self._times)
        is_greedy = self._model.profile.greedy and not self._prompts.thinks(request)
        sampler = Sampler(Sampling() if is_greedy else self._model.sampling, self._random)
        guess = Guesser(
            request, self._dialect, self.weights, self.drafters, self._times, self.context.rewinds
        )
        return Decoding(self.weights, feeder, sampler, parser, guess, stop)

    def _check_open(self) -> None:
        if self._closed:
            raise ModelError(f"{self._model.title} has been unloaded.")


def _callable(request: Request) -> Sequence[ToolSpec]:
    constraint = request.constraint
    return constraint.tools if constraint and constraint.tools is not None else request.prefix.tools
