import pytest

from deskhand.ui.calendar.conflicts import ConflictDialog
from deskhand_tools.contacts import store
from deskhand_tools.contacts.carddav.connecting import connect_carddav
from deskhand_tools.dav import conflicts
from tests.support.dav_server import PASSWORD, USER, DavServer, card


@pytest.fixture
def dav(tmp_path, workspace):
    with DavServer(tmp_path) as server:
        server.add_calendar("Friends", "VCARD")
        server.put(card("a", "Amara Okafor", "EMAIL:amara@example.org"), "Friends")
        connect_carddav(workspace, server.url, USER, PASSWORD)
        yield server


def test_a_new_contact_goes_to_the_chosen_book(user, dav, read):
    page = user.visit("contacts")
    user.click("New contact")
    user.fill("Name", "Noor")
    assert (user.find("Address book").currentText(), user.unnamed()) == ("Friends", [])
    user.click("Save")
    assert dav.writes == []
    user.approve()
    assert (dav.titles("Friends"), user.dialog()) == (["Amara Okafor", "Noor"], None)
    assert "Address book: Friends" in user.reads(page)

    user.click("New contact")
    user.fill("Name", "Ben")
    user.find("Address book").setCurrentText("This computer")
    user.click("Save")
    assert (read(store.find, "Ben")[0].book_id, len(dav.writes)) == (None, 1)


def test_two_versions_are_compared_and_one_is_kept(user, shell, dav, read):
    user.visit("contacts", "c1")
    user.click("Edit")
    user.fill("Note", "Likes figs")
    dav.put(card("a", "Amara Okafor", "EMAIL:amara@example.org", "TEL:555 0100"), "Friends")
    user.click("Save")
    user.approve()
    ConflictDialog(shell, *read(conflicts.conflicts)).open()
    user.settle()
    assert all(fact in user.reads(user.dialog()) for fact in ("Note: Likes figs", "555 0100"))
    user.click("Keep the server's")
    assert (read(store.get, "c1").phones, dav.writes) == (("555 0100",), [])
