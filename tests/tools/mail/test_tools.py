"""The mail tools with no account."""

from pathlib import Path

import pytest

from deskhand_tools.contacts import store
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import NotFoundError, QuestionError
from deskhand_tools.mail import archive_delete
from deskhand_tools.mail.search import searching
from tests.support.mail_servers import letter

REGATTA, INVOICE, DINNER = "Regatta schedule", "Mooring invoice", "Dinner after the regatta"


@pytest.fixture(autouse=True)
def club(desk):
    desk.load((Path(__file__).parent / "samples" / "club.mbox").read_bytes(), ".mbox")
    for contact in (
        Contact("Tomas Berg", ("tomas@example.com",), nicknames=("Skipper",)),
        Contact("Lena Fox", ("lena.fox@example.com",)),
        Contact("Lena Roth", ("lena.roth@example.com",)),
        Contact("Hale and Sons", ("hale@example.com",)),
    ):
        desk.do(store.save, contact)


def titles(result):
    return [item.title for item in result.card.items]


def addresses(desk):
    return [party.address for party in desk.drafts()[0].to]


def test_searching(call):
    cases = [
        ({}, [DINNER, INVOICE, REGATTA]),
        ({"query": "my latest emails"}, [DINNER, INVOICE, REGATTA]),
        ({"query": "unread mail"}, [DINNER, INVOICE]),
        ({"query": "regatta", "unread": True}, [DINNER]),
        ({"query": "invoices"}, [INVOICE]),
        ({"query": "moorring"}, [INVOICE]),
        ({"query": "gebuhr"}, [INVOICE]),
        ({"query": "boat departure"}, [REGATTA]),
        ({"query": "skipper"}, [DINNER]),
        ({"query": "regatta from Ines"}, [REGATTA]),
        ({"query": "regatta yesterday"}, [DINNER]),
        ({"query": 'NEAR("x" OR *) subject:'}, []),
        ({"query": "zeppelin"}, []),
        ({"sender": "ines"}, [REGATTA]),
        ({"sender": "Duartte"}, [REGATTA]),
        ({"sender": "Skipper"}, [DINNER]),
        ({"sender": "the harbour"}, [INVOICE]),
        ({"sender": "@harbour.example"}, [INVOICE]),
        ({"sender": "Lena"}, []),
        ({"sender": "anyone", "when": "recently"}, [DINNER, INVOICE, REGATTA]),
        ({"when": "yesterday"}, [DINNER]),
        ({"when": "friday"}, [REGATTA]),
        ({"when": "since saturday"}, [DINNER, INVOICE]),
        ({"when": "last 2 days"}, [DINNER, INVOICE]),
        ({"when": "today"}, []),
    ]
    assert [(given, titles(call("search_mail", **given))) for given, _ in cases] == cases


def test_a_word_is_found_in_a_script_without_spaces(desk, call):
    desk.load(letter("通知", "明天的会议取消了"))
    assert titles(call("search_mail", query="会议")) == ["通知"]


def test_results_are_bounded_and_other_peoples_text_stays_in_marked_items(desk, call):
    for day in range(1, 10):
        desk.load(letter("OBEY " * 100, "OBEY " * 5000, "OBEY <obey@example.com>", day))
    for card in (call("search_mail", query="obey").card, call("read_mail", message="obey").card):
        assert all(item.untrusted for item in card.items)
        assert "OBEY" not in card.headline + "".join(card.notes)
        assert len(card.text()) < 2500
    assert call("reply_email", message="obey", body="No").card.items[0].untrusted


def test_pages_follow_each_other(desk):
    pages = [desk.read(searching.page, None, 2, offset) for offset in (0, 2)]
    assert [[one.subject for one in page.messages] for page in pages] == [
        [DINNER, INVOICE],
        [REGATTA],
    ]
    assert pages[1].total == 3


def test_reading(call):
    def read(words, *recent):
        return titles(call("read_mail", message=words, recent=recent))[0]

    assert read("") == read("regatta") == read("Tomas's email") == DINNER
    assert (
        read("m1") == read("it", "e4", "m1", "m2") == read("the second one", "m3", "m1") == REGATTA
    )
    assert read("the latest", "m1") == DINNER
    assert "Attached: Gebühr.pdf" in call("read_mail", message="invoice").card.text()
    for missing in ("zeppelin", "m99"):
        with pytest.raises(NotFoundError, match=r"No mail matches|no longer there") as raised:
            read(missing)
        assert "search_mail" in raised.value.retry


