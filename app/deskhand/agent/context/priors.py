"""Weighing the classifier's scores by what is stored and what was just shown.

The classifier reads words alone. They cannot tell "move it" for an event from the same for an
alarm, nor a new "yoga at 6" from one that moves.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from deskhand.agent.context import vocabulary
from deskhand.agent.context.examples import AGAIN, AMEND, ASIDE, CHAT, DISCARD, NO_TOOL, WITHDRAW
from deskhand.agent.context.relations import Relation
from deskhand.agent.context.situation import Situation
from deskhand.agent.context.times import Stated, times_in
from deskhand.agent.context.wording import has, is_piece
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.core.tool import Role, Tool, Verb
from deskhand_tools.text import matching

UNLIKELY, LIKELIER = 0.5, 2  # The factors on a score that the state speaks against, or for.


def ranked(scores: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(scores.items(), key=lambda pair: -pair[1]))


@dataclass(frozen=True)
class Prior:
    """For the whole request, or for one `clause`.

    Attributes:
        is_reworded: Whether the request reads as if it gave a thing a new title or place.
        before: The tool of the part before this one.
    """

    offered: Mapping[str, Tool]
    situation: Situation
    is_reworded: bool
    clause: int | None
    before: str = ""

    def weigh(self, scores: Mapping[str, float]) -> dict[str, float]:
        """The labels that can be acted on, the likeliest first. Those that mean the same add up."""
        summed: dict[str, float] = defaultdict(float)
        for label, score in scores.items():
            if meant := self._meant(label):
                summed[meant] += max(score, 0) * self._weight(meant)
        return ranked(summed)

    @cached_property
    def named(self) -> list[Item]:
        """The stored things that it names, but for those that only tell the time of another."""
        situation = self.situation
        names = situation.wording.names((it.text for it in situation.anchors), self.clause)
        return [it for it in situation.named if any(has(it.title, word) for word in names)]

    @cached_property
    def _kinds(self) -> list[str]:
        """Those of the things that it can be about: what it names, and what is in view."""
        wording, focus = self.situation.wording, self.situation.focus()
        in_view = [it.kind for it in (focus.item, *focus.listed[:1]) if it][:1]
        named = [it.kind for it in self.named]
        if in_view and (wording.points or not wording.things()):
            return [*in_view, *named] if in_view[0] in named else [*named, *in_view]
        return named

    def _meant(self, label: str) -> str:
        situation = self.situation
        things = situation.wording.things() if label == NO_TOOL else []
        if label == AGAIN:
            return self.before or situation.previous.name
        if label == AMEND and not (self._kinds or self.before) and situation.only_looked:
            return situation.previous.name
        if label in (AMEND, DISCARD):
            return self._acting(Verb.UPDATE if label == AMEND else Verb.DELETE)
        if label == ASIDE:
            return CHAT if self.clause is not None else ""
        if label == NO_TOOL and any(has(it.title, word) for it in self.named for word in things):
            return self._acting(Verb.READ)  # "The flight" is the user's own, however it is asked.
        if label in (NO_TOOL, CHAT, WITHDRAW):
            return NO_TOOL if label == NO_TOOL else CHAT
        first, *rest = tools = [self.offered.get(name) for name in label.split()]
        if first is None or None in tools:
            return ""
        if rest and self._is_in_view(first):
            return label.split()[-1]
        if not rest and first.verb is Verb.CREATE and self._is_only_a_time():
            return self._acting(Verb.UPDATE) or label
        return label if rest else self._twin(first)

    def _is_only_a_time(self) -> bool:
        """Whether a bare time follows a change, and so is for the thing just made."""
        situation, wording = self.situation, self.situation.wording
        is_bare = wording.mentions and not matching.keywords(wording.untimed())
        is_next = situation.relation is Relation.NEW and not situation.only_looked
        return bool(is_bare and is_next and situation.focus().item)

    def _is_in_view(self, look_up: Tool) -> bool:
        """Whether it would only show again what the turn before has shown."""
        situation, item = self.situation, self.situation.focus().item
        if look_up.kind == Kind.MESSAGE:
            is_open = item and item.kind == Kind.MESSAGE and item.body
            return bool(is_open) and not (situation.mentioned or situation.people)
        if item and item.kind == look_up.kind:
            return situation.wording.points and not self.named
        is_dated = any(it.time.days for it in situation.wording.mentions)
        return situation.only_looked and situation.previous.name == look_up.name and not is_dated

    def _acting(self, verb: Verb) -> str:
        """The tool that changes or removes the thing in question. A contact is saved anew."""
        kind = next(iter(self._kinds), "")
        verb = Verb.CREATE if (kind, verb) == (Kind.CONTACT, Verb.UPDATE) else verb
        fitting = (
            tool.name
            for tool in self.offered.values()
            if kind and (tool.kind, tool.verb) == (kind, verb)
            if verb is not Verb.UPDATE or tool.takes(Role.TITLE)
        )
        return next(fitting, "")

    def _twin(self, tool: Tool) -> str:
        """Its like for the kind of thing in question, unless the words are plainly its own."""
        if not self._kinds or tool.kind in ("", Kind.MESSAGE, *self._kinds):
            return tool.name
        is_listing = tool.verb is Verb.READ and self._kinds[0] not in (Kind.MESSAGE, Kind.DRAFT)
        is_plain_edit = tool.verb is Verb.UPDATE and tool.takes(Role.TITLE)
        if not (is_plain_edit or tool.verb is Verb.DELETE or (is_listing and self.named)):
            return tool.name
        twin = self._acting(tool.verb)
        words = set(matching.words(self.situation.wording.untimed(self.clause)))
        return twin if twin and not words & vocabulary.against(tool.name, twin) else tool.name

    def _weight(self, label: str) -> float:
        tool = self.offered.get(label.split()[-1])
        sends = (it for it in self.offered.values() if it.verb is Verb.SEND)
        if label == NO_TOOL and any(map(self._addresses_someone, sends)):
            return LIKELIER  # "Send Kim ten pounds" begins like a mail, too.
        if tool and self._is_invited(tool):
            return LIKELIER
        return UNLIKELY if self._is_unlikely(label.split()[-1]) else 1

    def _is_invited(self, tool: Tool) -> bool:
        """Such as a reply to the open mail, or the switch that was just shown."""
        previous = self.offered.get(self.situation.previous.name)
        if tool.verb is Verb.SEND and self._addresses_someone(tool):
            return True
        if tool.verb is Verb.SEND and tool.kind == Kind.MESSAGE:
            return self._is_in_view(tool) and not self.named
        is_beside = previous is not None and tool.examples is previous.examples
        return tool.verb is Verb.SWITCH and is_beside and not self.situation.wording.names()

    def _addresses_someone(self, tool: Tool) -> bool:
        """Whether it begins as "tell Kim" does: with one of the tool's verbs, and a contact."""
        text = self.situation.wording.untimed(self.clause)
        opener = vocabulary.opener(text)
        is_verb = opener in vocabulary.openers(tool.name) - matching.FILLER
        is_open = self.situation.focus(Kind.MESSAGE).item is not None
        is_apt = tool.kind != Kind.MESSAGE or is_open
        return (
            is_verb
            and is_apt
            and any(is_piece(f"{opener} {it}", text) for it in self.situation.people)
        )

    def _is_unlikely(self, label: str) -> bool:
        situation, wording = self.situation, self.situation.wording
        if label == NO_TOOL:
            return bool(self.named or (situation.mentioned and situation.mentioned.is_sure))
        if label == CHAT:
            return bool(self.named or (self.clause is None and wording.mentions))
        tool = self.offered.get(label)
        if tool is None or not tool.kind:
            is_undo = tool and tool.verb is Verb.UPDATE
            return bool(is_undo) and (situation.only_looked or not situation.cards)
        if tool.verb is Verb.CREATE:
            return any(it.kind == tool.kind and self._is_mostly_about(it) for it in self.named)
        if tool.verb is Verb.READ:
            is_mailed = situation.mentioned and not (self.named or wording.mentions)
            return self._is_in_view(tool) if tool.kind == Kind.MESSAGE else bool(is_mailed)
        if tool.verb is Verb.DELETE and any(it.clocks or it.hours for it in self._new_times()):
            return bool(self.named)
        if tool.verb is Verb.UPDATE and tool.takes(Role.TIME) and not self._has_new_value(tool):
            return True
        return tool.kind not in self._kinds and self._lacks_target(tool)

    def _is_mostly_about(self, item: Item) -> bool:
        names = self.situation.wording.names(self.situation.people, self.clause)
        return sum(has(item.title, word) for word in names) * 2 >= len(names) > 0

    def _new_times(self) -> list[Stated]:
        """Its times at which nothing that it names takes place."""
        wording = self.situation.wording
        mentions = wording.mentions if self.clause is None else wording.mentions_in(self.clause)
        own = [time for it in self.named for time in times_in(it.detail, wording.setting)]
        times = (it.time for it in mentions)
        return [it for it in times if it.is_bound or not any(one.agrees(it) for one in own)]

    def _has_new_value(self, tool: Tool) -> bool:
        wording = self.situation.wording
        is_cued = any(
            wording.asks_for(tool, name, value)
            for name, cues in tool.cues.items()
            for value in cues
            if tool.parameters[name].role is not Role.SCOPE
        )
        is_amended = self.situation.relation is Relation.FOLLOWS
        is_timed = self._new_times() or wording.loose_numbers or wording.words & {"same", "swap"}
        twin = self._acting(Verb.DELETE)
        verbs = map(matching.stem, vocabulary.against(tool.name, twin) if twin else ())
        is_asked = set(verbs) & set(map(matching.stem, wording.words))  # The tool then asks when.
        return bool(self.is_reworded or is_cued or is_amended or is_timed or is_asked)

    def _lacks_target(self, tool: Tool) -> bool:
        situation, wording = self.situation, self.situation.wording
        if tool.kind == Kind.DRAFT:
            return tool.verb is Verb.UPDATE and not (wording.points or "my" in wording.words)
        if tool.kind == Kind.MESSAGE:
            return not (situation.mentioned or situation.people or wording.names())
        if tool.kind == Kind.TASK:
            return bool(wording.names()) or not wording.words & vocabulary.kind_nouns(tool.name)
        is_dated = tool.verb is Verb.DELETE and any(it.time.days for it in wording.mentions)
        is_elsewhere = wording.points and situation.cards
        return bool(wording.names(clause=self.clause) or is_elsewhere) and not is_dated
