"""`deskhand open`: naming files, and getting them to the window."""

import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.desktop.locations import local_path
from deskhand.desktop.opening import Arrivals
from deskhand.desktop.single_instance import Instance
from deskhand.paths import Paths
from deskhand_tools.errors import ToolError
from deskhand_tools.transfer import exporting
from tests.support.xserver import running

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses names only Linux allows")

PATIENCE_MS = 60_000
if sys.platform == "linux":
    ODD_NAMES = ["a b#c?d%20e.vcf", "line\nbreak\t'\".vcf", "-Ünï 日本.vcf", "caf\udce9.vcf"]
else:
    ODD_NAMES = ["a b#c%20e.vcf", "token='&^.vcf", "-Ünï 日本.vcf", "😀.vcf"]
DESKHAND = [sys.executable, "-m", "deskhand"]


@pytest.fixture
def home():
    return Paths.from_environment().home


@pytest.fixture
def launch(qtbot, tmp_path):
    """Run a second process while this one's events go on. Gives its status and its errors."""

    def run(*arguments):
        command = [*DESKHAND, *arguments]
        with running(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
            qtbot.waitUntil(lambda: process.poll() is not None, timeout=PATIENCE_MS)
            return process.returncode, process.stderr.read()

    return run


@on_linux
@given(st.binary(min_size=1).filter(lambda name: b"\0" not in name))
def test_a_file_url_names_the_same_file_as_its_path(name):
    path = Path("/inbox", "x" + os.fsdecode(name))
    assert local_path(path.as_uri()) == local_path(str(path)) == path


@pytest.mark.skipif(sys.platform != "win32", reason="needs drives and shares")
@pytest.mark.parametrize("path", [r"C:\in box\#1 é%20.ics", r"\\server\share\日本.ics"])
def test_a_file_url_names_a_drive_or_a_share(path):
    assert local_path(Path(path).as_uri()) == local_path(path) == Path(path)


@pytest.mark.parametrize("start", ["file:", "file://", "FILE://localhost"])
def test_an_unescaped_url_is_read_too(start):
    assert local_path(f"{start}/in box/#1 é?.ics") == Path("/in box/#1 é?.ics")


@pytest.mark.parametrize(
    "location",
    ["webcal://example.org/a.ics", "file:///a%00", ""]
    + ["file://other.example/a.ics"] * (sys.platform != "win32"),  # There it names a share.
)
def test_what_is_no_local_file_is_refused(location):
    with pytest.raises(ToolError):
        local_path(location)


def test_the_running_app_is_raised_and_handed_the_files(home, launch, tmp_path):
    instance, heard = Instance(home), []
    instance.told.connect(heard.append)
    instance.handed.connect(heard.append)
    assert instance.claim_or_tell("open")
    # More than one write holds, or as many as fit on Windows' command line.
    count = 300 if sys.platform == "win32" else 4000
    many = [f"{'long' * 20}{number}.ics" for number in range(count)]
    url = (tmp_path / ODD_NAMES[0]).as_uri()
    assert launch("open", "--", url, *ODD_NAMES[1:], *many) == (0, "")
    assert heard == ["open", [tmp_path / name for name in ODD_NAMES + many]]
    assert launch("open") == (0, "")
    instance.release()
    assert heard[2:] == ["open"]


def test_files_wait_for_the_window_and_come_together(qtbot):
    arrivals, batches = Arrivals(), []
    for name in "aba":
        arrivals.add([Path(name)])
    arrivals.deliver_to(batches.append)
    qtbot.waitUntil(lambda: bool(batches), timeout=PATIENCE_MS)
    assert batches == [[Path("a"), Path("b")]]


def test_files_are_imported_at_launch_from_a_later_one_and_from_the_finder(
    services, launch, qtbot, tmp_path
):
    files = [tmp_path / name for name in reversed(ODD_NAMES)]
    for number, file in enumerate(files):
        file.write_text(f"BEGIN:VCARD\nVERSION:3.0\nFN:Guest {number}\nEND:VCARD\n")
    code = """if True:
        import sys
        from pathlib import Path
        from deskhand.cli.window import start_app

        def as_the_finder(_):
            from PySide6.QtGui import QFileOpenEvent, QGuiApplication as App
            App.sendEvent(App.instance(), QFileOpenEvent(sys.argv[2]))

        start_app("", "open", as_the_finder, [Path(sys.argv[1])])
    """

    def wait_for_guests(count):
        def stored():
            with services.workspace.reading() as ctx:
                today = ctx.now.date()
                return len(exporting.as_json(ctx, today, today + timedelta(1))["contacts"])

        qtbot.waitUntil(lambda: stored() == count, timeout=PATIENCE_MS)

    services.toolbox.pending()
    no_bus = f"unix:path={tmp_path / 'no-bus'}"
    buses = {"DBUS_SYSTEM_BUS_ADDRESS": no_bus, "DBUS_SESSION_BUS_ADDRESS": no_bus}
    with running([sys.executable, "-c", code, *files[:2]], env=os.environ | buses) as app:
        wait_for_guests(2)
        assert launch("open", *files[2:]) == (0, "")
        wait_for_guests(4)
        assert app.poll() is None
    assert app.returncode == 0 or sys.platform == "win32"  # There it is ended by force.
    assert not services.paths.log.exists() or "ERROR" not in services.paths.log.read_text()
