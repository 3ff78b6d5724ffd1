"""The doctor's checks of the tray and the shortcut, on a real X server and a real bus."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from deskhand.desktop.hotkey.base import QUESTION, Chord, ShortcutError
from deskhand.desktop.hotkey.x11 import X11Hotkey
from deskhand.desktop.single_instance import Instance
from deskhand.doctor.checks import CHECKS, command, isolated
from deskhand.doctor.finding import State
from tests.support.xserver import on_display

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs X11")


@pytest.fixture
def check(qtbot):
    def run(name):
        with ThreadPoolExecutor() as pool:
            finding = pool.submit(isolated, CHECKS[name], command(name, ""))
            qtbot.waitUntil(finding.done, timeout=90_000)
        return finding.result()

    return run


@pytest.fixture
def desktop(display, tmp_path, monkeypatch):
    for name, value in on_display(dict(os.environ), display, tmp_path).items():
        monkeypatch.setenv(name, value)


def test_a_desktop_without_a_tray_is_a_warning(qapp, desktop, check):
    finding = check("tray")
    assert finding.state == State.WARNING
    assert "no tray" in finding.detail


def test_keys_that_another_program_holds_are_a_warning(qapp, desktop, check):
    assert check("shortcut").state == State.OK
    other = X11Hotkey()
    other.bind("Ctrl+Alt+Space")
    finding = check("shortcut")
    other.release()
    assert (other.problem, finding.state) == ("", State.WARNING)
    assert "is taken" in finding.detail


def test_the_running_app_speaks_for_its_shortcut(services, check):
    instance, words = Instance(services.paths.home), []
    instance.told.connect(words.append)
    assert instance.claim_or_tell("open")
    instance.answers[QUESTION] = lambda: ""
    assert check("shortcut").detail == "Ctrl+Alt+Space is held by the running Deskhand."
    instance.answers[QUESTION] = lambda: "Ctrl+Alt+Space is taken."
    assert check("shortcut").state == State.WARNING
    instance.release()
    assert words == []


def test_a_bus_without_the_portal_has_no_shortcuts(session_bus, qapp):
    from deskhand.desktop.hotkey.portal import PortalHotkey

    with pytest.raises(ShortcutError, match="deskhand quick"):
        PortalHotkey().check(Chord.parse("Ctrl+Alt+Space"))
