"""Renders every screen with sample data, in light and dark, at the usual and the minimum size.

    python -m scripts.screenshots FOLDER [--only WORD...] [--scale 2] [--model NAME [--docs]]

The tools, the database and the widgets are the real ones. The model is scripted unless one is
named, which the manual's pictures need, since they show its name beside its answers.
"""

import argparse
import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from deskhand.bootstrap import Services
from deskhand.paths import Paths
from deskhand.ui.kit import theme
from deskhand.ui.shell import Shell
from deskhand.ui.window.main_window import MINIMUM_SIZE, USUAL_SIZE, MainWindow
from deskhand_tools.core.clock import Clock
from deskhand_tools.network.simulated import SimulatedNetwork
from scripts import sample_data, scenes
from tests.support import user
from tests.support.user import Driver, User, discard_windows, pause

DOCS = Path(__file__).parents[1] / "docs/images"
FOR_DOCS = ["assistant-light", "calendar-week-light", "quick-result-light", "approval-light"]
FOR_DOCS += ["open-message-light", "alarms-dark"]


class Studio(User):
    """A user with a camera."""

    def __init__(self, shell, look, options):
        super().__init__(Driver(), shell, MainWindow(shell))
        self.look, self.folder, self.only = look, options.folder, options.only
        self.window.show()

    def shoot(self, name, widget=None):
        """The window at both sizes, or another widget at its own."""
        self.settle()  # Also for a screen that is left out, as the next one starts from it.
        if not any(word in name for word in self.only):
            return
        assert theme.is_dark() == (self.look == "dark"), f"The theme changed before {name}"
        sizes = {"": None} if widget else {"-small": MINIMUM_SIZE, "": USUAL_SIZE}
        for suffix, size in sizes.items():
            if size:
                self.window.resize(size)
                self.window.toast.hide()
            pause(100)
            self.settle()
            self.snap(name, widget, suffix)

    def snap(self, name, widget=None, suffix=""):
        """The screen as it is, even while work is going on."""
        if any(word in name for word in self.only):
            pause(40)
            picture = (widget or self.window).grab()
            picture.save(str(self.folder / f"{name}-{self.look}{suffix}.png"))

    def shoot_dialog(self, name):
        self.wait(self.dialog)
        self.shoot(name, self.dialog())
        self.dialog().reject()
        self.settle()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], help="only screens with such a name")
    parser.add_argument("--scale", default="1", help="2 for a high-DPI screen")
    parser.add_argument("--docs", action="store_true", help="copy the manual's to docs/images")
    parser.add_argument("--model", default="", help="an installed model, in place of the script")
    options = parser.parse_args()
    if options.docs and not options.model:
        parser.error("--docs needs --model")
    options.folder.mkdir(parents=True, exist_ok=True)
    _start_qt(options.scale)
    user.PATIENCE_MS *= 30 if options.model else 1
    for look in ("light", "dark"):
        with tempfile.TemporaryDirectory() as scratch:
            _render(look, options, Path(scratch))
    for name in FOR_DOCS if options.docs else ():
        shutil.copy(options.folder / f"{name}.png", DOCS)


def _start_qt(scale):
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR=scale, LC_ALL="en_GB.UTF-8")
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    app = QApplication([])
    app.setFont(QFont("Inter", 10))  # With no desktop there is no system font. Any will stand in.


@contextmanager
def sample_shell(scratch, model=""):
    """A shell over an empty home, at the sample data's time."""
    cache = Paths.from_environment().cache if model else scratch / "cache"
    clock = Clock(sample_data.NOW, sample_data.ZONE)
    services = Services(Paths(scratch / "home", cache), clock, model=model)
    SimulatedNetwork(name="Harbour").install(services.workspace)
    shell = Shell(services)
    try:
        yield shell
    finally:
        shell.close()
        discard_windows()
        services.close()


def _render(look, options, scratch):
    theme.apply(look)
    with sample_shell(scratch, options.model) as shell:
        scenes.play(Studio(shell, look, options), scratch, is_scripted=not options.model)


if __name__ == "__main__":
    main()
