"""Where passwords are kept, with a real keyring and without one."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import keyring
import pytest
from keyring.backends import null

from deskhand_tools.accounts.secrets import PasswordNeededError, Secrets
from deskhand_tools.accounts.store import Account
from deskhand_tools.calendar import SUBSCRIPTION
from deskhand_tools.mail import MAIL
from tests.support import keyrings

ACCOUNT = Account(4, MAIL, "robin@example.org", "robin", "key", {}, None, "")
# No service is started on demand, so nothing outlives the test.
BUS = """<busconfig><type>session</type><listen>unix:dir={}</listen><policy context="default">
<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


def test_without_a_keyring_a_password_lasts_one_run():
    secrets = Secrets()
    assert not secrets.store("key", "pear")
    assert secrets.password(ACCOUNT) == "pear"
    assert Secrets().get("key") is None
    secrets.delete("key")
    with pytest.raises(PasswordNeededError, match="no keyring") as raised:
        secrets.password(ACCOUNT)
    assert "DESKHAND_PASSWORD" in raised.value.command_hint


def test_a_keyring_that_drops_writes_is_noticed(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", null.Keyring())
    secrets = Secrets()
    assert not secrets.store("key", "pear")
    assert secrets.get("key") == "pear"


def test_the_environment_and_a_prompt_stand_in(monkeypatch):
    secrets, answers = Secrets(), ["typed"]
    secrets.ask = lambda account: answers.pop()
    assert secrets.password(ACCOUNT) == secrets.password(ACCOUNT) == "typed"
    monkeypatch.setenv("DESKHAND_PASSWORD", "shared")
    assert Secrets().password(ACCOUNT) == "shared"
    with pytest.raises(PasswordNeededError):
        Secrets().password(replace(ACCOUNT, kind=SUBSCRIPTION, user=""))
    monkeypatch.setenv("DESKHAND_PASSWORD_4", "own")
    assert Secrets().password(ACCOUNT) == "own"


@pytest.fixture
def secret_service():
    """The environment of a private bus on which gnome-keyring runs."""
    if not (shutil.which("dbus-daemon") and shutil.which("gnome-keyring-daemon")):
        pytest.skip("gnome-keyring is not installed")
    with tempfile.TemporaryDirectory() as home:
        config = f"{home}/bus.conf"
        Path(config).write_text(BUS.format(home))
        command = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={config}"]
        with running(command, stdout=subprocess.PIPE) as bus:
            environment = {
                "PATH": os.environ["PATH"],
                "HOME": home,
                "XDG_RUNTIME_DIR": home,
                "DBUS_SESSION_BUS_ADDRESS": bus.stdout.readline().strip(),
                "PYTHON_KEYRING_BACKEND": "keyring.backends.SecretService.Keyring",
            }
            command = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
            with running(command, env=environment, **pipes) as daemon:
                daemon.stdin.write("login")
                daemon.stdin.close()
                await_service(environment["DBUS_SESSION_BUS_ADDRESS"])
                yield environment


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def await_service(address):
    from jeepney.bus_messages import MatchRule, message_bus
    from jeepney.io.blocking import open_dbus_connection

    rule = MatchRule(type="signal", member="NameOwnerChanged")
    rule.add_arg_condition(0, "org.freedesktop.secrets")
    with open_dbus_connection(address) as bus, bus.filter(rule) as signals:
        bus.send_and_get_reply(message_bus.AddMatch(rule))
        if not bus.send_and_get_reply(message_bus.NameHasOwner("org.freedesktop.secrets")).body[0]:
            bus.recv_until_filtered(signals, timeout=30)


def test_a_real_keyring_keeps_a_password_between_runs(secret_service):
    def run(code):
        start = "from deskhand_tools.accounts.secrets import Secrets; s = Secrets(); "
        command = [sys.executable, "-c", start + code]
        return subprocess.check_output(command, env=secret_service, text=True).split()

    assert run("print(s.store('key', 'pear'))") == ["True"]
    assert run("print(s.get('key')); s.delete('key'); print(s.get('key'))") == ["pear", "None"]


@pytest.fixture
def small_keyring(tmp_path, monkeypatch):
    return keyrings.install(tmp_path, monkeypatch)


def test_a_secret_past_the_limit_of_windows_is_kept_in_parts(small_keyring):
    for secret in ("a" * 5000, "🍐" * 1000, "pear", "b" * 1281):
        assert Secrets().store("key", secret)
        assert Secrets().get("key") == secret
    assert len(small_keyring.entries()) == 4
    Secrets().delete("key")
    assert small_keyring.entries() == {}


def test_a_write_that_fails_halfway_keeps_the_earlier_secret(small_keyring):
    Secrets().store("key", "a" * 2000)
    before = small_keyring.entries()
    small_keyring.room = len(before) + 2
    assert not Secrets().store("key", "b" * 2000)
    assert (Secrets().get("key"), small_keyring.entries()) == ("a" * 2000, before)