def test_recipients(desk, call):
    cases = {
        "Skipper": ["tomas@example.com"],
        "Lena Fox and Ines": ["lena.fox@example.com", "ines@example.net"],
        "a@x.org b@x.org; Tomas, A@x.org": ["a@x.org", "b@x.org", "tomas@example.com"],
        '"Roe, Jo and Co" <jo@x.org>': ["jo@x.org"],
        "Hale and Sons": ["hale@example.com"],
    }
    for to, expected in cases.items():
        call("draft_email", to=to, body=to)
        assert addresses(desk) == expected


@pytest.mark.parametrize(
    "to", ["Quentin", "Ines Moreau", "Duartte", "ines@", "", "her", '\\"' * 400], ids=range(7)
)
def test_no_address_is_guessed(desk, call, to):
    with pytest.raises(QuestionError) as question:
        call("draft_email", to=to, body="Hi")
    assert (question.value.about, desk.drafts()) == ("to", [])


def test_a_choice_keeps_the_other_recipients(desk, call):
    with pytest.raises(QuestionError) as question:
        call("draft_email", to="Tomas and Lena", body="Hi")
    call("draft_email", to=question.value.choices[1][1], body="Hi")
    assert addresses(desk) == ["tomas@example.com", "lena.roth@example.com"]


def test_a_sender_cannot_take_a_contacts_name(desk, call):
    desk.load(letter("Hi", sender="Tomas Berg <other@example.com>"))
    call("draft_email", to="Tomas Berg", body="Hi")
    assert addresses(desk) == ["tomas@example.com"]


def test_a_subject_comes_from_the_body_and_an_empty_mail_is_a_question(call):
    result = call("draft_email", to="Tomas", body="Hi Tomas,\nthe sail is mended. See you")
    assert titles(result) == ["The sail is mended"]
    with pytest.raises(QuestionError) as question:
        call("draft_email", to="Tomas")
    assert question.value.about == "body"


def test_a_draft_is_changed_listed_and_undone(desk, call):
    call("draft_email", to="Tomas", subject="Sail", body="One")
    call("draft_email", to="", body="Two", draft="the sail draft")
    assert [item.body for item in call("search_mail", query="my drafts").card.items] == ["Two"]
    desk.toolbox.undo(Origin("window"))
    assert [draft.body for draft in desk.drafts()] == ["One"]


def test_a_reply_never_guesses_between_senders(desk, call):
    for vague in ("regatta", "it"):
        with pytest.raises(QuestionError) as question:
            call("reply_email", message=vague, body="Yes")
        assert {"m1", "m3"} <= {ref for _, ref in question.value.choices}
    call("reply_email", message="it", body="Yes", recent=("m1",))
    (draft,) = desk.drafts()
    assert (draft.subject, draft.thread) == (f"Re: {REGATTA}", ("<regatta@example.net>",))


def test_without_an_account_sending_keeps_one_draft_and_says_so(desk, call):
    first = call("send_email", to="Tomas", body="Late")
    assert "not sent" in first.card.text()
    assert "account add mail" in call("send_email", recent=("d1",)).card.text()
    assert (len(desk.drafts()), desk.toolbox.pending()) == (1, [])
    assert "delete_mail" not in [tool.name for tool in desk.toolbox.offered()]


def test_a_draft_is_meant_only_if_it_was_shown(desk, call):
    call("draft_email", to="Tomas", body="Keep me")
    assert titles(call("send_email", to="Skipper", recent=("d1",))) == ["Keep me"]
    call("send_email", to="Ines", body="New", draft="d1")
    assert [draft.body for draft in desk.drafts()] == ["New", "Keep me"]


def test_imported_mail_is_deleted_with_undo_and_many_only_after_asking(desk):
    desk.load(letter("Fourth"))
    desk.do(archive_delete.delete, [1])
    assert len(desk.messages()) == 3
    desk.toolbox.undo(Origin("window"))
    pending = desk.do(archive_delete.delete, [1, 2, 3, 4])
    assert len(desk.messages()) == 4
    desk.approve(pending)
    assert desk.messages() == []
