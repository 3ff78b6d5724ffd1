"""Making a model write given replies, at the full cost of choosing them itself."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event

from deskhand_models.catalog import Model
from deskhand_models.dialects.base import CLOSE_THINK
from deskhand_models.dialects.stream import ReplyParser
from deskhand_models.local.decoding import Decoding
from deskhand_models.local.engine import LocalEngine
from deskhand_models.local.prompts import Prompt
from deskhand_models.local.sampling import Logits
from deskhand_models.local.snapshots import Tokens, shared_length
from deskhand_models.local.weights import Weights
from deskhand_models.messages import Message, Output, Reply, Request

_IRRESISTIBLE = 1000.0


@dataclass
class Step:
    """One reply as it was played.

    Attributes:
        known: How many of the prompt's tokens precede the words of the turn's request.
        reply: Its tokens, with the one that ends it.
        choices: When each of the model's choices was ready, by `time.perf_counter`.
    """

    request: Request
    prompt: Tokens
    known: int
    reply: list[int] = field(default_factory=list)
    choices: list[float] = field(default_factory=list)


class ReplayEngine(LocalEngine):
    """An engine that plays `script`, a reply for each step, and then writes its own.

    Attributes:
        skips: Gives the replies without running the model, for turns that only set the scene.
    """

    def __init__(
        self, model: Model, path: Path, snapshot_dir: Path, threads: int | None, gpu: bool
    ) -> None:
        super().__init__(model, path, snapshot_dir, threads, seed=0, gpu=gpu)
        self.script: deque[Message] = deque()
        self.steps: list[Step] = []
        self.skips = False

    def generate(self, request: Request, stop: Event) -> Iterator[Output]:
        if not self.skips:
            yield from super().generate(request, stop)
            return
        reply = self.script.popleft()
        self.steps.append(self.step(request, reply))
        self.drafters.replies.append(self.steps[-1].reply)
        yield Reply(reply)

    def step(self, request: Request, reply: Message) -> Step:
        """The work that this reply is, without doing it."""
        prompt = self._prompts.whole(request)
        known = self._prompts.turn_start(request, prompt)
        return Step(request, prompt.tokens, known, self._spelled(request, reply))

    def shortened(self, text: str, length: int) -> str:
        """The text's first `length` tokens."""
        tokens = self.weights.tokenize(text)[:length]
        return b"".join(map(self.weights.piece, tokens)).decode(errors="ignore").strip()

    def floor(self, step: Step) -> float:
        """The seconds that llama.cpp takes to read the step's new tokens, and nothing else."""
        self._return_to(step.prompt[: step.known])
        return self._time_to_feed(step.prompt[step.known :])

    def bare_rate(self, step: Step) -> float:
        """Tokens a second after the step's prompt, with no sampling, grammar or parsing."""
        self._return_to(step.prompt)
        tokens = step.prompt[: len(step.choices)]
        return len(tokens) / sum(self._time_to_feed([token]) for token in tokens)

    def _time_to_feed(self, tokens: Sequence[int]) -> float:
        started = time.perf_counter()
        self.context.feed(tokens, Event())
        return time.perf_counter() - started

    def _return_to(self, tokens: Tokens) -> None:
        self.context.rewind(shared_length(self.context.tokens, tokens))
        self.context.feed(tokens[len(self.context.tokens) :], Event(), outputs=0)

    def _decoding(
        self, request: Request, prompt: Prompt, parser: ReplyParser, stop: Event
    ) -> Decoding:
        step = Step(request, prompt.tokens, self._prompts.turn_start(request, prompt))
        self.steps.append(step)
        step.reply = self._spelled(request, self.script.popleft()) if self.script else []
        decoding = super()._decoding(request, prompt, parser, stop)
        decoding.steer = _Steering(self.weights, step.reply, step.choices)
        return decoding

    def _spelled(self, request: Request, reply: Message) -> list[int]:
        """The reasoning is put in by hand, since some templates leave it out of a history."""
        messages = (*request.messages, replace(reply, reasoning=""))
        text = self._prompts.prompter.written(request.prefix, messages, thinking=False)
        if self._prompts.thinks(request):
            text = f"{reply.reasoning}\n{CLOSE_THINK}\n\n{text}"
        return self.weights.tokenize(text.rstrip("\n"))


class _Steering:
    """Raises the logit of the token that the reply has next, and notes the time."""

    def __init__(self, weights: Weights, tokens: Sequence[int], times: list[float]) -> None:
        self._weights, self._times = weights, times
        self._text = b""
        self._starting_at: dict[int, int] = {}
        for token in tokens:
            self._starting_at[len(self._text)] = token
            self._text += weights.piece(token)

    def __call__(self, logits: Logits, written: bytes) -> None:
        self._times.append(time.perf_counter())
        if self._text.startswith(written) and (rest := self._text[len(written) :]):
            token = self._starting_at.get(len(written))
            if token is None:  # The grammar's forced text ended inside one of the reply's tokens.
                token = self._weights.tokenize(rest.decode(errors="replace"))[0]
            logits[token] += _IRRESISTIBLE
