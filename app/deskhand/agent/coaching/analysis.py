"""A part of a request, read as a call to one tool."""

import re
from dataclasses import dataclass
from functools import cached_property

from deskhand.agent.checks import people, time_mentions
from deskhand.agent.checks.evidence import Evidence
from deskhand.agent.coaching import spans
from deskhand_tools.core.result import Item
from deskhand_tools.core.tool import Tool
from deskhand_tools.core.workspace import Context


@dataclass
class Reading:
    """`source` is a result that the words build on, such as a free slot or a message."""

    ctx: Context
    tool: Tool
    evidence: Evidence
    source: Item | None = None

    @property
    def text(self) -> str:
        return self.evidence.words

    @cached_property
    def times(self) -> time_mentions.Times:
        return time_mentions.named_in(self.text, self.tool, self.evidence.setting)

    @cached_property
    def known_people(self) -> list[str]:
        text = people.written_out(self.text)
        return [*people.ADDRESS.findall(text), *people.named_in(self.ctx, text)]

    def spans(self, longest: int = spans.MAX_WORDS) -> list[str]:
        return spans.candidates(self.text, self.times.spans, longest)

    def spans_after(self, lead: str) -> list[str]:
        """The spans that follow a pattern, such as "at the"."""
        return [
            span for span in self.spans() if re.search(f"{lead}['\"“]?{re.escape(span)}", self.text)
        ]
