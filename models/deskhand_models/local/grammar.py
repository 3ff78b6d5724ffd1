"""Holding a reply to a grammar, with llguidance."""

import ctypes

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from numpy.typing import NDArray

from deskhand_models.dialects.base import CLOSE_CALL, CLOSE_THINK, OPEN_CALL, OPEN_THINK
from deskhand_models.errors import ModelError
from deskhand_models.local.backends import llama_cpp
from deskhand_models.local.store import Store
from deskhand_models.local.weights import Weights

# Grammars spell these out, whether or not a vocabulary has a token for them.
_SPELLED = {marker.encode() for marker in (OPEN_THINK, CLOSE_THINK, OPEN_CALL, CLOSE_CALL)}
# llguidance's sign for a token that matches no text.
_NOT_TEXT = b"\xff"
_SEPARATOR = b"\xfe\x00\xfd"
_STORE_KEY = "token pieces"


def is_text(weights: Weights, token: int, piece: bytes) -> bool:
    return bool(piece) and (not weights.is_special(token) or piece in _SPELLED)


class Grammars:
    """Starts matchers. It indexes the vocabulary on first use, since reasoning needs none.

    Another thread would gain nothing, since llguidance holds Python's lock while it indexes.
    """

    def __init__(self, weights: Weights, store: Store) -> None:
        self._weights = weights
        self._store = store
        self._tokenizer: LLTokenizer | None = None

    def prepare(self) -> LLTokenizer:
        if self._tokenizer is None:
            self._tokenizer = self._index()
        return self._tokenizer

    def start(self, grammar: str) -> "GrammarMatcher":
        return GrammarMatcher(LLMatcher(self.prepare(), grammar, log_level=0), self._weights)

    def close(self) -> None:
        self._tokenizer = None  # The index is large, and the engine may be referred to yet.

    def _index(self) -> LLTokenizer:
        # `llguidance.llamacpp` asks for every piece at every start, and builds slices, which only
        # speed up masks. Those are seldom needed: see `GrammarMatcher.allows`.
        tokenize = ctypes.cast(llama_cpp.llama_cpp._lib.llama_tokenize, ctypes.c_void_p)
        tokenizer: LLTokenizer = LLTokenizer.from_llamacpp(  # type: ignore[attr-defined]
            tokens=self._pieces(),
            vocab_ptr=self._weights.vocabulary,
            tokenize_fptr=tokenize.value,
            eos_token=self._weights.end_token,
            slices=[],
        )
        return tokenizer

    def _pieces(self) -> list[bytes]:
        weights = self._weights
        stored = self._store.load(_STORE_KEY)
        pieces = [] if stored is None else stored.tobytes().split(_SEPARATOR)
        if len(pieces) != weights.token_count:
            pieces = [
                piece if is_text(weights, token, piece) else b"%s<[%d]>" % (_NOT_TEXT, token)
                for token, piece in enumerate(map(weights.piece, range(weights.token_count)))
            ]
            self._store.save(_STORE_KEY, np.frombuffer(_SEPARATOR.join(pieces), np.uint8))
        return pieces


class GrammarMatcher:
    """Follows one reply through its grammar."""

    def __init__(self, matcher: LLMatcher, weights: Weights) -> None:
        self._matcher = matcher
        self._weights = weights
        self._check()

    def allows(self, token: int) -> bool:
        """Whether the token may come next. Far cheaper than a mask, and mostly enough."""
        if self._weights.ends_reply(token):
            return self._matcher.is_accepting()
        return self._matcher.validate_tokens([token]) == 1

    def allowed(self) -> NDArray[np.intp]:
        bits = np.frombuffer(self._matcher.compute_bitmask(), np.uint8)
        self._check()
        return np.flatnonzero(np.unpackbits(bits, bitorder="little")[: self._weights.token_count])

    def accept(self, token: int) -> None:
        self._matcher.consume_token(token)
        self._check()

    def take(self, tokens: list[int]) -> list[int]:
        """Accepts and returns all of the tokens if they may come next, else none."""
        if self._matcher.validate_tokens(tokens) < len(tokens):
            return []
        self._matcher.consume_tokens(tokens)
        return tokens

    def forced(self) -> list[int]:
        """Accepts the tokens that must come next.

        Forced text that could merge with what follows, such as an opening quote, is left for
        the model to choose, so that each value starts with the tokens it knows from training.
        """
        if self.is_finished():
            return []
        tokens = self._up_to_a_tags_end() or self._matcher.compute_ff_tokens()
        if tokens:
            self._matcher.consume_tokens(tokens)
        self._check()
        return tokens

    def is_finished(self) -> bool:
        return self._matcher.is_stopped()

    def _up_to_a_tags_end(self) -> list[int]:
        """llguidance holds back more of a tag than could merge, and each token costs a pass."""
        text = self._matcher.compute_ff_bytes()
        if not text.endswith((b">\n", b"parameter=", CLOSE_CALL.encode())):
            return []
        text = text.removesuffix(b"=")  # It does merge with a name.
        tokens = self._weights.tokenize(text.decode(errors="replace"))
        return tokens if b"".join(map(self._weights.piece, tokens)) == text else []

    def _check(self) -> None:
        # The matcher's own message quotes the grammar, and with it the user's words.
        if self._matcher.is_error():
            raise ModelError("The request is too complex to put to the model. Try a shorter one.")
