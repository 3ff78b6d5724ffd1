"""What a message shows, whichever way it was put together."""

import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand_tools.mail.mime import parsing
from deskhand_tools.text.addresses import split_list

HEAD = "From: ines@example.net\nSubject: s\n"
INNER = "From: Harbour <dock@example.net>\nSubject: Tides\n\nLow water is at four.\n"
EVENT = (
    "Content-Type: text/calendar; charset=utf-8\n\nBEGIN:VCALENDAR\nMETHOD:CANCEL\n"
    "BEGIN:VTIMEZONE\nDTSTART:19700101T000000\nEND:VTIMEZONE\nBEGIN:VEVENT\n"
    "SUMMARY:Keel\\, rudder and\n  mast\nnot a property\n"
    "DTSTART;TZID=Europe/Lisbon:20261103T093000\n"
    "DTEND;VALUE=DATE:20261105\nBEGIN:VALARM\nDESCRIPTION:Ring\nEND:VALARM\nEND:VEVENT\nEND:VCALENDAR"
)
EVENT_TEXT = (
    "--- Cancelled ---\nWhat: Keel, rudder and mast\n"
    "Starts: 3 Nov 2026, 09:30 Europe/Lisbon\nEnds: 4 Nov 2026"
)


def read(rest, head=HEAD):
    return parsing.parse((head + rest).encode())


