"""Running each check in a process of its own, where a crash or a hang harms no other."""

import json
import logging
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pkgutil import resolve_name
from typing import NoReturn

from deskhand import crash_report
from deskhand.doctor.finding import REINSTALL, Finding, Installation, State

MARK = "deskhand-finding:"  # Libraries print what they like around it.
UPDATE_DESKTOP = "Run this again in a desktop session. If it fails there, install Deskhand again."


@dataclass(frozen=True)
class Check:
    """One check. `remedy` is for when the check itself crashes or hangs."""

    title: str
    function: str
    remedy: str = REINSTALL
    wait_seconds: float = 60


CHECKS = {
    "model": Check(
        "Model",
        "model:check_model",
        "Close other programs to free memory, or choose another from 'deskhand model list'.",
        wait_seconds=300,
    ),
    "cpu": Check("CPU", "model:check_cpu", "Install Deskhand again, or connect a model server."),
    "keyring": Check("Keyring", "passwords:check_keyring", "Restart the keyring, or log in again."),
    "tray": Check("Tray", "display:check_tray", UPDATE_DESKTOP),
    "shortcut": Check("Shortcut", "display:check_shortcut", UPDATE_DESKTOP),
    "sound": Check("Sound", "sound:check_sound", "Restart the sound server, or log in again."),
    "alarms": Check("Alarms", "alarms:check_alarms", "Log in again."),
    "dictation": Check("Dictation", "dictation:check_dictation"),
    "database": Check(
        "Database", "storage:check_database", "Check the disk that holds the data folder."
    ),
    "settings": Check("Settings", "storage:check_settings"),
}


def examine(model: str = "") -> dict[str, Finding]:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        findings = pool.map(lambda name: isolated(CHECKS[name], command(name, model)), CHECKS)
        return dict(zip(CHECKS, findings, strict=True))


def command(name: str, model: str) -> list[str]:
    """The command line of a check: the app's own, since a bundle has no Python to call."""
    module = [] if getattr(sys, "frozen", False) else ["-P", "-m", "deskhand"]
    return [sys.executable, *module, f"--model={model}", "doctor", "--probe", name]


def isolated(check: Check, line: list[str]) -> Finding:
    wait_seconds = check.wait_seconds
    try:
        done = subprocess.run(
            line, stdin=subprocess.DEVNULL, capture_output=True, timeout=wait_seconds
        )
    except subprocess.TimeoutExpired:
        return Finding(State.FAULT, f"No answer within {wait_seconds:g} seconds.", check.remedy)
    except OSError as error:
        return Finding(State.FAULT, f"The check cannot start: {error.strerror}.", REINSTALL)
    _, marked, report = done.stdout.decode(errors="replace").rpartition(MARK)
    if not marked:
        cause = crash_report.cause_of_exit(done.returncode) or f"status {done.returncode}"
        remedy = crash_report.remedy(cause) or check.remedy
        return Finding(State.FAULT, f"The check crashed ({cause}).", remedy)
    fields, _ = json.JSONDecoder().raw_decode(report)
    return Finding(State(fields["state"]), fields["detail"], fields["remedy"])


def probe(name: str, installation: Installation) -> NoReturn:
    """Run one check in this process, and print its finding for `isolated`."""
    logging.disable()  # Even a warning would make a log, and the data folder for it.
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        finding = resolve_name(f"deskhand.doctor.{CHECKS[name].function}")(installation)
    except ImportError as error:
        remedy = "Install the library that it names, or install Deskhand again."
        finding = Finding(State.FAULT, f"A library is missing: {error}.", remedy)
    except Exception as error:
        detail = f"The check failed with {type(error).__name__}: {error}"
        finding = Finding(State.FAULT, detail, CHECKS[name].remedy)
    conclude(finding)


def conclude(finding: Finding) -> NoReturn:
    """End a probe at once: a library's own way out may hang or abort."""
    print(MARK + json.dumps(asdict(finding)), flush=True)
    os._exit(0)
