import re

import pytest

from deskhand_tools.contacts import store
from deskhand_tools.contacts.carddav.kind import CONTACTS
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.dav.items import Resource
from deskhand_tools.errors import ToolError
from tests.support.dav_server import card


@pytest.fixture
def kind():
    return "contact"


def test_the_tool_adds_to_the_accounts_book_and_to_its_contacts(server, desk):
    assert desk.connect(server).notes[-1].startswith("New contacts go to 'Work'")
    pending = desk.call("add_contact", name="Ines Roth", email="ines@example.org")
    assert pending.preview.text().splitlines()[2:] == [
        *("Contact: Ines Roth", "ines@example.org", "Address book: Work")
    ]
    desk.approve(pending)
    desk.approve(desk.call("add_contact", name="Audit", phone="+44 20 7946 0000"))
    assert server.titles() == ["Audit", "Briefing", "Ines Roth"]
    assert "TEL:+44 20 7946 0000" in server.events()["a"]
    assert server.writes[0].headers["content-type"] == "text/vcard; charset=utf-8"


def test_a_contact_moves_into_an_account_and_back(server, desk):
    desk.add("Ines")
    desk.connect(server)
    assert server.writes == []
    pending = desk.do(store.save, Contact("Ines", id=1, book_id=1))
    assert pending.preview.fields[-1].value == "This computer → Work"
    desk.approve(pending)
    assert server.titles() == ["Audit", "Briefing", "Ines"]
    desk.approve(desk.undo())
    assert (server.titles(), desk.read(store.get, 1).book_id) == (["Audit", "Briefing"], None)


def test_a_twin_on_this_computer_is_no_second_answer(server, desk):
    desk.do(store.save, Contact("Ines", ("ines@example.org",)))
    server.put(card("i", "Ines", "EMAIL:ines@example.org"))
    desk.connect(server)
    assert desk.read(store.address_for, "Ines") == ("Ines", "ines@example.org")


def test_a_group_is_left_alone_and_fetched_once(server, desk):
    server.put(card("g", "Family", "X-ADDRESSBOOKSERVER-KIND:group"))
    desk.connect(server)
    server.requests.clear()
    assert (desk.sync().text(), desk.titles()) == ("Synced, no changes", ["Audit", "Briefing"])
    assert {request.method for request in server.requests} == {"PROPFIND"}


@pytest.mark.parametrize("uid", [b"", b"UID:same\n"])
def test_cards_with_no_uid_or_one_for_both_are_all_kept(server, desk, uid):
    server.after = lambda _, answer: (*answer[:2], re.sub(rb"UID:\w\r?\n", uid, answer[2]))
    desk.connect(server)
    server.put(card("b", "Budget"))
    assert (desk.sync().headline, desk.titles()) == (
        "Synced, 1 contact changed",
        ["Audit", "Budget"],
    )


@pytest.mark.parametrize("text", ["", "<html>", card("a", "A")[:-11], card("a", "A") * 2])
def test_anything_but_one_whole_card_is_refused(text):
    with pytest.raises(ToolError, match="not one whole vCard"):
        CONTACTS.read(Resource("", "", text))


def test_a_digest_ignores_how_a_card_is_written():
    one = card("a", "A", "TEL;TYPE=home,voice:1", "NOTE:x\\, y", "REV:1")
    other = card("b", "A", "NOTE:x\r\n , y", "tel;type=VOICE;TYPE=HOME:1")
    assert CONTACTS.digest(one) == CONTACTS.digest(other) != CONTACTS.digest(card("a", "A"))
