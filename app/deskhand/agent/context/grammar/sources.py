"""What the values of one step's calls can come from."""

from collections.abc import Sequence
from dataclasses import dataclass

from deskhand.agent.context import vocabulary
from deskhand.agent.context.intents import Intents
from deskhand.agent.context.situation import Situation
from deskhand.agent.context.wording import Wording
from deskhand.agent.steps import Step
from deskhand_tools.core.result import Item
from deskhand_tools.core.tool import Parameter, Role, Tool, Verb


@dataclass(frozen=True)
class Sources:
    """Lives for one step.

    Attributes:
        shown: The rows that the model has read.
        steps: The turn's calls so far.
        intents: What the classifier finds in the request. With None, every parameter stays.
        clause: The part of the request that the step is for, if it has several.
    """

    situation: Situation
    shown: Sequence[Item]
    steps: Sequence[Step]
    intents: Intents | None = None
    clause: int | None = None

    @property
    def wording(self) -> Wording:
        return self.situation.wording

    @property
    def looked_up(self) -> bool:
        return any(step.only_reads and step.items for step in self.steps)

    @property
    def draws_on_results(self) -> bool:
        builds = self.wording.points or self.situation.only_looked
        return self.looked_up or bool(self.situation.cards and builds)

    def gives(self, tool: Tool, role: Role) -> float:
        return self.intents.gives(tool, role) if self.intents else 1

    def settled_refs(self, tool: Tool, parameter: Parameter) -> list[str]:
        """The rows that it picks from a list or asks more about, or the message with its words."""
        situation, text = self.situation, self.situation.mentioned
        if not parameter.kind:
            return []
        listed = () if self.looked_up else situation.focus(parameter.kind).listed
        if not situation.named and (picked := situation.picked(listed)):
            return [item.ref for item in picked]
        item = situation.focus().item
        is_nameless = not (self.wording.names() or self.wording.mentions or self.steps)
        is_shown = item and item.kind == parameter.kind and tool.verb is Verb.READ
        if item and is_shown and is_nameless and not self.wording.words & vocabulary.kind_nouns():
            return [item.ref]
        is_meant = text and tool.name == text.reader and (self.steps or text.is_sure)
        return [text.item.ref] if text and is_meant else []
