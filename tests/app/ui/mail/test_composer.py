from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices

from deskhand.ui.mail import composer
from deskhand_tools.contacts import store
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.errors import StorageError
from deskhand_tools.mail import drafts
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.text.addresses import Party

HANA = Party("Sato, Hana", "hana@example.net")


@pytest.fixture
def writing(user, write, monkeypatch):
    monkeypatch.setattr(composer, "AUTOSAVE_MS", 0)
    write(store.save, Contact(HANA.name, (HANA.address,)))
    user.visit("mail")
    user.click("New email")
    return user.dialog()


def test_an_untouched_composer_leaves_no_draft(user, writing, read):
    assert user.unnamed() == []
    assert user.find_all("Send") == []
    user.click("Close")
    assert (user.dialog(), read(drafts.list_all)) == (None, [])


def test_text_is_saved_while_typing_into_one_draft(user, writing, read):
    user.fill("To", "half@")
    for text in ("First", "First and second"):
        user.fill("Message", text)
        user.wait(lambda text=text: [d.body for d in read(drafts.list_all)] == [text])
    assert writing.isVisible()


def test_escape_saves_and_looks_names_up(user, qtbot, writing, read):
    user.fill("To", "hana, omar@example.org")
    user.fill("Subject", "Plan")
    qtbot.keyClick(writing, Qt.Key.Key_Escape)
    user.settle()
    assert read(drafts.list_all) == [Draft((HANA, Party("", "omar@example.org")), "Plan")]
    assert user.dialog() is None


def test_an_unknown_recipient_brings_the_composer_back(user, writing, read):
    user.fill("To", "Zebedee")
    user.fill("Message", "Worth keeping")
    user.click("Close")
    assert "No contact matches 'Zebedee'" in user.reads(writing)
    assert user.find("To").text() == "Zebedee"
    assert [draft.body for draft in read(drafts.list_all)] == ["Worth keeping"]


def test_a_failed_save_brings_the_composer_back(user, writing, read, monkeypatch):
    def full(*_):
        raise StorageError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(drafts, "put", full)
        user.fill("Message", "Worth keeping")
        user.click("Close")
    assert "The disk is full." in user.reads(writing)
    user.click("Close")
    assert [draft.body for draft in read(drafts.list_all)] == ["Worth keeping"]


def test_quitting_stores_the_last_words(user, shell, writing, read):
    user.fill("Message", "Last words")
    writing.hide()
    shell.close()
    assert [draft.body for draft in read(drafts.list_all)] == ["Last words"]


def test_a_draft_changed_elsewhere_meanwhile_keeps_both_versions(user, read, write):
    stored = write(drafts.put, Draft(body="Original"))
    user.visit("mail", stored.ref)
    user.click("Edit")
    write(drafts.put, replace(stored, body="The assistant's"))
    user.fill("Message", "Mine")
    user.click("Close")
    assert {draft.body for draft in read(drafts.list_all)} == {"The assistant's", "Mine"}


def test_discarding_can_be_undone(user, writing, read):
    user.fill("Message", "Second thoughts")
    user.click("Discard")
    assert read(drafts.list_all) == []
    user.click("Undo")
    assert [draft.body for draft in read(drafts.list_all)] == ["Second thoughts"]


@pytest.mark.parametrize("key", [Qt.Key.Key_Return, Qt.Key.Key_Tab])
def test_the_recipient_being_typed_is_completed(user, qtbot, writing, key):
    qtbot.keyClicks(writing.to, '"Lind, O" <o@example.org>, han')
    user.wait(writing.to.popup.isVisible)
    qtbot.keyClick(writing.to.popup, key)
    assert writing.to.text() == f'"Lind, O" <o@example.org>, {HANA}, '


def test_the_mail_app_gets_the_draft_and_a_copy_stays(user, writing, read, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url) or True)
    user.fill("To", "hana")
    user.fill("Subject", "R&D 100%")
    user.click("Open in my mail app")
    assert opened[0].toEncoded() == b"mailto:hana@example.net?subject=R%26D%20100%25"
    assert len(read(drafts.list_all)) == 1


def test_mail_to_nobody_is_not_proposed(user, mail, writing):
    user.fill("Message", "Hello")
    user.click("Send")
    assert user.dialog() is writing
    assert "Who is it for?" in user.reads()
