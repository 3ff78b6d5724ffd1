"""The parts of a request, and the tools that the classifier finds in each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from deskhand.agent.context import vocabulary
from deskhand.agent.context.examples import AMEND, CHAT, NO_TOOL
from deskhand.agent.context.priors import Prior, ranked
from deskhand.agent.context.situation import Situation
from deskhand.agent.context.wording import is_piece
from deskhand.agent.steps import Step, writes_to_someone
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Role, Tool, Verb
from deskhand_tools.text import matching

if TYPE_CHECKING:
    from deskhand.agent.context.classifier import Classifier

FAINT, LIKELY, SURE, PLAIN = 0.21, 0.25, 0.45, 0.6
ECHO = 0.08  # A later clause's tool must score this in the whole request too, unless it is sure.
SOMEONE = "Tom"
CONTEXT = 0.25  # The whole request's share in the scores of one part of several.


@dataclass(frozen=True)
class Part:
    """One thing that is asked for. A label names one tool, or a chain of two.

    Attributes:
        labels: Those that fit, with their scores, the likeliest first.
        clause: Where it stands, if the request has several parts.
    """

    labels: Mapping[str, float]
    clause: int | None = None

    @property
    def top(self) -> str:
        return next(iter(self.labels))

    @property
    def ends(self) -> list[str]:
        """The tools that would finish it."""
        return [label.split()[-1] for label in self.labels]


@dataclass(frozen=True)
class Intents:
    """What a request asks of the declared tools.

    Attributes:
        waiting: The tool whose question the request answers.
        only: The clauses to read, if one of the user's own tools deals with the others.
    """

    classifier: "Classifier"
    offered: Mapping[str, Tool]
    situation: Situation
    margin: float
    waiting: str = ""
    only: tuple[int, ...] = ()

    @cached_property
    def parts(self) -> list[Part]:
        """In their order. Those before the one that led to a question are done."""
        orders = self._orders()
        parts = [
            Part(self._near(_blend(it, self._whole, CONTEXT)), at) for at, it in orders.items()
        ]
        if self.waiting:
            asked = next((at for at, it in enumerate(parts) if self.waiting in it.ends), len(parts))
            return [Part({self.waiting: 1}), *parts[asked + 1 :]]
        if parts[1:] or (parts and self.only):
            return parts
        own = next(iter(orders.values()), self._whole)
        is_clear = max(self._whole.values()) >= SURE and not self.situation.wording.denies
        return [Part(self._near(_blend(own, self._whole, 1 if is_clear else 0.5)))]

    def gives(self, tool: Tool, role: Role) -> float:
        """How likely the request is to have a value in this role. All edits are read as one."""
        is_edit = tool.verb is Verb.UPDATE
        tools = (
            [it for it in self.offered.values() if it.verb is Verb.UPDATE] if is_edit else [tool]
        )
        arguments = [
            (label, it.name)
            for one in tools
            for it in one.parameters.values()
            for label in (one.name, AMEND if is_edit else one.name)
            if it.role is role
        ]
        return self.classifier.share(self._plain(self.situation.wording.text), set(arguments))

    def left_to_list(self, tool: Tool, steps: Sequence[Step]) -> list[str]:
        """The things still to be put on a named list, each by a call of its own."""
        listed, done = (
            self.situation.wording.listed,
            " ".join(it.words for it in steps if it.changed),
        )
        if not listed or tool.kind != Kind.TASK or self.gives(tool, Role.NAME) < SURE:
            return []
        return [it for it in listed if not is_piece(it, done)]

    @cached_property
    def _is_reworded(self) -> bool:
        edits = [it for it in self.offered.values() if it.verb is Verb.UPDATE][:1]
        return any(
            self.gives(it, role) >= SURE for it in edits for role in (Role.TITLE, Role.PLACE)
        )

    @cached_property
    def _whole(self) -> dict[str, float]:
        text = self.situation.wording.text
        return self._scores(text, Prior(self.offered, self.situation, self._is_reworded, None))

    def _orders(self) -> dict[int, dict[str, float]]:
        """The scores of each clause that asks for something itself."""
        wording, found = self.situation.wording, dict[int, dict[str, float]]()
        for number in self.only or (wording.orders if wording.clauses[1:] else ()):
            before = next(iter(found[max(found)])).split()[-1] if found else ""
            prior = Prior(self.offered, self.situation, self._is_reworded, number, before)
            scores = self._scores(wording.clauses[number].strip(), prior)
            led = self._led_by(vocabulary.opener(wording.clauses[number]), scores) if found else {}
            if self._is_order(prior, number, led or scores, bool(led)):
                if not (wording.names(clause=number) or wording.mentions_in(number)):
                    # What comes before a bare "send it" may only say what "it" is.
                    found = {at: it for at, it in found.items() if max(it.values()) >= 2 * FAINT}
                found[number] = led or scores
        return found

    def _led_by(self, opener: str, scores: Mapping[str, float]) -> dict[str, float]:
        """The scores of the labels whose requests begin with this word, if any is likely."""
        if opener in (matching.FILLER - {"set"}) | {"im", "we"}:
            return {}
        led = {
            label: max(score, (score + self._whole.get(label, 0)) / 2)
            for label, score in scores.items()
            if score > ECHO and not is_refusal(label)
            if opener in vocabulary.openers(label.split()[-1])
        }
        return ranked(led) if max(led.values(), default=0) >= LIKELY else {}

    def _is_order(
        self, prior: Prior, number: int, scores: Mapping[str, float], is_led: bool
    ) -> bool:
        wording, (label, score) = self.situation.wording, next(iter(scores.items()))
        text, tool = wording.clauses[number], self.offered.get(label.split()[-1])
        if tool is None or score < LIKELY or (len(text.split()) < 2 and not prior.named):
            return False
        mentions = wording.mentions_in(number)
        has_matter = wording.names(clause=number) or mentions
        is_looked_up = (
            wording.points and prior.before and self.offered[prior.before].verb is Verb.READ
        )
        if tool.verb is Verb.CREATE and not (has_matter or is_looked_up):
            return False  # It is only the verb, and the other clauses are what it is about.
        if wording.is_bare(number):
            is_worded = bool(matching.keywords(wording.untimed(number)))
            is_plain = tool.verb is Verb.READ or not prior.before
            return is_worded and is_plain and score >= SURE
        if not prior.before:
            needs_none = tool.verb in (Verb.READ, Verb.SWITCH)
            return needs_none or bool(has_matter or prior.named or wording.points)
        return self._is_further(prior, number, tool, score, is_led)

    def _is_further(
        self, prior: Prior, number: int, tool: Tool, score: float, is_led: bool
    ) -> bool:
        """After one order, another begins as one does, or has a time or a thing of its own."""
        wording = self.situation.wording
        earlier = [it.time for it in wording.mentions if it.clause < number]
        times = [it.time for it in wording.mentions_in(number)]
        others = {word for at in range(number) for word in wording.names(clause=at)}
        is_another = any(not set(matching.words(it.title)) & others for it in prior.named)
        opener = vocabulary.opener(wording.clauses[number])
        if wording.joins_names(number) and is_piece(opener, " ".join(self.situation.people)):
            return False  # One more person for the same call.
        if tool.name == prior.before and not (times or is_another or writes_to_someone(tool)):
            return False  # It only says the same again.
        echo = max((it for key, it in self._whole.items() if tool.name in key.split()), default=0)
        if is_led:
            return score >= SURE or echo >= ECHO
        if tool.name != prior.before and score >= PLAIN and echo >= SURE:
            return True
        if tool.verb is Verb.CREATE:
            is_timed = any(one.parts & other.parts for one in times for other in earlier)
            return is_timed and score >= SURE and not wording.is_remark(number)
        return is_another and score >= SURE

    def _near(self, scores: Mapping[str, float]) -> dict[str, float]:
        """The margin shrinks with a low best score, which leaves less room above the noise."""
        best = max(scores.values())
        least = best - min(self.margin, best * self.margin / SURE)
        return {label: score for label, score in scores.items() if score >= least}

    def _scores(self, text: str, prior: Prior) -> dict[str, float]:
        return prior.weigh(self.classifier.scores(self._plain(text)))

    def _plain(self, text: str) -> str:
        """With slips mended, and a common name for each contact, so that it reads as a person."""
        people = {name.casefold() for name in self.situation.people}
        words = (SOMEONE if it.casefold() in people else it for it in text.split())
        return " ".join(map(vocabulary.respelled, words))


def is_refusal(label: str) -> bool:
    return label in (NO_TOOL, CHAT)


def _blend(own: Mapping[str, float], whole: Mapping[str, float], share: float) -> dict[str, float]:
    mixed = {
        label: (1 - share) * own.get(label, 0) + share * whole.get(label, 0)
        for label in {**own, **whole}
    }
    return ranked(mixed)
