"""Adding a server in Settings, marking its tools and removing it."""

import subprocess
from pathlib import Path

import pytest

from deskhand.ui.settings.add_server import split
from deskhand_tools.mcp import servers
from tests.support import keyrings
from tests.support.own_tools import OwnServer


def test_a_server_is_added_marked_and_removed(user, workspace, call, tmp_path, monkeypatch):
    keyring, server = keyrings.install(tmp_path, monkeypatch), OwnServer(workspace, tmp_path)
    user.visit("settings", "tools")
    user.click("Add a server")
    user.fill("Name", "demo")
    user.fill("Command", "no-such-program")
    user.click("Add a variable")
    user.fill("Name of variable 1", "KEY")
    user.fill("Value of variable 1", "s3cret")
    user.click("Add")
    assert "There is no program" in user.reads()
    assert not user.unnamed()
    user.fill("Command", subprocess.list2cmdline(server.command))
    user.click("Add")
    assert "Repeat a text." in user.reads()
    assert "s3cret" in str(keyring.entries())
    assert not user.unnamed()

    user.click("demo_echo is read-only")
    assert call("demo_echo", text="hello").card.items[0].body == "hello"
    user.click("demo_echo is read-only")
    user.shell.call("demo_echo", {"text": "<b>again</b>"})
    assert '"text": "<b>again</b>"' in user.approval().fields[-1].toPlainText()
    user.approve()
    assert len(server.calls()) == 2

    waiting = call("demo_echo", text="read me")
    user.visit("activity")
    user.click(f"Review: {waiting.preview.title}")
    user.approve()
    assert "read me" in user.reads(user.dialog())
    user.click("Close")

    user.visit("settings", "tools")
    user.click("Remove demo")
    user.click("Remove")
    assert (servers.load(workspace), server.running(), keyring.entries()) == ((), [], {})
    assert "Repeat a text." not in user.reads()


def test_cancelling_ends_a_server_that_hangs(user, workspace, tmp_path):
    server = OwnServer(workspace, tmp_path)
    server.set("fault", "hang")
    user.visit("settings", "tools")
    user.click("Add a server")
    user.fill("Name", "demo")
    user.fill("Command", subprocess.list2cmdline(server.command))
    user.click("Add", settle=False)
    user.wait(server.running)
    user.click("Cancel")
    assert (servers.load(workspace), server.running()) == ((), [])


@pytest.mark.parametrize(
    ("line", "windows", "words"),
    [
        (r'"C:\My Tools\a.exe" C:\Jo' + "'s #1", True, [r"C:\My Tools\a.exe", "C:\\Jo's", "#1"]),
        (r"npx 'a b' c\ d $HOME;", False, ["npx", "a b", "c d", "$HOME;"]),
    ],
)
def test_a_command_is_split_with_no_shell(line, windows, words):
    assert split(line, windows) == words


def test_a_tilde_is_the_home_folder():
    assert split("files ~/notes a~ ~b") == ["files", f"{Path.home()}/notes", "a~", "~b"]
