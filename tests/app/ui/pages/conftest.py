"""Mail servers on loopback, and short ways to read and write the database."""

import pytest

from deskhand.ui.accounts.background import BackgroundSync
from tests.support import mail_servers


@pytest.fixture(scope="module")
def imap():
    with mail_servers.pymap() as server:
        yield server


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
