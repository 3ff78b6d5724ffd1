"""A themed window over a real database, and a user to work it."""

import pytest

from deskhand.ui import approval
from deskhand.ui.accounts.background import BackgroundSync
from deskhand.ui.kit import theme
from deskhand.ui.shell import Shell
from deskhand.ui.window.main_window import USUAL_SIZE, MainWindow
from deskhand_tools.network.simulated import SimulatedNetwork
from tests.support import mail_servers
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


@pytest.fixture
def mail(shell, workspace, imap):
    with mail_servers.mail_account(workspace, imap) as mail:
        yield mail


@pytest.fixture
def read(workspace):
    def run(query, *arguments):
        with workspace.reading() as ctx:
            return query(ctx, *arguments)

    return run


@pytest.fixture
def write(workspace):
    def run(work, *arguments, **options):
        with workspace.writing() as ctx:
            return work(ctx, *arguments, **options)

    return run


class Syncer:
    """The background sync, with what it has told the user."""

    def __init__(self, user):
        self.user, self.notices, self.rounds = user, [], []
        user.shell.noticed.connect(self.notices.append)
        user.shell.syncing.connect(lambda began: began and self.rounds.append(user.shell.now()))
        self.background = BackgroundSync(user.shell)
        self.rest()

    def rest(self):
        self.user.settle()
        self.user.wait(lambda: not self.background.running)
        self.user.settle()

    def run(self):
        self.user.shell.sync_requested.emit()
        self.rest()


@pytest.fixture
def syncer(user):
    return Syncer(user)
