"""`deskhand doctor`: the state of this installation, and the remedy for what is wrong."""

import os
import platform
from dataclasses import asdict
from importlib.metadata import version
from typing import Annotated

import typer

from deskhand.cli.output import AsJson, show, show_json
from deskhand.doctor.checks import CHECKS, examine, probe
from deskhand.doctor.finding import Finding, Installation, State
from deskhand.paths import Paths
from deskhand_tools.errors import ToolError


def doctor(
    context: typer.Context,
    as_json: AsJson = False,
    only: Annotated[str, typer.Option("--probe", hidden=True)] = "",
) -> None:
    """Check the model, CPU, keyring, tray, shortcut, sound, alarms, dictation and stored data.

    It changes nothing and uses no network. Only a fault makes it fail; a warning does not.
    """
    model = context.obj or os.environ.get("DESKHAND_MODEL", "")
    if only:
        if only not in CHECKS:
            raise ToolError(f"There is no check called {only!r}.")
        server = os.environ.get("DESKHAND_SERVER", "").strip()
        probe(only, Installation(Paths.from_environment(), model, server))
    findings = examine(model)
    faults = [name for name, finding in findings.items() if finding.state == State.FAULT]
    release, system = version("deskhand"), platform.platform(terse=True)
    if as_json:
        checks = [{"name": name, **asdict(finding)} for name, finding in findings.items()]
        show_json({"version": release, "system": system, "ok": not faults, "checks": checks})
    else:
        show(f"Deskhand {release} on {system}\n")
        for name, finding in findings.items():
            show(_lines(CHECKS[name].title, finding))
    if faults:
        causes = (f"{CHECKS[name].title}: {findings[name].detail}" for name in faults)
        raise ToolError(" ".join(causes))


def _lines(title: str, finding: Finding) -> str:
    head = f"{title:<10}{finding.state:<9}"
    remedy = f"\n{'':<{len(head)}}Remedy: {finding.remedy}" if finding.remedy else ""
    return head + " ".join(finding.detail.split("\n")) + remedy
