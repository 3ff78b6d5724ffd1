"""A themed window over a real database, and a user to work it."""

import pytest

from deskhand.ui import approval
from deskhand.ui.kit import theme
from deskhand.ui.shell import Shell
from deskhand.ui.window.main_window import USUAL_SIZE, MainWindow
from deskhand_tools.network.simulated import SimulatedNetwork
from tests.support.user import User, discard_windows


@pytest.fixture
def shell(qapp, services, monkeypatch):
    monkeypatch.setattr(approval, "GUARD_MS", 0)
    theme.apply("light")
    SimulatedNetwork().install(services.workspace)
    shell = Shell(services)
    yield shell
    shell.close()
    shell.deleteLater()
    discard_windows()


@pytest.fixture
def window(shell):
    window = MainWindow(shell)
    window.resize(USUAL_SIZE)
    window.show()
    return window


@pytest.fixture
def user(qtbot, shell, window):
    """`page = user.visit("alarms")`, `user.click("New alarm")`, `user.approve()`."""
    return User(qtbot, shell, window)
