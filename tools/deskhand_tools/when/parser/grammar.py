"""The notation that the rules are written in, and the parser that runs them.

A pattern is a row of elements:

    at|on           one of these words
    <month>         what the symbol `month` matches, passed to the rule as `month`
    <last:month>    the same, passed as `last`
    <digits:#int>   a token of that kind, passed as its text; `#word` is any word
    (way:ago|back)  one of these words, passed as `way`
    the?            any element, made optional

A rule takes the `Context` and returns its value, or None to refuse the match. Where two rules of
a symbol match the same words, the earlier one wins. No rule may start with its own symbol.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeVar

from deskhand_tools.when.parser.tokens import Token
from deskhand_tools.when.values import Lean, ParseContext, PhraseError

Action = TypeVar("Action", bound=Callable[..., Any])


@dataclass(frozen=True)
class Context:
    setting: ParseContext
    lean: Lean = Lean.EVENT

    @cached_property
    def today(self) -> date:
        return self.setting.now.date()

    @property
    def back(self) -> bool:
        return self.lean is Lean.PAST

    @property
    def rings(self) -> bool:
        return self.lean in (Lean.ALARM, Lean.REMINDER, Lean.WAKE)


class _Element(NamedTuple):
    name: str  # Empty if the rule does not want the value.
    symbol: str  # Empty for words and kinds of token.
    words: frozenset[str]
    optional: bool


class _Production(NamedTuple):
    elements: tuple[_Element, ...]
    action: Callable[..., Any]


_PATTERNS: dict[str, list[tuple[str, Callable[..., Any]]]] = defaultdict(list)


def rule(symbol: str, *patterns: str) -> Callable[[Action], Action]:
    """Make the decorated function the meaning of these patterns."""

    def register(action: Action) -> Action:
        _PATTERNS[symbol].extend((pattern, action) for pattern in patterns)
        return action

    return register


def table(symbol: str, meanings: Mapping[str, object]) -> None:
    """Give each pattern a fixed value."""
    for pattern, value in meanings.items():
        rule(symbol, pattern)(lambda c, value=value: value)


def alias(symbol: str, *patterns: str) -> None:
    """Let each pattern mean what its one named element means."""
    rule(symbol, *patterns)(lambda c, **named: next(iter(named.values())))


def build(symbol: str, make: Callable[..., object], *patterns: str, **fixed: object) -> None:
    """Let each pattern mean `make`, called with its named elements and with `fixed`."""
    rule(symbol, *patterns)(lambda c, **named: make(**named, **fixed))


def _element(text: str) -> _Element:
    optional = text.endswith("?")
    text = text.removesuffix("?")
    if text[0] not in "<(":
        return _Element("", "", frozenset(text.split("|")), optional)
    name, _, target = text[1:-1].rpartition(":")
    if text[0] == "(" or target[0] == "#":
        return _Element(name, "", frozenset(target.split("|")), optional)
    return _Element(name or target, target, frozenset(), optional)


@cache
def _by_first_word(symbol: str) -> dict[str, list[_Production]]:
    """A symbol's rules under each word that they can start with, so that few are ever tried."""
    index: dict[str, list[_Production]] = {}
    for pattern, action in _PATTERNS[symbol]:
        production = _Production(tuple(map(_element, pattern.split())), action)
        firsts: set[str] = set()
        for element in production.elements:
            firsts.update(_by_first_word(element.symbol) if element.symbol else element.words)
            if not element.optional:
                break
        for word in firsts:
            index.setdefault(word, []).append(production)
    return index


class Parser:
    """Finds every way that a symbol matches at a position, and remembers it."""

    def __init__(self, tokens: list[Token], context: Context) -> None:
        self.tokens = tokens
        self.context = context
        self._known: dict[tuple[str, int], dict[int, Any]] = {}

    def match(self, symbol: str, at: int) -> dict[int, Any]:
        """The symbol's values, by the position at which each ends."""
        if at >= len(self.tokens):
            return {}
        if (symbol, at) not in self._known:
            found: dict[int, Any] = {}
            index = _by_first_word(symbol)
            for production in (*index.get(self.tokens[at].word, ()), *index.get("#word", ())):
                self._run(production, 0, at, {}, found)
            self._known[symbol, at] = found
        return self._known[symbol, at]

    def _run(
        self, rule: _Production, step: int, at: int, named: dict[str, Any], found: dict[int, Any]
    ) -> None:
        if step == len(rule.elements):
            if at not in found and (value := self._apply(rule, named)) is not None:
                found[at] = value
            return
        element = rule.elements[step]
        for end, value in self._advance(element, at).items():
            more = {**named, element.name: value} if element.name else named
            self._run(rule, step + 1, end, more, found)
        if element.optional:
            self._run(rule, step + 1, at, named, found)

    def _advance(self, element: _Element, at: int) -> dict[int, Any]:
        if element.symbol:
            return self.match(element.symbol, at)
        if at < len(self.tokens):
            token = self.tokens[at]
            if token.word in element.words:
                return {at + 1: token.text if token.word[0] == "#" else token.word}
            if "#word" in element.words and token.text.isalpha():
                return {at + 1: token.text}
        return {}

    def _apply(self, rule: _Production, named: dict[str, Any]) -> Any:
        try:
            return rule.action(self.context, **named)
        except (OverflowError, ValueError, PhraseError):  # A date that no calendar has.
            return None
