"""The approval dialog, over a real draft and gate. The network is off, so nothing is sent."""

import socket

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea
from sqlalchemy import select

from deskhand.ui import approval
from deskhand.ui.window.main_window import MINIMUM_SIZE
from deskhand_tools.network.backend import Radio
from deskhand_tools.network.system import NETWORK
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.outbox import OutboxRow


@pytest.fixture
def closed_port():
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        yield own.getsockname()[1]


@pytest.fixture
def propose(shell, workspace, call, closed_port):
    NETWORK.of(workspace).radio = Radio.OFF
    server = {"host": "127.0.0.1", "port": closed_port}
    config = {"display_name": "", "imap": server, "smtp": server}
    with workspace.writing() as ctx:
        address = "me@example.org"
        ctx.db.add(AccountRow(kind="mail", name=address, user="me", secret_key="k", config=config))
    return lambda body="Noon?": call("send_email", to="ada@example.org", subject="Lunch", body=body)


@pytest.fixture
def approved(workspace):
    def read():
        with workspace.reading() as ctx:
            letters = ctx.db.scalars(select(OutboxRow.letter))
            return [(one["people"]["to"][0][1], one["body"]) for one in letters]

    return read


def test_everything_is_shown_and_hidden_characters_are_revealed(user, shell, propose):
    dialog = shell.review(propose("Pay \u202e001\u200b"))
    shown = [view.toPlainText() for view in dialog.fields]
    assert shown == ["me@example.org", "ada@example.org", "Lunch", "Pay [U+202E]001[U+200B]"]
    assert "hidden characters" in user.reads()
    assert user.unnamed() == []


@pytest.mark.parametrize("key", [Qt.Key.Key_Return, Qt.Key.Key_Space, Qt.Key.Key_Escape])
def test_a_stray_key_never_approves(user, shell, propose, approved, qtbot, key):
    dialog = shell.review(propose())
    user.wait(dialog.approve.isEnabled)
    qtbot.keyClick(dialog.focusWidget(), key)
    user.settle()
    assert approved() == []


def test_the_button_starts_disabled_and_closing_is_one_no(user, shell, propose, monkeypatch):
    monkeypatch.setattr(approval, "GUARD_MS", 600_000)
    dialog, answers = shell.review(propose()), []
    dialog.answered.connect(answers.append)
    user.settle()
    assert not dialog.approve.isEnabled()
    dialog.close()
    user.settle()
    assert answers == [None]
    assert shell.toolbox.pending() == []


def test_edits_in_a_conversation_are_what_is_approved(user, engine, propose, approved):
    engine.will_call("send_email", to="ada@example.org", subject="Lunch", body="Noon?")
    user.visit("assistant").chat.ask("send ada@example.org an email about lunch saying noon?")
    user.fill("Message", "One o'clock?", user.approval())
    user.approve()
    assert approved() == [("ada@example.org", "One o'clock?")]


def test_a_bad_edit_loses_nothing_and_a_name_is_shown_as_its_address(
    user, shell, propose, approved, call
):
    call("add_contact", name="Bo Lund", email="bo@example.org")
    dialog = shell.review(propose())
    user.fill("Message", "A long reply")
    user.fill("To", "nobody known")
    user.approve()
    assert dialog.error.isVisible()

    user.fill("To", "Bo")
    user.approve()
    assert "bo@example.org" in user.find("To").toPlainText()
    assert approved() == []
    user.approve()
    assert approved() == [("bo@example.org", "A long reply")]


@pytest.mark.parametrize("lines", [1, 18, 400])
def test_it_is_centred_and_scrolls_only_past_the_screens_size(user, shell, window, propose, lines):
    window.resize(MINIMUM_SIZE)
    dialog = shell.review(propose("\n".join(["A line of the mail."] * lines)))
    user.wait(dialog.approve.isEnabled)
    screen, place = dialog.screen().availableGeometry(), dialog.frameGeometry()
    assert bool(dialog.findChild(QScrollArea).verticalScrollBar().maximum()) == (lines == 400)
    assert screen.contains(place)
    if lines == 1:
        assert (place.center() - window.frameGeometry().center()).manhattanLength() <= 8
