"""Finding mail by what people type."""

from dataclasses import replace

import pytest

from deskhand_tools.contacts import store
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.errors import QuestionError
from deskhand_tools.mail import messages
from deskhand_tools.mail.mime import parsing
from deskhand_tools.mail.search import searching
from deskhand_tools.text.addresses import Party
from tests.support.mail_servers import letter

TYPED = {
    "보트가 항구에 있습니다": "항구",
    "明日はTeamsで話します": "teams",
    "请把发票寄给我": "发票",
    "พรุ่งนี้มีประชุมตอนเช้า": "ประชุม",
    "Fähre nach Łódź": "lodz",
    "in der Hafenstraße": "HAFENSTRASSE",
    "Ещё одна ёлка": "елка",
    "Καλημέρα σας": "καλημερα",
    "نسيت الفَاتُورة هنا": "فاتورة",
    "נתראה בפגישה מחר": "פגישה",
    "कल बैठक है": "बैठक",
    "mem\u00adber\u200bship": "memberships",
    "ＡＢ１２": "ab12",
    "well done 🏆": "🏆",
    "order no. 77-310": "77-310",
}


def found(call, **given):
    card = call("search_mail", **given).card
    return [item.title for item in card.items], card.notes


def test_a_word_is_found_in_any_script(desk, call):
    for number, text in enumerate(TYPED):
        desk.load(letter(f"N{number}", text))
    results = {typed: found(call, query=typed) for typed in TYPED.values()}
    assert results == {typed: ([f"N{n}"], ()) for n, typed in enumerate(TYPED.values())}


def test_a_word_is_found_at_every_letter_typed(desk):
    desk.load(letter("Payments outstanding"))
    starts = [word[:end] for word in ("payments", "outstanding") for end in range(1, len(word))]
    assert [start for start in starts if not desk.read(searching.search, start).total] == []


def test_a_number_is_not_taken_for_a_time(desk, call):
    desk.load(letter("Oars", day=18))
    for query in ("1130", "9", "10.45", "2-4", "2026", "4pm"):
        assert found(call, query=query) == ([], ()), query
    for query in ("oars yesterday", "oars 2026-10-18", "oars since friday"):
        assert found(call, query=query)[0] == ["Oars"]


def test_junk_is_searched_when_named_and_else_pointed_to(desk, call):
    desk.load(letter("Ticket", X_Gmail_Labels="Spam"))
    note = 'Not listed: 1 message in junk. Add "in junk" to the search.'
    assert found(call, query="ticket") == found(call, sender="ines") == ([], (note,))
    assert found(call, query="ticket in my spam folder") == (["Ticket"], ())
    assert found(call, query="in junk", sender="ines") == (["Ticket"], ())


def test_the_oldest_of_thousands_of_senders_is_found(desk, call):
    desk.load(letter("Old", sender="Ottilie Marsh <om@example.com>", day=1))
    desk.load(letter("Older", sender="山田花子 <hy@example.com>", day=1))
    parsed = parsing.parse(letter("New"))
    with desk.workspace.writing() as ctx:
        messages.store(ctx, replace(parsed, sender=Party("", "")), None, folder="inbox", size=1)
        columns = "message_id, thread, people, subject, date, attachments, unread, size, folder"
        ctx.db.connection().exec_driver_sql(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5100)"
            f" INSERT INTO messages (fingerprint, sender_name, sender_address, keywords, body,"
            f" {columns}) SELECT i, 'Shop ' || i, i || '@shops.example', '', '', {columns}"
            " FROM n, messages WHERE id = 3"
        )
    for sender in ("ottilie", "Otilie Marsh", "OM@example.com"):
        assert found(call, sender=sender)[0] == ["Old"], sender
    assert found(call, sender="山田")[0] == ["Older"]
    assert call("search_mail", sender="@shops.example").card.headline == "5,100 messages"
    call("draft_email", to="Ottilie", body="Hello")
    assert desk.drafts()[0].to == (("Ottilie Marsh", "om@example.com"),)


def test_recipients_copied_as_surname_comma_name(desk, call):
    desk.do(store.save, Contact("Tomas Berg", ("tomas@example.com",)))
    cases = {
        "Roe, Jo <a@x.org>; de Wit, Ann Lee (Sales) <b@x.org>;": [
            "Roe, Jo",
            "de Wit, Ann Lee (Sales)",
        ],
        "Roe, Jo K. <a@x.org>, Fox, Al <b@x.org> and Tomas": [
            "Roe, Jo K.",
            "Fox, Al",
            "Tomas Berg",
        ],
        "Berg, Una <una@x.org>": ["Berg, Una"],
        "Berg, Tomas <tomas@example.com>": ["Berg, Tomas"],
        "Tomas, Una <una@x.org>": ["Tomas Berg", "Una"],
        "Reed and Co <reed@x.org>": ["Reed and Co"],
    }
    for to, names in cases.items():
        call("draft_email", to=to, body=to)
        assert [party.name for party in desk.drafts()[0].to] == names
    with pytest.raises(QuestionError, match="Quentin"):
        call("draft_email", to="Quentin, Una Berg <una@x.org>", body="Hello")
