"""Tries a bundle, on any system: `python packaging/smoke.py PATH_OF_ITS_DESKHAND`.

It needs the build's environment, whose wheel says what the bundle must hold, and a display
(or QT_QPA_PLATFORM=offscreen). Pictures of the window are left in build/smoke.
"""

import argparse
import ast
import json
import os
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.metadata import version
from pathlib import Path

from bundling import contents, notices
from bundling.workspace import BUILD, ROOT, emptied, python_of, say

TIMEOUT_SECONDS = 600
NEVER_BESIDE_LLAMA = ("_pywhispercpp", "deskhand_models.whisper")
CALENDAR = (
    "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:smoke\nBEGIN:VEVENT\nUID:1\nSUMMARY:Töpferkurs\n"
    "DTSTART;TZID=Europe/Vienna:20310520T180000\nRRULE:FREQ=WEEKLY\nEND:VEVENT\nEND:VCALENDAR\n"
)
CONTACT = "BEGIN:VCARD\nVERSION:3.0\nFN:Ilse Brandt\nEMAIL:ilse@example.org\nEND:VCARD\n"


class Bundle:
    """Run as a user would run it: from another folder, with no Python of ours to lean on."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder
        self.home = folder / "home"
        foreign = ("PYTHON", "DESKHAND", "VIRTUAL_ENV", "LD_LIBRARY_PATH")
        self._env = {k: v for k, v in os.environ.items() if not k.startswith(foreign)}
        self._env |= {"DESKHAND_HOME": str(self.home), "DESKHAND_CACHE": str(folder / "cache")}
        self._env |= {"DESKHAND_THREADS": "1", "HF_HUB_OFFLINE": "1"}

    def run(
        self, *arguments: str | Path, program: Path | None = None, any_end: bool = False
    ) -> str:
        done = subprocess.run(
            [program or self.program, *arguments],
            cwd=self.folder,
            env=self._env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
        )
        expect(done.returncode in ((0, 1) if any_end else (0,)), f"{done}\n{self.log()}")
        return done.stdout

    def log(self) -> str:
        log = self.home / "deskhand.log"
        return log.read_text(encoding="utf-8") if log.exists() else ""


def expect(holds: object, problem: object) -> None:
    if not holds:
        sys.exit(f"smoke: {problem}")


def check_commands(bundle: Bundle) -> None:
    told = bundle.run("--version").strip()
    expect(told == f"deskhand {version('deskhand')}", told)
    expect("ask" in bundle.run("--help"), "--help lists no commands")
    expect("set_timer" in bundle.run("tools"), "no tools are listed")


def check_migration(bundle: Bundle) -> None:
    from deskhand_tools.storage import upgrade

    bundle.home.mkdir(exist_ok=True)
    database = bundle.home / "deskhand.db"
    for old in bundle.home.glob("deskhand.db*"):
        old.unlink()
    first, *_, last = upgrade.revisions()
    upgrade.migrate(lambda: sqlite3.connect(database, isolation_level=None), first)
    bundle.run("call", "set_timer", "length=3 hours")
    with closing(sqlite3.connect(database)) as connection:
        expect(upgrade.revision_of(connection) == last, "the database was not upgraded")


def check_import(bundle: Bundle) -> None:
    for name, text in {"a course.ics": CALENDAR, "card.vcf": CONTACT}.items():
        (bundle.folder / name).write_text(text, encoding="utf-8")
        bundle.run("import", name)
    span = ("--from", "2031-06-01", "--to", "2031-06-08")
    stored = str(json.loads(bundle.run("export", "--json", *span)))
    expect("Töpferkurs" in stored and "ilse@example.org" in stored, stored)


def check_inference(bundle: Bundle) -> None:
    """The tests' tiny model says only noise, but every token of it comes from llama.cpp."""
    sys.path.append(str(ROOT))
    model = bundle.folder / "tiny.gguf"
    import_module("tests.support.tiny_model").write_tiny_model(model)
    answer = json.loads(bundle.run("ask", "--json", "--model", model, "What time is it?"))
    expect(answer["shown"] and "tiny.gguf" in answer["model"], answer)


