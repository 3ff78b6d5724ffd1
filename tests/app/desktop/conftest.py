"""Desktops of the tests' own: a D-Bus session and an X server. The user's are never touched."""

import shutil

import pytest

from tests.support.wayland import message_bus
from tests.support.xserver import x_server


@pytest.fixture
def session_bus(tmp_path_factory, monkeypatch):
    if not shutil.which("dbus-daemon"):
        pytest.skip("needs dbus-daemon")
    with message_bus(tmp_path_factory.mktemp("bus")) as address:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        yield


@pytest.fixture
def display(monkeypatch):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    with x_server() as name:
        monkeypatch.setenv("DISPLAY", name)
        yield name
