"""Turning requests into tokens that line up with what the model has already read."""

from dataclasses import dataclass
from functools import lru_cache

from deskhand_models.catalog import Model
from deskhand_models.dialects.prompt import Prompter
from deskhand_models.errors import ContextFullError
from deskhand_models.local.decoding import OVERRUN
from deskhand_models.local.snapshots import Tokens
from deskhand_models.local.weights import Weights
from deskhand_models.messages import Prefix, Request

# No real text averages this many characters a token, so a longer one is refused unread.
_MOST_CHARACTERS_PER_TOKEN = 12


@dataclass(frozen=True)
class Prompt:
    text: str
    tokens: Tokens
    prefix_length: int


class Prompts:
    """Builds prompts. One that leaves no room for a reply in `size` is a `ContextFullError`."""

    def __init__(self, model: Model, weights: Weights, prompter: Prompter, size: int) -> None:
        self.prompter = prompter
        self._model = model
        self._weights = weights
        self._size = size
        self._tokenize_prefix = lru_cache(maxsize=8)(weights.tokenize)
        self._last_step: tuple[str, Tokens] = ("", ())

    def prefix(self, prefix: Prefix) -> Tokens:
        tokens = tuple(self._tokenize_prefix(self.prompter.fixed_start(prefix)))
        self._check(len(tokens), thinking=False)
        return tokens

    def whole(self, request: Request) -> Prompt:
        characters = sum(len(message.text) for message in request.messages)
        self._check(characters // _MOST_CHARACTERS_PER_TOKEN, self.thinks(request))
        text = self.prompter.prompt(request.prefix, request.messages, self.thinks(request))
        return self._tokenized(request, text)

    def unfinished(self, request: Request) -> Prompt:
        """The part of the prompt that stays the same however the last message goes on."""
        *history, typed = request.messages
        # The last word may grow, and a space belongs to the token after it.
        text = self.prompter.up_to_request(request.prefix, history, typed.text.rpartition(" ")[0])
        return self._tokenized(request, text)

    def turn_start(self, request: Request, prompt: Prompt) -> int:
        """How many tokens precede the last request's words.

        The next turn's prompt shares these, and differs later: the template drops reasoning.
        """
        users = (at for at, it in enumerate(request.messages) if it.role == "user")
        history = request.messages[: max(users, default=0)]
        if not history:
            return prompt.prefix_length
        start = self.prompter.up_to_request(request.prefix, history)
        if not prompt.text.startswith(start):
            return 0
        rest, length = len(prompt.text[len(start) :].encode(errors="replace")), len(prompt.tokens)
        while rest > 0 and length:
            length -= 1
            rest -= len(self._weights.piece(prompt.tokens[length]))
        return length

    def thinks(self, request: Request) -> bool:
        return request.thinking and self._model.thinking

    def remember(self, text: str, tokens: Tokens) -> None:
        """Keep the tokens that the model wrote, which the tokenizer would not always pick.

        Going on from the last step's own tokens saves a hybrid model from reading them again.
        """
        self._last_step = text, tokens

    def forget(self) -> None:
        self._last_step = "", ()

    def _tokenized(self, request: Request, text: str) -> Prompt:
        fixed = self.prompter.fixed_start(request.prefix)
        if not text.startswith(fixed):
            fixed = ""
        prefix = tuple(self._tokenize_prefix(fixed))
        known, tokens = self._last_step
        continues = text.startswith(known) and len(fixed) < len(known) < len(text)
        if not (continues and tokens[: len(prefix)] == prefix):
            known, tokens = fixed, prefix
        tokens += tuple(self._weights.tokenize(text[len(known) :]))
        self._check(len(tokens), self.thinks(request))
        return Prompt(text, tokens, len(prefix))

    def _check(self, length: int, thinking: bool) -> None:
        model = self._model
        reply = model.answer_budget + (model.thinking_budget if thinking else 0)
        if length > self._size - reply - OVERRUN:
            raise ContextFullError(f"The request is too long for {model.title}. Shorten it.")
