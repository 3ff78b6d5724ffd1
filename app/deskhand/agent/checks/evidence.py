"""What a value may rest on, and what the checks find out about one call."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from deskhand.agent.context import focus, vocabulary
from deskhand.agent.context.situation import Situation
from deskhand.agent.context.wording import Mention, Wording, has, is_within
from deskhand.agent.steps import Step
from deskhand_tools.core.finder import Match
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.core.tool import Role, Tool, Verb
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError, ToolError


class UnverifiedError(ToolError):
    """A value with no source. Its message is for the model alone.

    `question` is what to ask the user if the model cannot mend it.
    """

    def __init__(self, message: str, question: QuestionError | None = None) -> None:
        super().__init__(message)
        self.question = question


@dataclass(frozen=True)
class Evidence:
    """`rows` are those of the notes, and `steps` the turn's calls so far."""

    ctx: Context
    situation: Situation
    rows: Sequence[Item]
    steps: Sequence[Step]

    @property
    def wording(self) -> Wording:
        return self.situation.wording

    @property
    def said(self) -> str:
        """Every word of the user's in the conversation."""
        return "\n".join((*reversed(self.situation.earlier), self.wording.text))

    @cached_property
    def own(self) -> list[Item]:
        """What this request's own calls have shown, the latest first."""
        return [item for step in reversed(self.steps) for item in step.items]

    @cached_property
    def results(self) -> list[Item]:
        """All that the user has been shown, the latest first."""
        return [*self.own, *(item for card in self.situation.cards for item in card.items)]

    @property
    def items(self) -> list[Item]:
        """All that the model has been shown."""
        return [*self.results, *self.rows]

    @property
    def latest(self) -> Item | None:
        """What this request has last made, changed or shown alone."""
        return focus.of([step.card for step in reversed(self.steps) if step.card]).item

    @property
    def changes(self) -> list[Step]:
        return [step for step in self.steps if not (step.error or step.only_reads)]

    @property
    def builds_on_earlier(self) -> bool:
        """Whether the request may take values from the turns before it."""
        return self.wording.points or self.situation.only_looked

    @property
    def usable_words(self) -> str:
        """The user's words that a value may be taken from."""
        return self.said if self.builds_on_earlier else self.wording.text

    def item(self, ref: str) -> Item | None:
        return next((item for item in self.items if item.ref and item.ref == ref), None)

    def names(self, item: Item, besides: Sequence[str] = ()) -> list[str]:
        """The request's words that name the item: by its title, or a message by its sender too."""
        heading = f"{item.title} {item.detail}" if item.kind == Kind.MESSAGE else item.title
        return [word for word in self.wording.names(besides) if has(heading, word)]

    def lenders(self, besides: Sequence[str] = ()) -> list[Item]:
        """The results that the request draws on. Words in `besides` name a new thing, not these."""
        named = [item for item in self.items if self.names(item, besides)]
        if not self.builds_on_earlier:
            return [*self.own, *named]
        cards = self.situation.cards
        focused = (self.situation.focus(kind).item for kind in Kind)
        return [*self.own, *(cards[0].items if cards else ()), *filter(None, focused), *named]


@dataclass
class Review:
    """One call under check. The checks change `values` in place.

    Attributes:
        target: The stored thing that it acts on, if one is found.
        used: The request's time phrases that it accounts for.
        dated: Those of them that say which stored thing is meant.
        borrowed: For each parameter whose value is from other people's text, that text.
        doubts: What goes back to the model once, and after that to the user.
        question: What the user must be asked in any case.
    """

    tool: Tool
    values: dict[str, Any]
    evidence: Evidence
    target: Match | None = None
    used: set[Mention] = field(default_factory=set)
    dated: list[Mention] = field(default_factory=list)
    borrowed: dict[str, Item] = field(default_factory=dict)
    doubts: list[UnverifiedError] = field(default_factory=list)
    question: QuestionError | None = None

    @property
    def wording(self) -> Wording:
        return self.evidence.wording

    def named(self, *roles: Role | None) -> list[str]:
        """The offered parameters with these roles."""
        return [it.name for it in self.tool.parameters.values() if it.offered and it.role in roles]

    def texts(self, *roles: Role) -> list[str]:
        return self.tool.values(self.values, *roles)

    def give(self, name: str, value: Any) -> None:
        """An empty value is left out, or if it is required, makes the tool ask for it."""
        if value == "" and not self.tool.parameters[name].required:
            self.values.pop(name, None)
        else:
            self.values[name] = value

    def has_source(self, name: str, value: str) -> bool:
        """Whether the user or a result gave the words. Borrowed ones are noted."""
        if not vocabulary.content_words(value):
            return self.wording.quotes(value)
        if is_within(value, self.evidence.usable_words):
            return True
        lender = self.lender(value, whole=True)
        if lender and lender.untrusted:
            self.borrowed[name] = lender
        return lender is not None

    def lender(self, value: str, whole: bool) -> Item | None:
        """The result that has the value's words: all of them, or else most."""
        words = vocabulary.content_words(value)
        besides = self.texts(Role.TITLE) if whole and self.tool.verb is Verb.CREATE else []
        for item in sorted(
            self.evidence.lenders(besides), key=lambda it: (it.untrusted, it.kind != Kind.MESSAGE)
        ):
            found = sum(has(f"{item.line()} {self.wording.text}", word) for word in words)
            if found == len(words) or (not whole and found > len(words) / 2):
                return item
        return None

    def doubt(self, message: str, question: QuestionError | None = None) -> None:
        self.doubts.append(UnverifiedError(message, question))

    def ask(self, question: QuestionError) -> None:
        self.question = self.question or question
