"""A mail account on real servers, and mail in the local copy."""

import pytest

from deskhand_tools.core.result import Card, Result
from deskhand_tools.mail import drafts, messages
from deskhand_tools.mail.files import importing
from tests.support import mail_servers
from tests.support.desk import Desk


@pytest.fixture(scope="session")
def pymap_server():
    with mail_servers.pymap() as server:
        yield server


@pytest.fixture(scope="session")
def dovecot_server():
    with mail_servers.dovecot() as server:
        yield server


@pytest.fixture
def mail(workspace, pymap_server):
    with mail_servers.mail_account(workspace, pymap_server) as mail:
        yield mail


@pytest.fixture
def dovecot_mail(workspace, dovecot_server):
    with mail_servers.mail_account(workspace, dovecot_server) as mail:
        yield mail


@pytest.fixture(params=["mail", "dovecot_mail"])
def any_mail(request):
    return request.getfixturevalue(request.param)


class MailDesk(Desk):
    def __init__(self, toolbox, folder):
        super().__init__(toolbox)
        self.folder = folder

    def load(self, content, suffix=".eml"):
        path, reports = self.folder / f"mail{suffix}", []
        path.write_bytes(content)
        importer = importing.import_eml if suffix == ".eml" else importing.import_mbox

        def work(ctx):
            reports.append(importer(ctx, path, lambda done, total: None))
            return Result(Card("Imported"))

        self.do(work)
        return reports[0]

    def messages(self):
        return self.read(messages.list_all)

    def drafts(self):
        return self.read(drafts.list_all)


@pytest.fixture
def desk(toolbox, tmp_path):
    return MailDesk(toolbox, tmp_path)
