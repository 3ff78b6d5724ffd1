"""Homes with a mail account each, on real servers."""

from datetime import date

import icalendar
import pytest

from deskhand_tools.accounts.syncing import sync_all
from deskhand_tools.calendar.exporting import EXPORTERS
from deskhand_tools.core.approval import Pending
from deskhand_tools.core.result import Card, Result
from deskhand_tools.mail.files import importing
from deskhand_tools.meetings import invitations, stored
from tests.support import mail_servers
from tests.support.desk import ORIGIN, Desk


class Home(Desk):
    mail = None

    def call(self, tool, /, recent=(), **arguments):
        return self.toolbox.call(tool, arguments, ORIGIN, recent)

    def agree(self, tool, /, **arguments):
        """Make a call that must wait for approval, and approve it."""
        pending = self.call(tool, **arguments)
        assert isinstance(pending, Pending)
        return self.approve(pending).card

    def fetch(self):
        assert not any(report.problem for report in sync_all(self.workspace, eager=True))

    def receive(self, content, mailbox="INBOX"):
        self.mail.imap.add(content, mailbox)
        self.fetch()

    def load(self, content):
        path = self.workspace.database.path.with_name("mail.eml")
        path.write_bytes(content)
        self.do(lambda ctx: importing.import_eml(ctx, path, lambda *_: None) and Result(Card("In")))

    def events(self):
        return self.read(EXPORTERS[0].json[0].entries, date(2026, 10, 1), date(2026, 12, 1))

    def times(self):
        return [(one["title"], one["start"][5:16]) for one in self.events()]

    def meeting(self):
        (copy,) = self.read(stored.where)
        return copy.meeting()

    def waiting(self):
        return [item.title for item in self.read(invitations.waiting)]

    def sent(self):
        """Each mail's recipients and calendar, as another library reads them."""
        found = []
        for one in self.mail.smtp.received:
            (part,) = (p for p in one.message.walk() if p.get_content_type() == "text/calendar")
            calendar = icalendar.Calendar.from_ical(part.get_content())
            assert part.get_param("method") == calendar["METHOD"]
            found.append((one.recipients, calendar))
        return found

    def methods(self):
        return [(calendar["METHOD"], *to) for to, calendar in self.sent()]


@pytest.fixture(scope="session")
def imap_server():
    with mail_servers.pymap() as server:
        yield server


@pytest.fixture
def new_home():
    return Home


@pytest.fixture
def offline(toolbox):
    """A home with no account."""
    return Home(toolbox)


@pytest.fixture
def home(offline, imap_server):
    with mail_servers.mail_account(offline.workspace, imap_server) as offline.mail:
        yield offline
