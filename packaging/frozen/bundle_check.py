"""The part of the smoke test that has to run inside the bundle.

`deskhand --check-bundle FOLDER` loads the modules named in FOLDER/modules.txt, shows every page
of the window, and leaves pictures and report.json in the folder. packaging/smoke.py judges them.
"""

import json
import subprocess
import sys
import traceback
import zoneinfo
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

PAGE_MS = 400


def main(folder: Path) -> None:
    report: dict[str, Any] = {"faults": [], "pages": []}
    try:
        _load(folder.joinpath("modules.txt").read_text(encoding="utf-8").split(), report)
        _describe(report)
        _show_window(folder, report)
    except Exception:  # Uncaught, it would wait in a message box on Windows.
        report["faults"].append(traceback.format_exc())
    folder.joinpath("report.json").write_text(json.dumps(report), encoding="utf-8")


def _load(modules: list[str], report: dict[str, Any]) -> None:
    for name in modules:
        try:
            import_module(name)
        except Exception as error:
            # Only Linux has D-Bus, so the modules that use it load only there.
            if sys.platform == "linux" or getattr(error, "name", "") != "jeepney":
                report["faults"].append(f"{name}: {error!r}")


def _describe(report: dict[str, Any]) -> None:
    import certifi

    from deskhand.desktop import launcher
    from deskhand_models.local import backends

    zoneinfo.reset_tzpath([])  # As on Windows, which has no zone files of its own.
    report["zone"] = zoneinfo.ZoneInfo.no_cache("Asia/Kathmandu").key
    report["certificates"] = Path(certifi.where()).is_file()
    report["keyrings"] = [it.name for it in entry_points(group="keyring.backends") if it.load()]
    report["cpu"] = backends.cpu_features()
    report["launcher"] = launcher.command()
    if sys.platform != "win32":
        report["child_environment"] = subprocess.check_output(["/usr/bin/env"], text=True)


def _show_window(folder: Path, report: dict[str, Any]) -> None:
    from PySide6.QtCore import QTimer
    from PySide6.QtGui import QGuiApplication

    from deskhand.cli.window import start_app
    from deskhand.ui.application import Application
    from deskhand.ui.kit import theme
    from deskhand.ui.window.main_window import PAGES

    def visit(app: Application, pages: list[str]) -> None:
        if not pages:
            app.finished.emit()
            return
        QTimer.singleShot(PAGE_MS, lambda: photograph(app, pages))
        app.window.go(pages[0])

    def photograph(app: Application, pages: list[str]) -> None:
        if app.window.grab().save(str(folder / f"{pages[0]}.png")):
            report["pages"].append(pages[0])
        visit(app, pages[1:])

    def begin(app: Application) -> None:
        sys.excepthook = lambda _kind, error, _trace: report["faults"].append(repr(error))
        report["platform"] = QGuiApplication.platformName()
        report["icon"] = not theme.app_icon().pixmap(32, 32).isNull()
        app.started.connect(lambda: visit(app, list(PAGES)))

    start_app("", "open", begin)
