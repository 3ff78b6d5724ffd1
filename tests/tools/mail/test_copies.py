"""Mail that is both imported and on a server is listed once, and outlives the server's copy."""

import pytest
from sqlalchemy import func, select, update

from deskhand_tools.accounts import removal
from deskhand_tools.core.activity import Origin
from deskhand_tools.mail import messages
from deskhand_tools.mail.files import exporting
from deskhand_tools.storage.tables.mail import MessageRow
from tests.support.mail_servers import letter

SHARED = letter("Shared", "The key is under the mat.\n")
MBOX = b"From - Fri Oct 16 06:00:00 2026\n" + SHARED.replace(b"\r\n", b"\n") + b"\n"


@pytest.fixture(params=["imported first", "fetched first"])
def both(request, desk, mail):
    mail.imap.add(SHARED)
    steps = [lambda: desk.load(MBOX, ".mbox"), desk.sync]
    for step in steps if request.param == "imported first" else reversed(steps):
        step()
    return mail


def listed(desk):
    return [(one.subject, one.account_id) for one in desk.messages()]


def test_it_is_listed_once_and_stays_when_the_account_goes(desk, both, call):
    assert listed(desk) == [("Shared", 1)]
    assert call("search_mail", query="mat").card.headline == "1 message"
    assert desk.load(MBOX, ".mbox").unchanged == 1
    desk.do(messages.mark_read, desk.messages()[0].id)
    removal.remove(desk.workspace, 1)
    assert listed(desk) == [("Shared", None)]
    assert not desk.messages()[0].unread


def test_it_stays_when_the_server_expunges_it(desk, both):
    both.imap.empty()
    desk.sync()
    assert listed(desk) == [("Shared", None)]


def test_undoing_the_import_leaves_the_fetched_mail(desk, both):
    desk.toolbox.undo(Origin("window"))
    assert listed(desk) == [("Shared", 1)]
    removal.remove(desk.workspace, 1)
    assert listed(desk) == []


def test_deleting_for_good_erases_both_and_says_so(desk, both, call):
    pending = call("delete_mail", message="shared", forever=True)
    assert "imported" in pending.preview.text()
    desk.approve(pending)
    assert desk.read(lambda ctx: ctx.db.scalar(select(func.count(MessageRow.id)))) == 0


def test_trashed_mail_does_not_return_to_the_inbox_and_is_erased_with_approval(desk, both, call):
    desk.approve(call("delete_mail", message="shared"))
    both.imap.empty()
    desk.sync()
    assert [one.folder for one in desk.messages()] == ["trash"]
    pending = call("delete_mail", message="trash")
    assert pending.preview.verb == "Delete for good"
    assert desk.approve(pending).undo is False
    assert listed(desk) == []


def test_large_mail_that_was_fetched_in_part_is_paired_too(desk, mail):
    mail.imap.add(SHARED)
    desk.sync()
    with desk.workspace.writing() as ctx:
        ctx.db.execute(update(MessageRow).values(size=9_000_000, fingerprint="of its start"))
        ctx.db.execute(messages.SourceRow.__table__.delete())
    desk.load(SHARED)
    assert listed(desk) == [("Shared", 1)]
    assert desk.read(exporting.eml, "m1") == SHARED
