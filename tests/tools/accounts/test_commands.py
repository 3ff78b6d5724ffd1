"""The account, sync and outbox commands, and syncing several accounts."""

import json

import pytest

from deskhand_tools.accounts import locks, store
from deskhand_tools.accounts.progress import SyncProgress
from deskhand_tools.accounts.syncing import sync_all, sync_round
from deskhand_tools.mail import drafts, messages
from deskhand_tools.mail.connecting import connect_mail
from tests.support import commands, dav_server, mail_servers
from tests.support.mail_servers import ADDRESS, DROP_AFTER, HOST, PASSWORD, USER, letter


@pytest.fixture(scope="module")
def imap():
    with mail_servers.pymap() as server:
        server.add(letter("Agenda"))
        yield server


@pytest.fixture
def deskhand(capsys, monkeypatch):
    return commands.runner(capsys, monkeypatch, PASSWORD)


@pytest.fixture
def smtp(deskhand, imap):
    with mail_servers.SmtpServer() as server:
        servers = f"--imap {HOST}:{imap.port} --smtp {HOST}:{server.port} --no-tls"
        added = deskhand(
            f"account add mail {ADDRESS} --user {USER} --password-stdin {servers}",
            f"{PASSWORD}\r\n",
        )
        assert "No system keyring" in added
        yield server


def propose(deskhand, body="Hi"):
    answer = deskhand(f"call send_email to=noor@example.com body={body} --json")
    return json.loads(answer)["pending"][0]["id"]


def test_only_an_approval_of_unchanged_mail_sends_and_only_once(deskhand, smtp, monkeypatch):
    monkeypatch.setenv("DESKHAND_PASSWORD", PASSWORD)
    refused = propose(deskhand)
    deskhand("sync")
    deskhand(f"reject {refused}")
    deskhand(f"approve {refused}", status=1)
    changed = propose(deskhand)
    deskhand("call draft_email to= draft=d1 body=Other")
    assert "lapsed" in deskhand(f"approve {changed}", status=1)
    assert smtp.started == 0

    approved = propose(deskhand)
    assert "Email sent" in deskhand(f"approve {approved}")
    deskhand(f"approve {approved}", status=1)
    deskhand("sync")
    assert smtp.started == len(smtp.received) == 1


def test_mail_waits_for_its_password_which_is_written_nowhere(deskhand, smtp, tmp_path):
    assert "password" in deskhand(f"approve {propose(deskhand)}", status=1)
    assert "password" in deskhand("sync", status=1)
    assert "password" in json.loads(deskhand("account list --json"))[0]["problem"]
    assert "1 sent" in deskhand("sync --password-stdin", PASSWORD)
    assert "never" not in deskhand("account list")
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert files
    assert not any(PASSWORD.encode() in path.read_bytes() for path in files)


def test_the_outbox_lists_cancels_and_retries(deskhand, smtp, monkeypatch):
    deskhand(f"approve {propose(deskhand, 'Never')}", status=1)
    assert "waiting" in deskhand("outbox")
    deskhand("outbox cancel 1")
    monkeypatch.setenv("DESKHAND_PASSWORD", PASSWORD)
    smtp.faults.append(DROP_AFTER)
    deskhand(f"approve {propose(deskhand)}", status=1)
    deskhand("sync")
    assert [entry["state"] for entry in json.loads(deskhand("outbox --json"))] == ["unknown"]
    asked = deskhand("outbox retry 2")
    assert "could arrive twice" in asked
    assert len(smtp.received) == 1
    deskhand(f"approve {asked.split()[-1]}")
    assert [sent.message["Subject"] for sent in smtp.received] == ["Hi", "Hi"]
    assert "no mail 9" in deskhand("outbox cancel 9", status=1)


def test_removing_an_account_forgets_its_mail_and_keeps_drafts(deskhand, smtp, imap, workspace):
    deskhand("sync --password-stdin", PASSWORD)
    deskhand(f"approve {propose(deskhand)}", status=1)
    deskhand(f"account remove {ADDRESS}")
    with workspace.reading() as ctx:
        assert (store.list_all(ctx), messages.list_all(ctx)) == ([], [])
        assert len(drafts.list_all(ctx)) == 1
    assert "No account" in deskhand("sync")
    assert (imap.subjects(), smtp.started) == (["Agenda"], 0)


def test_one_accounts_failure_does_not_stop_the_next(smtp, imap, workspace):
    servers = {"imap": f"{HOST}:{imap.port}", "smtp": f"{HOST}:{smtp.port}"}
    connect_mail(workspace, "second@example.org", PASSWORD, user=USER, allow_plain=True, **servers)
    first, second = sync_all(workspace)
    assert ("password" in first.problem, first.account.last_sync) == (True, None)
    assert (second.problem, bool(second.account.last_sync)) == ("", True)


def test_one_sync_runs_at_a_time(workspace):
    with locks.holding(workspace, "sync"), pytest.raises(locks.BusyError):
        sync_round(workspace, SyncProgress(), wait=0)
    assert sync_all(workspace) == []


def test_contacts_are_connected_by_their_url(capsys, monkeypatch, tmp_path):
    deskhand = commands.runner(capsys, monkeypatch, dav_server.PASSWORD)
    with dav_server.DavServer(tmp_path) as server:
        server.add_calendar("People", holds="VCARD")
        server.put(dav_server.card("n", "Noor Haddad"), "People")
        add = f"account add carddav {HOST}:{server.port} --user {USER} --password-stdin --no-tls"
        assert "refused" in deskhand(add, "wrong", status=1)
        assert "Contacts account connected" in deskhand(add, dav_server.PASSWORD)
    assert "Noor Haddad" in deskhand("export --json")
