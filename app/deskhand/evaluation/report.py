"""The report: one HTML file that needs nothing else."""

import os
import platform
from collections.abc import Sequence
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from deskhand.evaluation.scoring import Run, verdict_json

TEMPLATE = Path(__file__).with_name("report.html")
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8a900", "#888888")


def html(runs: Sequence[Run]) -> str:
    """The report. It follows the first run, since only the last can have been interrupted."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        runs=runs,
        groups=runs[0].groups(),
        colours=COLOURS,
        facts=verdict_json,
        made=f"{datetime.now():%Y-%m-%d %H:%M}",
        version=version("deskhand"),
        machine=f"{platform.system()} {platform.machine()}, {os.cpu_count()} logical cores",
    )
