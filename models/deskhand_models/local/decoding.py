"""Writing one reply, token by token: first the reasoning, then the answer under its grammar."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from threading import Event

import numpy as np

from deskhand_models.dialects.base import CLOSE_THINK, OPEN_CALL
from deskhand_models.dialects.stream import Delta, ReplyParser
from deskhand_models.errors import ModelError, StoppedError
from deskhand_models.local.feeder import Feeder
from deskhand_models.local.grammar import GrammarMatcher, is_text
from deskhand_models.local.sampling import Logits, Sampler
from deskhand_models.local.weights import Weights
from deskhand_models.messages import Reply

# The most that closing the reasoning and a last run of forced tokens add to the budgets.
OVERRUN = 128

_ENDS_OF_REASONING = (CLOSE_THINK.encode(), OPEN_CALL.encode())
_MOST_RIVALS = 200


class Decoding:
    """Writes one reply. It yields None where it can pause with nothing to show.

    `guess` tells from the tokens and the text so far what is likely to come next.

    Attributes:
        stop: Replaced when a reply that was begun early is taken up.
        steer: May change the logits before each choice, given what has been written.
    """

    def __init__(
        self,
        weights: Weights,
        feeder: Feeder,
        sampler: Sampler,
        parser: ReplyParser,
        guess: Callable[[Sequence[int], str], Sequence[int]],
        stop: Event,
    ) -> None:
        self.tokens: list[int] = []
        self.written = b""
        self.stop = stop
        self.steer: Callable[[Logits, bytes], None] | None = None
        self._weights = weights
        self._feeder = feeder
        self._sampler = sampler
        self._parser = parser
        self._guess = guess
        self._began_call = False
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def reason(self, budget: int, guided: bool) -> Iterator[Delta | None]:
        """Stream the reasoning. Out of budget, it is closed for the model, which has to answer.

        Before a guided answer it is closed the same way however the model tries to leave it,
        so that no call escapes the grammar. If it left by opening a call, the answer opens one.
        """
        while self._parser.thinking:
            token = self._free_choice() if len(self.tokens) < budget else None
            if token is None or self._weights.ends_reply(token) or (guided and self._leaves(token)):
                self._began_call = token is not None and OPEN_CALL.encode() in self._tail(token)
                gap = "" if self.written.endswith(b"\n") else "\n"
                yield from self._write(self._weights.tokenize(f"{gap}{CLOSE_THINK}\n\n"))
                return
            yield from self._write([token])

    def answer(
        self, budget: int, matcher: GrammarMatcher | None, value_end: bytes
    ) -> Iterator[Delta | Reply | None]:
        limit = len(self.tokens) + budget
        if matcher and self._began_call:
            yield from self._write(matcher.take(self._weights.tokenize(OPEN_CALL)))
        while True:
            if matcher:
                yield from self._write(matcher.forced())
            ended = bool(matcher and matcher.is_finished())
            if ended or len(self.tokens) >= limit or self._feeder.is_full():
                break
            token = self._guided_choice(matcher, value_end) if matcher else self._free_choice()
            if ended := self._weights.ends_reply(token):
                break
            if matcher:
                matcher.accept(token)
            yield from self._write([token])
        yield from self._parser.flush()
        self._check_stop()
        yield Reply(self._parser.message(cut_short=not ended), cut_short=not ended)

    def _leaves(self, token: int) -> bool:
        return any(marker in self._tail(token) for marker in _ENDS_OF_REASONING)

    def _tail(self, token: int) -> bytes:
        return self.written[-len(OPEN_CALL) :] + self._weights.piece(token)

    def _write(self, tokens: Sequence[int]) -> Iterator[Delta | None]:
        data = b"".join(map(self._weights.piece, tokens))
        self.tokens += tokens
        self.written += data
        self._feeder.add(tokens)
        deltas: Sequence[Delta | None] = self._parser.feed(self._decoder.decode(data))
        yield from deltas or [None]

    def _check_stop(self) -> None:
        if self.stop.is_set():
            raise StoppedError

    def _likely_tokens(self) -> Sequence[int]:
        """Nothing rides along with the prompt, where it would delay the first token."""
        answer = "" if self._parser.thinking else self.written.decode(errors="replace")
        return self._guess(self.tokens, answer) if self.tokens else ()

    def _logits(self) -> Logits:
        logits = self._sampler.penalised(self._feeder.logits(self.stop, self._likely_tokens))
        if not np.isfinite(logits.max()):
            raise ModelError(f"{self._weights.name} is damaged. Remove it and download it again.")
        if self.steer:
            self.steer(logits, self.written)
        return logits

    def _free_choice(self) -> int:
        logits, weights = self._logits(), self._weights
        while True:
            token = self._sampler.pick(logits)
            if weights.ends_reply(token) or is_text(weights, token, weights.piece(token)):
                self._sampler.accept(token)
                return token
            logits[token] = -np.inf
            self._check_stop()

    def _guided_choice(self, matcher: GrammarMatcher, value_end: bytes) -> int:
        logits = self._logits()
        token = self._sampler.pick(logits)
        if not matcher.allows(token):
            allowed = matcher.allowed().tolist()
            if self._weights.piece(token).startswith(value_end):
                allowed = self._ending_value(allowed, logits, value_end) or allowed
            token = allowed[self._sampler.pick(logits[allowed])]
        self._sampler.accept(token)
        return token

    def _ending_value(self, allowed: list[int], logits: Logits, value_end: bytes) -> list[int]:
        """A model that wants `"}` where a comma must follow still wants the value to end there.

        Left to the mask alone, it would often run on into a longer value instead.
        """
        rivals = (allowed[at] for at in np.argsort(-logits[allowed])[:_MOST_RIVALS])
        return [token for token in rivals if self._weights.piece(token).startswith(value_end)]
