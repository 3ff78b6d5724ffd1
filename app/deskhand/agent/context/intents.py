"""The tools that the classifier finds in a request's words, as a whole and clause by clause."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from deskhand.agent.context import vocabulary
from deskhand.agent.context.examples import CHAT, NO_TOOL
from deskhand.agent.context.situation import Situation
from deskhand_tools.core.tool import Tool, Verb
from deskhand_tools.text import matching

if TYPE_CHECKING:
    from deskhand.agent.context.classifier import Classifier

LIKELY, SURE = 0.25, 0.45  # A clause's score, for its tool to be allowed and to be required.
PLAIN = 0.5  # What a clause needs that begins like a remark: "I am away".
ECHO = 0.08  # A clause's tool must score this in the whole request too.
REFUSAL_MARGIN = 0.12  # With a smaller lead for "no tool", the model decides.


@dataclass(frozen=True)
class Intents:
    """A label names one tool, or a chain of two. `waiting` is the tool that asked a question."""

    classifier: "Classifier"
    offered: Mapping[str, Tool]
    situation: Situation
    margin: float
    waiting: str = ""

    @cached_property
    def labels(self) -> dict[str, float]:
        """Those that fit the whole request, the likeliest first."""
        scores = self._scores(self.situation.wording.text)
        if self.situation.named or self.waiting:
            del scores[NO_TOOL]  # It is about the user's own data, however it is worded.
        if next(iter(scores)) != NO_TOOL:
            return self._near(scores, self.margin)
        found = self._near(scores, REFUSAL_MARGIN)
        if self.situation.people:
            found |= self._near({it: scores[it] for it in scores if it != NO_TOOL}, self.margin)
        return found

    @cached_property
    def by_clause(self) -> dict[int, dict[str, float]]:
        """The labels of each clause that asks for something itself, if there are several."""
        wording = self.situation.wording
        numbers = wording.orders if wording.clauses[1:] else []
        found = {number: labels for number in numbers if (labels := self._of_clause(number))}
        for number, labels in found.items():
            tool = self.offered.get(next(iter(labels)))
            is_empty = not (wording.names(clause=number) or wording.mentions_in(number))
            if tool and tool.verb is Verb.CREATE and is_empty and not wording.points:
                return {}  # It is only the verb, and the other clauses are what it is about.
        return found

    def _of_clause(self, number: int) -> dict[str, float]:
        """After the first, a clause is a request of its own only if it begins as one does."""
        wording = self.situation.wording
        text, whole = wording.clauses[number].strip(), self._scores(wording.text)
        scores = self._scores(text)
        if len(text.split()) < 2 or next(iter(scores)) in (NO_TOOL, CHAT):
            return {}
        usable = {
            label: score
            for label, score in scores.items()
            if label not in (NO_TOOL, CHAT)
            and (not number or vocabulary.opener(text) in vocabulary.openers(label.split()[-1]))
            and any(whole[it] >= ECHO for it in whole if label.split()[-1] in it.split())
        }
        if number and vocabulary.opener(text) in ("the", "my"):
            return {}  # One more thing for the verb before it.
        is_remark = number and vocabulary.opener(text) in matching.FILLER
        least = PLAIN if is_remark or next(iter(whole)) == NO_TOOL else LIKELY
        return self._near(usable, self.margin) if max(usable.values(), default=0) >= least else {}

    def _near(self, scores: Mapping[str, float], margin: float) -> dict[str, float]:
        """The margin shrinks with a low best score, which leaves less room above the noise."""
        best = max(scores.values())
        least = best - min(margin, best * margin / SURE)
        return {label: score for label, score in scores.items() if score >= least}

    def _scores(self, text: str) -> dict[str, float]:
        scores = self.classifier.scores(text)
        usable = (
            label
            for label in scores
            if label in (NO_TOOL, CHAT) or all(name in self.offered for name in label.split())
        )
        return {label: scores[label] for label in sorted(usable, key=lambda it: -scores[it])}
