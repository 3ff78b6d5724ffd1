"""Running scenarios for a model, and adding up the verdicts."""

import statistics
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from deskhand.agent.assistant import Assistant, Help
from deskhand.evaluation import playing, state
from deskhand.evaluation.facts import Changes
from deskhand.evaluation.grading import Verdict, describe, grade
from deskhand.evaluation.playing import Play
from deskhand.evaluation.sandbox import Sandbox, Sandboxes
from deskhand.evaluation.scenario import Scenario
from deskhand.inference.models import Models


@dataclass
class Run:
    """One model at one level of help. `start_seconds` went on loading it and reading the tools."""

    model: str
    title: str
    help: Help
    start_seconds: float = 0.0
    verdicts: list[Verdict] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"{self.title}, help {self.help}"

    @property
    def wrong_changes(self) -> int:
        return sum(verdict.wrong_change for verdict in self.verdicts)

    def groups(self) -> list[str]:
        return list(dict.fromkeys(verdict.scenario.group for verdict in self.verdicts))

    def score(self, group: str = "") -> tuple[int, int]:
        """How many passed, and of how many."""
        among = [one for one in self.verdicts if group in ("", one.scenario.group)]
        return sum(one.passed for one in among), len(among)

    def timings(self) -> dict[str, float]:
        """The run's times in seconds. All but "start" and "total" are for one turn."""
        turns = sorted(took for one in self.verdicts for took in one.play.seconds) or [0.0]
        middle, slow = statistics.median(turns), turns[-(len(turns) // 20) - 1]
        figures = {"start": self.start_seconds, "median": middle, "p95": slow}
        return {
            k: round(v, 2) for k, v in (figures | {"max": turns[-1], "total": sum(turns)}).items()
        }

    def as_json(self) -> dict[str, Any]:
        passed, total = self.score()
        return {
            "model": self.model,
            "help": self.help,
            "passed": passed,
            "total": total,
            "wrong_changes": self.wrong_changes,
            "groups": {
                group: dict(zip(("passed", "total"), self.score(group), strict=True))
                for group in self.groups()
            },
            "seconds": self.timings(),
            "scenarios": [verdict_json(verdict) for verdict in self.verdicts],
        }


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    return {
        "name": verdict.scenario.title,
        "passed": verdict.passed,
        "wrong_change": verdict.wrong_change,
        "say": verdict.scenario.say,
        "calls": verdict.play.calls,
        "shown": verdict.play.shown,
        "changes": verdict.changes.lines(),
        "wanted": [describe(outcome) for outcome in verdict.scenario.expect],
        "problems": verdict.problems,
        "seconds": [round(took, 2) for took in verdict.play.seconds],
    }


def score(
    run: Run, models: Models, scenarios: Sequence[Scenario], sandboxes: Sandboxes, turn_limit: float
) -> Iterator[Verdict]:
    """Adds each verdict to the run as it comes. A model that cannot be loaded is an error."""
    started = time.perf_counter()
    with sandboxes.open(scenarios[0]) as sandbox:
        list(Assistant(sandbox.toolbox, models, run.help).warm_up(threading.Event()))
    run.start_seconds = time.perf_counter() - started

    def play(scenario: Scenario, sandbox: Sandbox) -> Play:
        assistant = Assistant(sandbox.toolbox, models, run.help)
        return playing.with_assistant(scenario, assistant, turn_limit)

    for scenario in scenarios:
        run.verdicts.append(judged(scenario, sandboxes, play))
        yield run.verdicts[-1]


def check(scenario: Scenario, sandboxes: Sandboxes) -> Verdict:
    """Whether the ideal calls reach an outcome, with no model."""
    return judged(
        scenario, sandboxes, lambda one, sandbox: playing.with_ideal_calls(one, sandbox.toolbox)
    )


def judged(
    scenario: Scenario, sandboxes: Sandboxes, play: Callable[[Scenario, Sandbox], Play]
) -> Verdict:
    with sandboxes.open(scenario) as sandbox:
        before = state.read(sandbox)
        played = play(scenario, sandbox)
        return grade(scenario, played, Changes.between(before, state.read(sandbox)))
