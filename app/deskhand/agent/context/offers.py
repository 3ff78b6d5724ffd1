"""The few of the user's own tools that are put before the model for one request."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from deskhand.agent import events as e
from deskhand.agent.context import fit
from deskhand.agent.context.intents import LIKELY, PLAIN, SURE, Intents, is_refusal
from deskhand.agent.context.narrowing import Choice
from deskhand.agent.context.relations import Relation
from deskhand.agent.context.situation import Situation
from deskhand.agent.steps import Step, writes_to_someone
from deskhand_tools.core.external import ExternalTool
from deskhand_tools.core.result import Item
from deskhand_tools.core.tool import Effect, Role
from deskhand_tools.text import matching

MOST_TOOLS = 3
NEAR = 0.15  # How far behind the best a tool's fit may be.
# The fit that a tool needs to be offered, and to be surely meant, where no declared tool fits.
POSSIBLE, CLEAR = 0.2, 0.3
RUNS_ON = 0.8  # From this score of a declared tool, later clauses are taken for part of its title.
RIVALRY = 0.35  # What each needs more for each point of a declared tool's score.


@dataclass(frozen=True)
class Offer:
    """With no tools in it, a turn goes as it does with no server connected.

    Attributes:
        is_clear: Whether the request is surely for one of them, if not for a rival.
        rivals: The declared tools that may be meant in their place.
        apart: The clauses that ask for a declared tool as well.
    """

    tools: tuple[ExternalTool, ...] = ()
    is_clear: bool = False
    rivals: frozenset[str] = frozenset()
    apart: tuple[int, ...] = ()

    def narrowed(self, declared: Choice, steps: Sequence[Step]) -> Choice:
        """What a narrowed model may call, given the choice that it would have without these."""
        tried = [step for step in steps if isinstance(step.tool, ExternalTool)]
        if not steps:
            rivals = () if self.apart else (it for it in declared.tools if it.name in self.rivals)
            must_call = self.is_clear or (declared.must_call and bool(self.rivals))
            # Left free to speak, a small model writes the call as prose and makes up its result.
            is_chat = declared.may_speak and not (declared.tools or must_call)
            return Choice((*self.tools, *rivals), must_call, is_chat)
        if not tried:
            return declared
        if steps[-1].is_failure and steps[-1] is tried[0] and tried[0].tool:
            return Choice((tried[0].tool,))
        return declared if self.apart else Choice(may_speak=bool(tried[-1].items))

    def read(self, tools: Sequence[ExternalTool], entries: Sequence[e.Entry]) -> list[Item]:
        """The servers' words that the model has read on no card: descriptions, and errors."""
        names = {tool.name for tool in tools}
        failed = (it for it in entries if isinstance(it, e.ToolFailed) and it.call.name in names)
        return [
            *(Item(it.name, body=it.description, untrusted=True) for it in self.tools),
            *(Item(it.call.name, body=it.message, untrusted=True) for it in failed),
        ]

    def left_over(self, intents: Intents) -> Intents:
        """The intents of the clauses that are left to the declared tools."""
        return replace(intents, only=self.apart) if self.apart else intents


def of(tools: Sequence[ExternalTool], situation: Situation, intents: Intents | None) -> Offer:
    """`intents` is None where no classifier reads the request, and every declared tool is open."""
    if not tools:
        return Offer()
    previous = tuple(it for it in tools if it.name == situation.previous.name)
    named = fit.addressed(situation.wording.text, tools)
    if intents is None:
        return _by_words(situation.wording.text, named or tools, bool(named), previous)
    if named or (previous and situation.relation is Relation.REPEATS):
        return _named(named or previous, intents)
    return _unnamed(tools, intents, previous)


def _by_words(
    text: str, tools: Sequence[ExternalTool], is_named: bool, previous: tuple[ExternalTool, ...]
) -> Offer:
    fits = fit.scores(fit.without_address(text, tools) if is_named else text, tools, None)
    is_offered = is_named or max(fits) >= POSSIBLE
    return Offer(_best(tools, fits) if is_offered else previous, is_named)


