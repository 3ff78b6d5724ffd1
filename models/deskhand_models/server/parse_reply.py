"""Putting a reply together from the pieces that a server sends."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from deskhand_models.dialects.base import CLOSE_CALL, CLOSE_THINK, OPEN_CALL, OPEN_THINK
from deskhand_models.dialects.json_calls import UNREADABLE, read_json_calls
from deskhand_models.dialects.markers import restore
from deskhand_models.dialects.qwen import Qwen
from deskhand_models.dialects.stream import Delta, ReplyParser
from deskhand_models.messages import Call, Message, ReasoningDelta, ToolSpec
from deskhand_models.server.wire import Choice, Fragment, Function

MAX_NESTING = 8
MAX_NAME = 100


@dataclass
class _Draft:
    """A call that is still arriving."""

    index: int | None
    id: str | int | None
    name: str = ""
    arguments: str = ""

    def is_followed_by(self, fragment: Fragment, name: str, arguments: str) -> bool:
        """Whether a fragment with a name opens another call. Some servers number every call 0."""
        if not (name and self.name):
            return False
        if fragment.id and self.id and fragment.id != self.id:
            return True
        if fragment.index is None and not fragment.id:
            return name != self.name or self._is_whole()
        return bool(arguments or name != self.name) and self._is_whole()

    def call(self) -> Call:
        name = self.name[:MAX_NAME]
        written = json.dumps({"name": name or None, "arguments": self.arguments.strip()})
        return read_json_calls(written, 0, cut_short=False)[0][0]

    def _is_whole(self) -> bool:
        return self.arguments.rstrip().endswith("}") and self.call() != UNREADABLE


class Assembly:
    """A reply as far as it has come.

    Attributes:
        begun: Whether anything of a reply has come.
        finish: Why the reply ended. Empty until the server has said so.
        size: The characters of reasoning, prose and calls so far.
    """

    def __init__(self, tools: Sequence[ToolSpec]) -> None:
        self.begun = False
        self.finish = ""
        self.size = 0
        self._tools = tools
        self._reasoning = ""
        self._content = ""
        self._drafts: list[_Draft] = []
        self._parser = ReplyParser(Qwen(), tools, thinking=False)

    @property
    def cut_short(self) -> bool:
        return self.finish in ("length", "content_filter")

    @property
    def call_count(self) -> int:
        return len(self._drafts)

    def add(self, choice: Choice) -> list[Delta]:
        self.begun = True
        deltas: list[Delta] = []
        if change := choice.delta or choice.message:
            reasoning, text = change.reasoning_content or change.reasoning or "", change.text()
            self._reasoning += reasoning
            self._content += text
            self.size += len(reasoning) + len(text)
            deltas += [ReasoningDelta(restore(reasoning))] if reasoning else []
            deltas += self._parser.feed(text)
            for place, fragment in enumerate(change.tool_calls or ()):
                self._merge(
                    fragment if choice.delta else Fragment(index=place, function=fragment.function)
                )
                self.finish = ""  # Whatever was said before, it has not ended.
        self.finish = choice.finish_reason or (
            self.finish if choice.delta or not change else "stop"
        )
        return deltas

    def flush(self) -> list[Delta]:
        return self._parser.flush()

    def message(self) -> Message:
        """The reply. If it was cut short, its last call is left out: servers close it for us."""
        written = self._read_content()
        reasoning = restore(self._reasoning).strip() or written.reasoning
        if self._drafts:
            calls = [draft.call() for draft in self._drafts[: -1 if self.cut_short else None]]
        elif not (calls := list(written.calls)) and (calls := self._stray_calls(written.text)):
            written = replace(written, text="")
        checked = (call if _depth_is_sound(call.arguments) else UNREADABLE for call in calls)
        return Message("assistant", written.text, reasoning, tuple(checked))

    def lost_a_call(self) -> bool:
        """Whether the output limit ended the reply after a call had been opened."""
        return self.cut_short and (bool(self._drafts) or OPEN_CALL in self._content)

    def _merge(self, fragment: Fragment) -> None:
        function = fragment.function or Function()
        name, given = function.name or "", function.arguments
        arguments = given if isinstance(given, str) else "" if given is None else json.dumps(given)
        self.size += len(name) + len(arguments)
        draft = self._draft_of(fragment)
        if draft is None or draft.is_followed_by(fragment, name, arguments):
            self._drafts.append(draft := _Draft(fragment.index, fragment.id))
        if name != draft.name:  # Repeated with each piece by some, and cut in pieces by others.
            draft.name += name
        draft.arguments += arguments

    def _draft_of(self, fragment: Fragment) -> _Draft | None:
        among = self._drafts
        if fragment.index is not None:
            among = [draft for draft in among if draft.index == fragment.index]
        same = [draft for draft in among if fragment.id and draft.id == fragment.id]
        return next(reversed(same or among), None)

    def _read_content(self) -> Message:
        """The content, with the reasoning and calls that a server with no parser leaves in it.

        If its template opened the reasoning, only the closing tag shows what the start was.
        """
        start, closed, _ = self._content.partition(CLOSE_THINK)
        parser = ReplyParser(Qwen(), self._tools, bool(closed) and OPEN_THINK not in start)
        parser.feed(self._content)
        parser.flush()
        return parser.message(self.cut_short)

    def _stray_calls(self, text: str) -> list[Call]:
        """Calls that the model wrote before closing its reasoning, or as JSON with no tags."""
        if not text and self._reasoning.rstrip().endswith(CLOSE_CALL):
            return Qwen().read_calls(self._reasoning, self._tools, self.cut_short)
        calls, end = read_json_calls(text, 0, self.cut_short)
        names = {tool.name for tool in self._tools}
        return calls if end == len(text) and all(call.name in names for call in calls) else []


def _depth_is_sound(value: Any, room: int = MAX_NESTING) -> bool:
    if not isinstance(value, dict | list):
        return True
    inner = value.values() if isinstance(value, dict) else value
    return room > 0 and all(_depth_is_sound(item, room - 1) for item in inner)
