"""Signing in from the command line, against oidc-provider and the servers behind it."""

import json
import webbrowser
import zipfile

import keyring as system_keyring
import pytest
from keyring.backends import fail

from tests.support import commands
from tests.support.mail_servers import ADDRESS, letter

pytestmark = pytest.mark.servers


@pytest.fixture
def deskhand(capsys, monkeypatch, rig):
    monkeypatch.setattr(webbrowser, "open", rig.oidc.browse)
    run, printed = commands.runner(capsys, monkeypatch, "client-secret"), []

    def command(*given, **options):
        printed.append(run(*given, **options))
        return printed[-1]

    command.printed = printed
    return command


def send(deskhand, status=0):
    answer = deskhand("call send_email to=noor@example.com body=Hi --json")
    return deskhand(f"approve {json.loads(answer)['pending'][0]['id']}", status=status)


def test_sign_in_refresh_revocation_and_signing_in_again(deskhand, rig, tmp_path, caplog):
    caplog.set_level("DEBUG")
    rig.imap.add(letter("Welcome"))
    assert "Calendars and tasks: 127.0.0.1" in deskhand(f"account connect {ADDRESS} --dry-run")
    assert "No account" in deskhand("account list")
    assert f"{ADDRESS} is connected" in deskhand(f"account connect {ADDRESS}")
    rig.oidc.expire()
    assert "1 new message" in deskhand("sync")

    rig.oidc.revoke()
    assert "Sign in again" in send(deskhand, status=1)
    assert f"deskhand account sign-in {ADDRESS}" in deskhand("sync", status=1)
    assert "1 sent" in deskhand(f"account sign-in {ADDRESS}")
    assert [one["problem"] for one in json.loads(deskhand("account list --json"))] == [""] * 3
    assert len(rig.smtp.received) == 1

    deskhand(f"backup {tmp_path / 'backup.zip'}")
    deskhand("export --json")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        backup.extractall(tmp_path / "home" / "unpacked")
    files = [path.read_bytes() for path in (tmp_path / "home").rglob("*") if path.is_file()]
    written = b"".join((*files, "".join((*deskhand.printed, caplog.text)).encode()))
    tokens = [one[kind] for one in rig.oidc.issued() for kind in ("access_token", "refresh_token")]
    assert not any(token[:40].encode() in written for token in tokens)


def test_with_no_client_the_steps_lead_to_ones_own(deskhand, rig, workspace):
    rig.describe(workspace, client_id="", needs_secret=True)
    assert "deskhand account client example" in deskhand(f"account connect {ADDRESS}", status=1)
    assert "Desktop app" in deskhand("account client google")
    assert "secret too" in deskhand("account client example with-secret", status=1)
    deskhand("account client example with-secret --secret-stdin", "client-secret\r\n")
    deskhand(f"account connect {ADDRESS} --only mail --only contacts")
    kinds = [one["kind"] for one in json.loads(deskhand("account list --json"))]
    assert kinds == ["mail", "carddav"]


def test_with_no_keyring_a_sign_in_lasts_one_command(deskhand, rig, monkeypatch):
    monkeypatch.setattr(system_keyring.core, "_keyring_backend", fail.Keyring())
    assert "No system keyring" in deskhand(f"account connect {ADDRESS} --only mail")
    assert "No keyring holds the sign-in" in send(deskhand, status=1)
    assert "1 sent" in deskhand("account sign-in 1")
