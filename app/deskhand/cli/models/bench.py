"""The `bench` command. What it needs is imported late, to keep `--help` quick."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from deskhand.bootstrap import Services
from deskhand.cli.assistant import NoDownload
from deskhand.cli.completion import ModelOption
from deskhand.cli.models.manage import ensure_model
from deskhand.cli.output import AsJson, can_ask, notice, show, show_json


def bench(
    context: typer.Context,
    model: ModelOption = "",
    runs: Annotated[int, typer.Option(min=1, max=99, help="Runs to take medians over.")] = 1,
    reasoning: Annotated[bool, typer.Option(help="Also time replies with reasoning.")] = True,
    binding: Annotated[
        bool, typer.Option("--binding", help="Compare with llama-cpp-python's own chat call.")
    ] = False,
    llama_server: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Compare with this program.")
    ] = None,
    chart: Annotated[Path | None, typer.Option(dir_okay=False, help="Write an SVG here.")] = None,
    as_json: AsJson = False,
    no_download: NoDownload = False,
) -> None:
    """Time a model on this computer, in a throwaway home."""
    from deskhand.evaluation.speed import report
    from deskhand.evaluation.speed.player import Player
    from deskhand.evaluation.speed.run import BenchmarkRun

    with closing(Services(model=model or context.obj)) as services:
        name = ensure_model(services.models, can_ask() and not as_json, not no_download).name
        gpu = services.settings.load().use_gpu
    with closing(Player(services.paths, name, gpu)) as player:
        program = llama_server and llama_server.absolute()
        results = BenchmarkRun(player, notice).run(runs, reasoning, binding, program)
        if as_json:
            show_json(report.as_json(player, results))
        else:
            show(report.as_text(player, results))
    if chart:
        chart.write_text(report.as_chart(player.model.title, results), encoding="utf-8")
