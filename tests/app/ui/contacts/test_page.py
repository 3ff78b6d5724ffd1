from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from deskhand.ui.listing.avatar import initials
from deskhand_tools.contacts import store
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.errors import StorageError

AMARA = Contact("Amara Okafor", ("amara@example.org",), ("+49 30 5550 1187",))


@pytest.fixture
def people(write):
    for contact in (AMARA, Contact("Ben Hartley"), Contact("Chloé Martin")):
        write(store.save, contact)


def titles(page):
    return [row.title for row in page.list.rows]


def test_a_new_contact_is_stored_and_shown(user, read):
    page = user.visit("contacts")
    assert page.state.state == "empty"
    user.click("New contact")
    user.fill("Name", "<b>Noor</b> & Co")
    user.fill("Email", "noor@example.org")
    user.settle()
    user.fill("Email 2", "shop@example.org")
    assert user.unnamed() == []
    user.click("Save")

    (stored,) = read(store.list_all)
    assert stored.emails == ("noor@example.org", "shop@example.org")
    assert "<b>Noor</b> & Co" in user.reads(page)
    assert user.unnamed() == []


def test_a_refused_contact_keeps_its_dialog_and_its_text(user, read):
    user.visit("contacts")
    user.click("New contact")
    user.fill("Name", "Noor")
    user.fill("Email", "noor@")
    user.click("Save")

    assert "not a whole email address" in user.reads()
    assert user.find("Name").text() == "Noor"
    assert read(store.list_all) == []


def test_an_edit_keeps_what_changed_elsewhere_meanwhile(user, people, read, write):
    user.visit("contacts", "c1")
    user.click("Edit")
    write(store.save, replace(read(store.get, 1), note="From the command line"))
    user.fill("Job title", "Director")
    user.click("Save")

    stored = read(store.get, 1)
    assert (stored.job_title, stored.note) == ("Director", "From the command line")


def test_search_narrows_the_list_and_says_when_nothing_is_found(user, people):
    page = user.visit("contacts")
    user.fill("Search contacts", "chloe")
    user.wait(lambda: page.card.contact.name == "Chloé Martin")
    assert titles(page) == ["Chloé Martin"]

    user.fill("Search contacts", "zzzzzz")
    user.wait(lambda: page.state.state == "empty")
    user.click("Clear search")
    user.wait(lambda: len(titles(page)) == 3)


def test_the_keyboard_moves_and_deletes_and_undo_restores(user, qtbot, people):
    page = user.visit("contacts")
    qtbot.keyClick(page.list, Qt.Key.Key_Down)
    qtbot.keyClick(page.list, Qt.Key.Key_Delete)
    user.settle()
    assert titles(page) == ["Amara Okafor", "Chloé Martin"]
    assert page.card.contact.name == "Chloé Martin"

    user.click("Undo")
    assert len(titles(page)) == 3


def test_a_ref_is_shown_and_one_that_is_gone_falls_back(user, people):
    assert user.visit("contacts", "c3").card.contact.name == "Chloé Martin"
    assert user.visit("contacts", "c99").card.contact.name == "Amara Okafor"


def test_write_and_copy(user, people):
    user.visit("contacts")
    user.click("Copy Phone")
    assert QApplication.clipboard().text() == "+49 30 5550 1187"
    user.click("Write")
    assert user.find("To").text() == "Amara Okafor <amara@example.org>"


def test_a_failed_read_is_shown_and_can_be_tried_again(user, people, monkeypatch):
    def locked(ctx):
        raise StorageError("The database is locked.")

    with monkeypatch.context() as patch:
        patch.setattr(store, "list_all", locked)
        page = user.visit("contacts")
    assert "The database is locked." in user.reads(page)
    user.click("Try again")
    assert page.state.state == "content"


@pytest.mark.parametrize(
    ("name", "letters"),
    [
        ("Ana de la Cruz", "AC"),
        ("sam@example.org", "S"),
        ("+49 30", ""),
        ("", ""),
        ("李 明", "李明"),
    ],
)
def test_initials(name, letters):
    assert initials(name) == letters
