"""Desktops of the tests' own: a D-Bus session and an X server. The user's are never touched."""

import shutil
import subprocess

import pytest

from tests.support.xserver import x_server


@pytest.fixture
def session_bus(tmp_path_factory, monkeypatch):
    if not shutil.which("dbus-daemon"):
        pytest.skip("needs dbus-daemon")
    folder = tmp_path_factory.mktemp("bus")
    # With no service folders, the bus cannot start any of the system's programs.
    (folder / "bus.conf").write_text(
        f"<busconfig><listen>unix:dir={folder}</listen><policy context='default'>"
        "<allow own='*'/><allow send_destination='*'/><allow receive_sender='*'/>"
        "</policy></busconfig>"
    )
    command = ["dbus-daemon", f"--config-file={folder / 'bus.conf'}", "--print-address"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", daemon.stdout.readline().strip())
        yield
        daemon.terminate()


@pytest.fixture
def display(monkeypatch):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    with x_server() as name:
        monkeypatch.setenv("DISPLAY", name)
        yield name
