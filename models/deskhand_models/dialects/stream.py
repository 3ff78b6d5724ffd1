"""Sorting a reply into reasoning, prose and calls while it is being written."""

import re
from collections.abc import Sequence

from deskhand_models.dialects.base import CLOSE_THINK, OPEN_THINK, Dialect
from deskhand_models.dialects.markers import restore
from deskhand_models.messages import Message, ReasoningDelta, TextDelta, ToolSpec

Delta = ReasoningDelta | TextDelta


class ReplyParser:
    """Splits a streamed reply into deltas that add up to it, however it is cut into pieces.

    `thinking` says whether the prompt has opened the reasoning.
    """

    def __init__(self, dialect: Dialect, tools: Sequence[ToolSpec], thinking: bool) -> None:
        self.thinking = thinking
        self._dialect = dialect
        self._markers = (OPEN_THINK, CLOSE_THINK, dialect.call_start)
        self._marker = re.compile("|".join(map(re.escape, self._markers)))
        self._tools = tools
        self._reasoning = ""
        self._text = ""
        self._unread = ""
        self._space = ""
        self._in_calls = False

    def feed(self, piece: str) -> list[Delta]:
        self._unread += piece
        deltas: list[Delta] = []
        while not self._in_calls and (marker := self._marker.search(self._unread)):
            deltas += self._take(marker.start())
            if marker[0] == self._dialect.call_start:
                self._in_calls = True
            else:
                self._unread = self._unread.removeprefix(marker[0])
            if marker[0] != OPEN_THINK:
                self.thinking = False
            elif not self._text:
                self.thinking = True
        if not self._in_calls:
            deltas += self._take(_safe_length(self._unread, self._markers))
        return deltas

    def flush(self) -> list[Delta]:
        """The rest, at the end of output. What looked like the start of a marker is only text."""
        return [] if self._in_calls else self._take(len(self._unread))

    def message(self, cut_short: bool = False) -> Message:
        calls = self._dialect.read_calls(self._unread, self._tools, cut_short)
        return Message("assistant", self._text, self._reasoning, tuple(calls))

    def _take(self, length: int) -> list[Delta]:
        """Add text. White space waits until more follows, so both parts come out stripped."""
        taken = self._space + restore(self._unread[:length])
        self._unread = self._unread[length:]
        if not (self._reasoning if self.thinking else self._text):
            taken = taken.lstrip()
        words = taken.rstrip()
        self._space = taken[len(words) :]
        if not words:
            return []
        if self.thinking:
            self._reasoning += words
            return [ReasoningDelta(words)]
        self._text += words
        return [TextDelta(words)]


def _safe_length(text: str, markers: Sequence[str]) -> int:
    """How much of the text cannot turn out to be part of a marker."""
    starts = range(max(0, len(text) - max(map(len, markers))), len(text))
    return next((at for at in starts if any(it.startswith(text[at:]) for it in markers)), len(text))
