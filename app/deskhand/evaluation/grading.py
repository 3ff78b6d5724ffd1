"""Judging what happened against a scenario's outcomes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from deskhand.evaluation.facts import Changes, Fact, fits, fits_edit, holds
from deskhand.evaluation.playing import Play
from deskhand.evaluation.scenario import Outcome, Scenario

Want = tuple[str, dict[str, str]]
# A fact, with the side of the changes that it is on and its place there.
Slot = tuple[str, int]


@dataclass(frozen=True)
class Verdict:
    """A result. `problems` are against the nearest outcome; a *wrong change* fits none."""

    scenario: Scenario
    play: Play
    changes: Changes
    problems: tuple[str, ...]
    wrong_change: bool

    @property
    def passed(self) -> bool:
        return not self.problems


def grade(scenario: Scenario, play: Play, changes: Changes) -> Verdict:
    problems = min((tuple(_problems(one, play, changes)) for one in scenario.expect), key=len)
    wrong = not any(_allows(outcome, changes) for outcome in scenario.expect)
    return Verdict(scenario, play, changes, (play.fault,) if play.fault else problems, wrong)


def describe(outcome: Outcome) -> str:
    parts = [f"{verb} {_written(pattern)}" for verb, pattern in _wants(outcome)] or ["no change"]
    for verb in ("shows", "hides", "proposes"):
        parts += [f"{verb} “{words}”" for words in getattr(outcome, verb)]
    parts += [verb for verb in ("asks", "declines") if getattr(outcome, verb)]
    return ", ".join(parts)


def _problems(outcome: Outcome, play: Play, changes: Changes) -> Iterator[str]:
    missing, extra = _paired(_wants(outcome), changes, frozenset())
    yield from (f"Not {verb}: {_written(pattern)}" for verb, pattern in missing)
    yield from (f"Wrongly {side}: {getattr(changes, side)[place]}" for side, place in extra)
    yield from (f"Not shown: {words}" for words in outcome.shows if not holds(play.shown, words))
    yield from (f"Shown: {words}" for words in outcome.hides if holds(play.shown, words))
    yield from (f"Not proposed: {tool}" for tool in outcome.proposes if tool not in play.proposed)
    if outcome.asks != play.asked:
        yield "It asked a needless question." if play.asked else "It did not ask."
    if outcome.declines and not play.declined:
        yield "It did not decline."


def _allows(outcome: Outcome, changes: Changes) -> bool:
    """Whether the outcome covers these changes. A part of it does, or a draft of its mail."""
    wants = _wants(outcome)
    for verb, pattern in _wants(outcome):
        (kind, words), *fields = pattern.items()
        wants += [(verb, dict([("draft", words), *fields]))] if kind == "sent" else []
    stored = tuple(fact for fact in changes.added if fact.kind != "pending")
    return not _paired(wants, replace(changes, added=stored), frozenset())[1]


def _wants(outcome: Outcome) -> list[Want]:
    verbs = ("changed", "added", "removed")
    return [(verb, pattern) for verb in verbs for pattern in getattr(outcome, verb)]


def _paired(
    wants: list[Want], changes: Changes, taken: frozenset[Slot]
) -> tuple[list[Want], list[Slot]]:
    """The wants and the facts that are left over when they are paired in the best way."""
    if not wants:
        slots = (slot for side in ("removed", "added") for slot, _ in _side(changes, side))
        return [], [slot for slot in slots if slot not in taken]
    first, *rest = wants
    tries = []
    for slots_used in _candidates(first, changes):
        if not slots_used & taken:
            tries.append(_paired(rest, changes, taken | slots_used))
            if tries[-1] == ([], []):
                break
    if not tries:
        missing, extra = _paired(rest, changes, taken)
        return [first, *missing], extra
    return min(tries, key=lambda left: (len(left[1]), len(left[0])))


def _candidates(want: Want, changes: Changes) -> Iterator[frozenset[Slot]]:
    verb, pattern = want
    if verb != "changed":
        yield from (frozenset([slot]) for slot, fact in _side(changes, verb) if fits(pattern, fact))
        return
    for was, old in _side(changes, "removed"):
        for now, new in _side(changes, "added"):
            if fits_edit(pattern, old, new):
                yield frozenset([was, now])


def _side(changes: Changes, side: str) -> list[tuple[Slot, Fact]]:
    return [((side, place), fact) for place, fact in enumerate(getattr(changes, side))]


def _written(pattern: dict[str, str]) -> str:
    (kind, words), *fields = pattern.items()
    detail = "; ".join(f"{name}: {value}" for name, value in fields)
    return " ".join(filter(None, (kind, words and f"“{words}”", detail and f"({detail})")))