def _named(tools: Sequence[ExternalTool], intents: Intents) -> Offer:
    """A server may be named in passing: in a reminder to restart it, or in an event's title."""
    situation = intents.situation
    text = fit.without_address(situation.wording.text, tools)
    best = _best(tools, fit.scores(text, tools, intents.classifier))
    rivals = (
        name
        for name, score in _declared_scores(intents).items()
        if score >= SURE and (situation.named or intents.offered[name].effect is not Effect.READ)
    )
    return Offer(best, True, frozenset(rivals), _apart(best, intents))


def _unnamed(
    tools: Sequence[ExternalTool], intents: Intents, previous: tuple[ExternalTool, ...]
) -> Offer:
    """The surer the classifier is of a declared tool, the better one of these must fit."""
    wording, scores = intents.situation.wording, _declared_scores(intents)
    rivals = frozenset(name for name, score in scores.items() if score >= LIKELY)
    rivalry = max(scores.values(), default=0)
    fits = fit.scores(wording.text, tools, intents.classifier)
    lead, best = max(fits) - RIVALRY * rivalry, _best(tools, fits)
    sure = (intents.offered[name] for name, score in scores.items() if score >= PLAIN)
    if any(it.takes(Role.TITLE) or it.takes(Role.PROSE) for it in sure):
        lead = 0  # The words that fit may well be a title, as in a task to check the weather.
    if lead >= CLEAR:
        return Offer(best, True, rivals, _apart(best, intents))
    for clause in list(_clauses(intents).values())[: None if rivalry < RUNS_ON else 1]:
        fits = fit.scores(clause, tools, intents.classifier)
        is_theirs = max(fits) - RIVALRY * _declared_score(clause, intents) >= POSSIBLE
        if is_theirs and (apart := _apart(_best(tools, fits), intents)):
            return Offer(_best(tools, fits), True, rivals, apart)
    if lead >= POSSIBLE:
        return Offer(best, rivals=rivals)
    return Offer(previous, rivals=rivals) if wording.points and rivalry < SURE else Offer()


def _best(tools: Sequence[ExternalTool], fits: Sequence[float]) -> tuple[ExternalTool, ...]:
    ranked = sorted(zip(tools, fits, strict=True), key=lambda pair: -pair[1])[:MOST_TOOLS]
    return tuple(tool for tool, score in ranked if score >= ranked[0][1] - NEAR)


def _declared_scores(intents: Intents) -> dict[str, float]:
    found: dict[str, float] = {}
    for label, score in (pair for part in intents.parts for pair in part.labels.items()):
        names = filter(intents.offered.__contains__, label.split())
        found |= {name: max(score, found.get(name, 0)) for name in names}
    return found


def _declared_score(text: str, intents: Intents) -> float:
    scores = intents.classifier.scores(text).items()
    return max(score for label, score in scores if not is_refusal(label))


def _clauses(intents: Intents) -> dict[int, str]:
    """Those that may each ask for something. The clauses of a message to someone do not."""
    wording, first = intents.situation.wording, intents.offered.get(intents.parts[0].ends[0])
    if not wording.clauses[1:] or (first and writes_to_someone(first)):
        return {}
    return {at: wording.clauses[at].strip() for at in wording.orders}


def _apart(tools: Sequence[ExternalTool], intents: Intents) -> tuple[int, ...]:
    """The clauses that plainly ask for a declared tool, but for the one that these fit best."""
    clauses = _clauses(intents)
    fits = {
        at: max(fit.scores(rest, tools, intents.classifier))
        for at, text in clauses.items()
        if any(map(str.isalpha, matching.keywords(rest := fit.without_address(text, tools))))
    }
    others = sorted(fits, key=fits.__getitem__)[:-1]
    return tuple(sorted(at for at in others if _declared_score(clauses[at], intents) >= PLAIN))
