"""Guiding a weak model: a few likely tools, examples like the request, and values to pick from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from deskhand.agent import prompt
from deskhand.agent.checks import people
from deskhand.agent.checks.evidence import POINTING, Evidence
from deskhand.agent.coaching import reaching, spans
from deskhand.agent.coaching.analysis import Reading
from deskhand.agent.coaching.intents import Intents
from deskhand.agent.coaching.parts import Splitter
from deskhand.agent.coaching.stored import KINDS, Names
from deskhand.agent.coaching.targets import SEARCHES
from deskhand.agent.coaching.values import Offer
from deskhand.agent.conversation import Conversation, Part
from deskhand.agent.examples import Phrase
from deskhand.agent.guide import Step
from deskhand_models.catalog import Profile
from deskhand_models.messages import Call, Constraint, Message, Prefix, Request, ToolSpec
from deskhand_tools import when
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.core.tool import Effect, Tool
from deskhand_tools.core.workspace import Workspace

SYSTEM = "Pick the tool that does what the user asks. Copy each value from the user's words."
NO_TOOL = ("none", "chat")
MARGIN = 0.1
MAX_CANDIDATES = 3
EXAMPLES = 2  # Each costs the time of some fifty tokens.
SIMILAR = 6
SURE = 0.5
NUDGE = 0.25

# The same words can mean an event or an alarm. Only the stored data can tell.
TWINS = {
    "change_event": "change_alarm",
    "delete_events": "cancel_alarm",
    "list_events": "list_alarms",
}
TWINS |= {twin: tool for tool, twin in TWINS.items()}
NOUNS = {
    Kind.EVENT: r"(?i)\b(?:calend[ae]r|event|meeting|appointment|schedule|agenda|diary)",
    Kind.ALARM: r"(?i)\b(?:alarm|timer|remind|wake)",
}
# A wrong change is worse than a wrong list, so a change must win clearly if the user only asks.
ENQUIRY = re.compile(
    r"(?i)(?:please )?(?:what(?! about)|when(?! you| i\b)|where|which|who|how(?! about)|show|list)"
)
FOLLOW_UPS: dict[str, tuple[str, ...]] = {
    Kind.EVENT: ("change_event", "delete_events"),
    Kind.ALARM: ("change_alarm", "cancel_alarm"),
    Kind.MESSAGE: ("read_mail", "reply_email"),
    Kind.DRAFT: ("send_email",),
}


@dataclass
class Coach:
    """The model reads one part at a time, and never a result: the cards speak for it."""

    tools: Sequence[Tool]
    profile: Profile
    intents: Intents
    conversation: Conversation
    workspace: Workspace
    _labels: dict[Part, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.intents = self.intents.for_tools(self.tools)

    @cached_property
    def prefix(self) -> Prefix:
        return Prefix(SYSTEM, tuple(map(prompt.spec, self.tools)))

    def parts(self, text: str) -> list[Part]:
        if not self.profile.splits_requests:
            return [Part(text)]
        chats = "send_message" in self._by_name
        return Splitter(lambda words: self._ranked(words)[0], self._setting, chats).split(text)

    def next_request(self, part: Part, steps: Sequence[Step]) -> Request | None:
        labels = self._after(part, steps) if steps else self._candidates(part)
        names = [label.split()[0] for label in labels if label not in NO_TOOL]
        if not names:
            return None
        tools = [self._by_name[name] for name in dict.fromkeys(names)]
        if any(names[0] in step.suggested_tools for step in steps):
            specs: tuple[ToolSpec, ...] = (_remedy(tools[0], steps[-1]),)
        else:
            specs = tuple(self._spec(tool, part) for tool in tools)
        constraint = Constraint(specs, len(names) < len(labels), may_speak=False, max_calls=1)
        has_choice = len(labels) > 1 or _has_choice(specs[0])
        examples = self._examples(part, labels) if has_choice and self.profile.examples else []
        return Request(self.prefix, (*examples, Message("user", part.text)), constraint, False)

    def allowance(self, part: Part) -> list[str]:
        return [name for label in self._candidates(part) for name in label.split()]

    def is_new_request(self, text: str, waiting_tool: str) -> bool:
        label, score = self._ranked(text)[0]
        return score > SURE and label not in NO_TOOL and len(text.split()) > 2

    @cached_property
    def _by_name(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self.tools}

    @cached_property
    def _setting(self) -> when.ParseContext:
        with self.workspace.reading() as ctx:
            return ctx.setting

    def _ranked(self, text: str) -> list[tuple[str, float]]:
        # To the classifier, an id would look like a contact's details rather than a person.
        plain = people.MATRIX_ID.sub("Kim", text) if "send_message" in self._by_name else text
        scores = self.intents.scores(spans.respelt(plain))
        if not reaching.TOOLS.isdisjoint(scores):
            with self.workspace.reading() as ctx:
                reaching.weigh(ctx, text, self.conversation, scores, NUDGE)
        self._weigh_context(text, scores)
        known = {*self._by_name, *NO_TOOL}
        usable = (entry for entry in scores.items() if known.issuperset(entry[0].split()))
        return sorted(usable, key=lambda entry: -entry[1])

    def _weigh_context(self, text: str, scores: dict[str, float]) -> None:
        """What is stored, and what was just shown, say more than the wording can."""
        for label in scores if ENQUIRY.match(text) else ():
            tool = self._by_name.get(label.split()[-1])
            scores[label] -= NUDGE if tool and tool.effect is not Effect.READ else 0
        cards = self.conversation.cards()
        latest = cards[0].items[0].ref if cards and cards[0].items else None
        if latest == "" and cards[0].items[0].body:  # An article or a chat message.
            latest = None
        if latest == "" and self.conversation.cards_since_request():  # A free slot.
            about_events = ("create_event", "change_event", "delete_events", "list_events")
            scores["create_event"] = max(scores[name] for name in about_events) + NUDGE
        found = when.find(text, self._setting)
        if spans.names(text, found):
            with self.workspace.reading() as ctx:
                _weigh_names(text, {kind: Names(ctx, kind, text, found) for kind in Kind}, scores)
        elif latest:
            for name in FOLLOW_UPS.get(latest[0], ()):
                scores[name] = max(scores[name], scores[TWINS.get(name, name)]) + NUDGE

    def _candidates(self, part: Part) -> list[str]:
        if part.tool:
            return [part.tool]
        if part not in self._labels:
            ranked = self._ranked(part.text)[:MAX_CANDIDATES]
            self._labels[part] = [label for label, score in ranked if score > ranked[0][1] - MARGIN]
        return self._labels[part]

    def _after(self, part: Part, steps: Sequence[Step]) -> list[str]:
        last, tried = steps[-1], [step.call.name for step in steps]
        for index, step in reversed(list(enumerate(steps))):
            remedies = [name for name in step.suggested_tools if name not in tried[index + 1 :]]
            if remedies and (last is step or not last.error):
                return [name for name in remedies[:1] if name in self._by_name]
        plans = (label.split() for label in self._candidates(part))
        plan = next((plan for plan in plans if plan[: len(tried)] == tried), [])
        return [] if last.error else plan[len(tried) :][:1]

    def _spec(self, tool: Tool, part: Part) -> ToolSpec:
        if not self.profile.copies_values:
            return prompt.spec(tool)
        evidence = Evidence.of(self.conversation, part, self._setting)
        similar = self.intents.nearest(part.text, [tool.name])[:SIMILAR]
        with self.workspace.reading(self.conversation.recent()) as ctx:
            return Offer(Reading(ctx, tool, evidence, self._source(part)), similar).spec()

    def _source(self, part: Part) -> Item | None:
        """The result that this part builds on: one from the same request, or one pointed at."""
        cards = self.conversation.cards()
        is_related = self.conversation.cards_since_request() or POINTING.search(part.text)
        first, *others = (cards and cards[0].items) or (None,)
        is_clear = first and not (others and first.ref.startswith((Kind.EVENT, Kind.ALARM)))
        return first if is_related and is_clear else None

    def _examples(self, part: Part, labels: list[str]) -> list[Message]:
        """At least one for each candidate, and the nearest last, where it weighs most."""
        nearest = self.intents.nearest(part.text, labels)
        firsts = [next(p for p in nearest if p.label == label) for label in labels]
        more = [phrase for phrase in nearest[:EXAMPLES] if phrase not in firsts]
        chosen = firsts + more[: max(0, EXAMPLES - len(firsts))]
        return [m for p in sorted(chosen, key=nearest.index, reverse=True) for m in self._shown(p)]

    def _shown(self, phrase: Phrase) -> tuple[Message, Message]:
        calls: tuple[Call, ...] = ()
        if tool := self._by_name.get(phrase.label.split()[0]):
            given = (name for name in tool.parameters if name in phrase.arguments)
            values = tool.convert({name: phrase.arguments[name] for name in given})
            calls = (Call(tool.name, values),)
        return Message("user", phrase.text), Message("assistant", calls=calls)


def _weigh_names(text: str, names: dict[Kind, Names], scores: dict[str, float]) -> None:
    best = max(scores.values())
    if not (names[Kind.EVENT].times or names[Kind.EVENT].certain):  # Nothing to move, nowhere to.
        scores["change_event"] -= NUDGE / 2
    for name in [name for name in TWINS if scores[name] > best - 2 * NUDGE]:
        twin = TWINS[name]
        if names[KINDS[name]].known or re.search(NOUNS[KINDS[name]], text):
            continue
        if names[KINDS[twin]].certain:
            scores[twin] = max(scores[twin], scores[name])
            scores[name] -= NUDGE
        else:
            scores[name] -= NUDGE / 2
    # It sounds like none of the user's own business, but may name something stored.
    if best in (scores["none"], scores.get("look_up")):
        asks = ENQUIRY.match(text)
        for name in SEARCHES if asks else ("delete_events", "cancel_alarm"):
            scores[name] += (2 if asks else 1) * NUDGE * names[KINDS[name]].mostly_known


def _remedy(tool: Tool, last: Step) -> ToolSpec:
    """A remedy's values come from the trouble, and never from the words of the request."""
    largest = last.card.items[0] if last.card and last.card.items else None
    values: dict[str, object] = {"on": True}
    if largest:
        values["message"] = largest.ref or largest.title
    properties = {
        name: tool.parameters[name].schema() | {"enum": [value]}
        for name, value in values.items()
        if name in tool.parameters
    }
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return ToolSpec(tool.name, tool.description, parameters)


def _has_choice(spec: ToolSpec) -> bool:
    return any(
        len(schema.get("enum", "..")) > 1 or name not in spec.parameters["required"]
        for name, schema in spec.parameters["properties"].items()
    )
