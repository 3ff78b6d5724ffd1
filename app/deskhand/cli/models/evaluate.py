"""The `eval` command. The evaluation package is imported late, to keep `--help` quick."""

from __future__ import annotations

import os
import threading
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deskhand.agent.assistant import Help
from deskhand.bootstrap import Services
from deskhand.cli import completion
from deskhand.cli.assistant import NoDownload
from deskhand.cli.models.manage import ensure_model
from deskhand.cli.output import AsJson, can_ask, notice, show, show_json
from deskhand_tools.errors import ToolError

if TYPE_CHECKING:
    from deskhand.evaluation.grading import Verdict
    from deskhand.evaluation.sandbox import Sandboxes
    from deskhand.evaluation.scenario import Scenario
    from deskhand.evaluation.scoring import Run
    from deskhand.inference.models import Models


def evaluate(
    context: typer.Context,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Scenario files or folders. Default: those shipped.")
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            help="A catalog name or a GGUF file. Repeat to compare.",
            autocompletion=completion.models,
        ),
    ] = None,
    help_level: Annotated[
        list[Help] | None, typer.Option(help="How much help the model gets. Repeat to compare.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(help="Only scenarios whose group/name holds this text.")
    ] = None,
    every: Annotated[int, typer.Option(min=1, help="Only every Nth scenario.")] = 1,
    report: Annotated[Path, typer.Option(help="The HTML report.")] = Path("deskhand-eval.html"),
    turn_limit: Annotated[
        float, typer.Option(min=0.001, max=86400, help="Seconds after which a turn fails.")
    ] = 180,
    check: Annotated[
        bool, typer.Option("--check", help="Use no model: prove that the ideal calls pass.")
    ] = False,
    as_json: AsJson = False,
    no_download: NoDownload = False,
    server: Annotated[
        list[str] | None, typer.Option(help="An OpenAI-compatible server. Repeat to compare.")
    ] = None,
) -> int:
    """Score models on scenarios, in a throwaway home."""
    from deskhand.evaluation import loading
    from deskhand.evaluation.sandbox import Sandboxes

    scenarios = loading.chosen(loading.load(files or ()), only or (), every)
    with closing(Sandboxes()) as sandboxes:
        for scenario in scenarios:
            sandboxes.build(scenario)  # A faulty world should not surface an hour into the run.
        if check:
            return _check(scenarios, sandboxes, as_json)
        if report.is_dir() or not os.access(report if report.exists() else report.parent, os.W_OK):
            raise ToolError(f"{report} cannot be written. Name another file with --report.")
        entrants = _entrants(model or [context.obj], server or [])
        for models in entrants:
            if models.remote.is_set():
                stop = threading.Event()
                models.remote.open(stop).check(stop)
            else:
                ensure_model(models, can_ask() and not as_json, not no_download)
        runs: list[Run] = []
        levels = list(dict.fromkeys(help_level or [Help.FULL]))
        try:
            for models in entrants:
                _score(runs, models, levels, scenarios, sandboxes, turn_limit)
        finally:  # What was scored before an interruption is worth keeping.
            _finish([run for run in runs if run.verdicts], report, as_json)
    return 0


def _entrants(names: list[str], servers: list[str]) -> list[Models]:
    """The models to score. With a server, a name that is no model here is one of its own."""
    from deskhand.inference.models import is_local

    servers = servers or os.environ.get("DESKHAND_SERVER", "").split()
    here = [name for name in dict.fromkeys(names) if not servers or is_local(name or "")]
    there = [name for name in dict.fromkeys(names) if name not in here] or [""]
    entrants = [Services(model=name).models for name in here]
    for models in entrants:
        models.remote.override = ""
    entrants += [
        Services(model=name, server=url).models for url in dict.fromkeys(servers) for name in there
    ]
    for models in entrants:
        models.may_stand_in = False  # Its answers would be scored under the server's name.
    return entrants


def _score(
    runs: list[Run],
    models: Models,
    levels: list[Help],
    scenarios: list[Scenario],
    sandboxes: Sandboxes,
    turn_limit: float,
) -> None:
    from deskhand.evaluation import scoring

    model = models.remote.server() or models.current()
    try:
        for level in levels:
            runs.append(run := scoring.Run(model.name, model.title, level))
            notice(f"{run.label}: getting the model ready.")
            for verdict in scoring.score(run, models, scenarios, sandboxes, turn_limit):
                notice(f"[{len(run.verdicts)}/{len(scenarios)}] {_line(verdict)}")
    finally:
        models.unload()


def _line(verdict: Verdict) -> str:
    mark = "pass " if verdict.passed else "WRONG" if verdict.wrong_change else "FAIL "
    took = f" ({sum(verdict.play.seconds):.1f} s)" if verdict.play.seconds else ""
    return " ".join((f"{mark} {verdict.scenario.title}{took}", *verdict.problems[:1]))


def _finish(runs: list[Run], report: Path, as_json: bool) -> None:
    from deskhand.evaluation.report import html

    if not runs:
        return
    if as_json:
        show_json({"runs": [run.as_json() for run in runs], "report": str(report.absolute())})
    for run in () if as_json else runs:
        passed, total = run.score()
        show(
            f"{run.label}: {passed} of {total} ({passed / total:.0%}), wrong changes"
            f" {run.wrong_changes}, median turn {run.timings()['median']:.1f} s"
        )
        show("  " + ", ".join("{} {}/{}".format(name, *run.score(name)) for name in run.groups()))
    report.write_text(html(runs), encoding="utf-8", errors="replace")
    notice(f"Report: {report.absolute()}")


def _check(scenarios: list[Scenario], sandboxes: Sandboxes, as_json: bool) -> int:
    from deskhand.evaluation import scoring

    verdicts = [scoring.check(scenario, sandboxes) for scenario in scenarios]
    failed = [verdict for verdict in verdicts if not verdict.passed]
    if as_json:
        show_json({"scenarios": [scoring.verdict_json(verdict) for verdict in verdicts]})
        return int(bool(failed))
    for verdict in failed:
        details = (*verdict.problems[1:], *verdict.play.calls, *verdict.changes.lines())
        show("\n    ".join((_line(verdict), *details)))
    show(f"The ideal calls pass {len(verdicts) - len(failed)} of {len(verdicts)} scenarios.")
    return int(bool(failed))