def multipart(kind, *parts):
    inside = "".join(f"--edge\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{kind}; boundary=edge\n\n{inside}--edge--\n"


def html(text):
    return f"Content-Type: text/html\n\n{text}"


def file(content):
    head = "Content-Type: image/png; name=scan.png\nContent-Transfer-Encoding: base64"
    return f"{head}\n\n{base64.encodebytes(content).decode()}"


@pytest.mark.parametrize(
    ("plain", "rich", "shown"),
    [
        ("Open this in a browser.", "<p>Berth 7 is yours.", "Berth 7 is yours."),
        ("*Berth* 7 is yours.", '<a href="https://x.example">Berth</a> 7 is yours', None),
        ("Berth 7 is yours.", "<img src=berth.png>", None),
    ],
)
def test_the_plain_version_is_shown_only_if_it_says_it_all(plain, rich, shown):
    assert read(multipart("alternative", f"\n{plain}", html(rich))).body == (shown or plain)


def test_a_long_plain_version_is_not_lost_to_a_page_of_pictures():
    plain = " ".join(f"word{number}" for number in range(60))
    body = read(multipart("alternative", f"\n{plain}", html("<img src=a>Imprint"))).body
    assert body == f"Imprint\n\n{plain}"


def test_an_invitation_says_what_it_is_for():
    assert read(EVENT).body == EVENT_TEXT
    assert read(multipart("alternative", "\nSorry.", EVENT)).body == f"Sorry.\n\n{EVENT_TEXT}"


@pytest.mark.parametrize("disposition", ["", "Content-Disposition: inline\n"])
def test_an_enclosed_message_is_shown(disposition):
    found = read(
        multipart("mixed", "\nSee.", f"Content-Type: message/rfc822\n{disposition}\n{INNER}")
    )
    assert found.body.endswith("<dock@example.net>\nSubject: Tides\n\nLow water is at four.")
    assert found.attachments == ()


def test_attached_parts_are_named_and_inline_text_is_shown():
    found = read(
        multipart(
            "mixed",
            "Content-Disposition: inline; filename=log.txt\n\nWind: west",
            "Content-Disposition: attachment; filename=crew.txt\n\nInes",
            f"Content-Type: message/rfc822\nContent-Disposition: attachment\n\n{INNER}",
        )
    )
    assert (found.body, found.attachments) == ("Wind: west", ("log.txt", "crew.txt", "Tides.eml"))


@pytest.mark.parametrize("kind", ["delivery-status", "global-delivery-status"])
def test_a_bounce_names_who_did_not_get_it(kind):
    status = (
        f"Content-Type: message/{kind}\n\nReporting-MTA: dns; mx.example\n\n"
        "Final-Recipient: rfc822; lena@example.com\nDiagnostic-Code: smtp; 550 No such user\n"
    )
    found = read(multipart("report", "\nIt failed.", status))
    assert found.body == "It failed.\n\nRecipient: lena@example.com\nReason: 550 No such user"
    assert found.attachments == ()


@pytest.mark.parametrize(
    ("options", "flowed", "text"),
    [
        ("", ">> a \n>> b \n> c \n> d\n\ne", ">> a b \n> c d\n\ne"),
        ("", "a \n >b\n From c", "a >b\nFrom c"),
        ("; delsp=yes", ">ab \n>cd\n-- \nme", "> abcd\n-- \nme"),
    ],
)
def test_lines_flow_within_one_depth_of_quoting(options, flowed, text):
    assert read(f"Content-Type: text/plain; format=flowed{options}\n\n{flowed}").body == text


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("stray", ["no virus found", "From relay Mon Oct 19", "größe: 3"])
def test_a_stray_header_line_costs_only_itself(place, stray):
    lines = ["From: ines@example.net", "Subject : Oars", "To: a@x.org,\nb@x.org", "Status: RO"]
    lines.insert(place, stray)
    found = read("\n\nFour.", "\n".join(lines))
    assert (found.sender.address, found.subject, found.body) == (
        "ines@example.net",
        "Oars",
        "Four.",
    )
    assert (len(found.people["to"]), found.unread) == (2, False)


def test_text_straight_after_the_headers_is_the_body():
    assert read("Hello,\nnote: bring rope\n\nInes").body == "Hello,\nnote: bring rope\n\nInes"


def test_bytes_in_no_character_set_cost_only_themselves():
    found = parsing.parse(b"Subject: a \x81\x8d\x9d b\n\nc \x81\x8d\x9d d")
    assert (found.subject, found.body) == ("a \ufffd\ufffd\ufffd b", "c \ufffd\ufffd\ufffd d")


@pytest.mark.parametrize(
    ("header", "people"),
    [
        (
            "Boat Shed shed@x.org, b@x.org (Roe, Jo)",
            [("Boat Shed", "shed@x.org"), ("Roe, Jo", "b@x.org")],
        ),
        ("Roe, Jo <a@x.org>; Fox, Al <b@x.org>", [("Roe, Jo", "a@x.org"), ("Fox, Al", "b@x.org")]),
        (
            "Crew: a@x.org, B <b@x.org>;, c@x.org",
            [("", "a@x.org"), ("B", "b@x.org"), ("", "c@x.org")],
        ),
        ('"Bank <bank@x.org>" <a@x.org>', [("Bank <bank@x.org>", "a@x.org")]),
        ("bank@x.org <a@x.org>", [("bank@x.org", "a@x.org")]),
        ('"jo roe"@x.org', [("", '"jo roe"@x.org')]),
        ("Jo <a@x.org", [("Jo", "a@x.org")]),
        ("undisclosed-recipients:;", []),
        ("Mail Delivery System", [("Mail Delivery System", "")]),
    ],
)
def test_address_lists(header, people):
    assert split_list(header) == people


@pytest.mark.parametrize("head", [HEAD, f"{HEAD}Message-ID: <same@example.net>\n"])
def test_mail_that_differs_only_in_an_attachment_is_kept_apart(desk, head):
    first, second = (head + multipart("mixed", "\nScan", file(page)) for page in (b"1\n", b"1\r"))
    assert [desk.load(one.encode()).added for one in (first, second)] == [1, 1]
    assert desk.load(f"Status: RO\n{first}".replace("\n", "\r\n").encode()).unchanged == 1


def test_the_start_of_a_large_mail_is_the_same_mail():
    whole = f"{HEAD}Message-ID: <a@x.org>\n" + multipart("mixed", file(bytes(300_000)), file(b"2"))
    assert read(whole[:200_001], "").fingerprint == read(whole, "").fingerprint


@given(st.integers(0, 700), st.integers(0, 30), st.text('\n\r ;:"<>=\\@(é\0', max_size=6))
def test_damage_to_any_kind_of_part_never_crashes(start, length, noise):
    whole = multipart("mixed", EVENT, f"Content-Type: message/rfc822\n\n{INNER}")
    whole = f"X-Gmail-Labels: Inbox\nTo: Jo <a@x.org>\n{whole}"
    assert "\0" not in read(whole[:start] + noise + whole[start + length :]).body