def check_mcp(bundle: Bundle) -> None:
    bundle.run("mcp", "add", "demo", "--", sys.executable, ROOT / "tests/support/mcp_server.py")
    bundle.run("mcp", "read-only", "demo_echo")
    answer = bundle.run("call", "demo_echo", "text=Grüße")
    expect("Grüße" in answer, answer)


def check_doctor_and_dictation(bundle: Bundle) -> None:
    """The doctor loads whisper.cpp and miniaudio, in a process of their own as the app does."""
    report = json.loads(bundle.run("doctor", "--json", any_end=True))
    details = {check["name"]: check["detail"] for check in report["checks"]}
    expect(details["dictation"].startswith("whisper.cpp runs"), details["dictation"])


def check_modules_and_window(bundle: Bundle) -> None:
    (bundle.folder / "modules.txt").write_text("\n".join(needed_modules()), encoding="utf-8")
    windowed = bundle.program.with_name("deskhandw.exe") if os.name == "nt" else bundle.program
    bundle.run("--check-bundle", bundle.folder, program=windowed)
    report = json.loads((bundle.folder / "report.json").read_bytes())
    expect(not report["faults"], "\n".join(report["faults"]))
    expect({"assistant", "calendar", "settings"} <= set(report["pages"]), report["pages"])
    for fact in ("icon", "certificates", "keyrings", "cpu"):
        expect(report[fact], f"no {fact}")
    expect(windowed.samefile(report["launcher"][0]), report["launcher"])
    inherited = report.get("child_environment", "").splitlines()
    leaks = [it for it in inherited if it.startswith(("LD_LIBRARY_PATH", "QT_PLUGIN", "_PYI"))]
    expect(not leaks, f"children inherit {leaks}")
    print(f"    {report['platform']}; {', '.join(report['pages'])}; {' '.join(report['cpu'])}")


def check_notices(bundle: Bundle) -> None:
    inner = "../Resources" if sys.platform == "darwin" else "_internal"
    text = (bundle.program.parent / inner / notices.FILE).read_text(encoding="utf-8")
    names = ["llama.cpp", "PySide6", "numpy", "pywhispercpp", "miniaudio", "mcp"]
    names += {"win32": ["MinGW-w64"], "darwin": ["pyobjc-core"]}.get(sys.platform, [])
    missing = [name for name in names if f"\n  {name}" not in text]
    expect(not missing, f"the notices lack {missing}")


def check_log(bundle: Bundle) -> None:
    expect(" ERROR " not in bundle.log(), bundle.log())


def needed_modules() -> list[str]:
    """Every module of the wheel, and every installed one that it imports, however late."""
    site = Path(sysconfig.get_path("platlib"))
    own = [name for it in contents.OWN_PACKAGES for name in contents.modules_of(site / it)]
    named = set(contents.imported_by_name(sys.platform))
    for file in (path for it in contents.OWN_PACKAGES for path in (site / it).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                named |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                named.add(node.module)
    here = [name for name in named if PathFinder.find_spec(name.partition(".")[0])]
    # deskhand.ui comes first, as in the app: it takes PySide6's import hook out again.
    modules = ["deskhand.ui", *own, *sorted(set(here) - set(own))]
    return [name for name in modules if name not in NEVER_BESIDE_LLAMA]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the bundle's command-line executable")
    program = parser.parse_args().program.resolve()
    venv = BUILD / "venv"
    expect(program.is_file(), f"{program} does not exist")
    expect(python_of(venv).exists(), "run packaging/build.py first")
    if not venv.samefile(sys.prefix):
        sys.exit(subprocess.call([python_of(venv), __file__, program]))
    bundle = Bundle(program, emptied(BUILD / "smoke"))
    for check in (
        check_commands,
        check_migration,
        check_import,
        check_inference,
        check_modules_and_window,
        check_mcp,
        check_doctor_and_dictation,
        check_notices,
        check_log,
    ):
        say(check.__name__.replace("_", " "))
        check(bundle)
    say("The bundle works")


if __name__ == "__main__":
    main()
