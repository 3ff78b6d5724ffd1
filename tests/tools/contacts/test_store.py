from dataclasses import replace

import pytest

from deskhand_tools.contacts import completion, store
from deskhand_tools.contacts.exporting import vcards
from deskhand_tools.core.activity import Origin
from deskhand_tools.errors import NotFoundError, QuestionError, ToolError


@pytest.fixture(autouse=True)
def address_book(bring):
    bring("people.vcf")


@pytest.fixture
def ctx(workspace, address_book):
    with workspace.reading(recent=("e4", "c3")) as ctx:
        yield ctx


@pytest.mark.parametrize(
    ("words", "email"),
    [
        ("ines", "ines@example.org"),
        ("my mom", "ines@example.org"),
        ("Dr. Carvalho", "ines@example.org"),
        ("Inés's work email", "carvalho@clinic.example"),
        ("the plumber", "tom@brightwell.example"),
        ("Tom at Brightwell", "tom@brightwell.example"),
        ("Riedel, Tom", "riedel@example.org"),
        ("him", "riedel@example.org"),
        ("c2", "tom@brightwell.example"),
        ("山本花子", "hanako@example.org"),
        ("Kit <kit@example.net>", "kit@example.net"),
    ],
)
def test_recipient_is_found(ctx, words, email):
    assert store.address_for(ctx, words)[1] == email


@pytest.mark.parametrize(
    ("words", "choices"),
    [
        ("Tom", ["c2", "c3"]),
        ("Tom Baker", []),
        ("Bernadette", []),
        ("Carvalo", ["c1"]),
        ("花子", ["c4"]),
        ("kit@example", []),
        ("", []),
    ],
)
def test_doubt_about_a_recipient_becomes_a_question(ctx, words, choices):
    with pytest.raises(QuestionError) as caught:
        store.address_for(replace(ctx, recent=("c3",) if words else ()), words, about="cc")
    assert caught.value.about == "cc"
    assert [ref for _, ref in caught.value.choices] == choices


def test_number_is_found_with_or_without_its_country_code(ctx):
    assert [one.name for one in store.find(ctx, "020 7946 0100")] == ["Tom Akande"]


def test_completion_takes_the_start_of_any_word(ctx):
    assert completion.complete(ctx, "rie") == [("Tom Riedel", "riedel@example.org")]


def test_card_shows_the_details_as_other_peoples_text(call):
    (item,) = call("find_contact", name="mum").card.items
    assert item.untrusted
    assert "+351 21 555 0100 (mobile)" in item.detail
    assert "Rua Nova 4, 2B, Porto, 4000, Portugal (home)" in item.body
    assert "Birthday: 9 Jul\n" in item.body


def test_no_name_lists_everyone_and_an_unknown_one_no_one(call):
    assert len(call("find_contact").card.items) == 5
    with pytest.raises(NotFoundError):
        call("find_contact", name="Quentin")


def test_adding_to_a_known_name_extends_that_contact(call, people):
    call("add_contact", name="bernadette oduya", email="bo@example.org")
    again = call("add_contact", name="Bernadette Oduya", email="BO@example.org")
    assert again.change_id is None
    assert people()["Bernadette Oduya"].emails == ("bo@example.org",)
    assert people()["Bernadette Oduya"].phones == ("030 555 0199",)


def test_a_shared_first_name_is_someone_new(call, people):
    call("add_contact", name="Tom Weiss", email="0171 555 0100")
    assert people()["Tom Weiss"].phones == ("0171 555 0100",)
    assert not people()["Tom Weiss"].foreign
    assert people()["Tom Riedel"].phones == ()


def test_a_first_name_alone_asks_whether_it_is_someone_new(call, people):
    with pytest.raises(QuestionError) as caught:
        call("add_contact", name="Bernadette", phone="555 0111")
    for _, answer in caught.value.choices:
        call("add_contact", name=answer, phone="555 0111")
    assert people()["Bernadette"].phones == ("555 0111",)
    assert people()["Bernadette Oduya"].phones == ("030 555 0199", "555 0111")


@pytest.mark.parametrize(
    ("arguments", "about"),
    [({}, "email"), ({"email": "kit at home"}, "email"), ({"phone": "unknown"}, "phone")],
)
def test_missing_or_odd_details_are_asked_for(call, people, arguments, about):
    with pytest.raises(QuestionError) as caught:
        call("add_contact", name="Kit", **arguments)
    assert caught.value.about == about
    assert "Kit" not in people()


def test_editing_keeps_what_deskhand_does_not_know(toolbox, workspace, people):
    before = people()["Inés Carvalho"]
    edited = replace(before, name="Inés Lobo", emails=before.emails[::-1], birthday="1960-07-09")
    toolbox.perform("save", lambda ctx: store.save(ctx, edited), Origin("window"))
    assert people()["Inés Lobo"] == edited
    with workspace.reading() as ctx:
        assert "X-SHOE-SIZE:38\r\n" in "".join(vcards(ctx))


def test_impossible_birthday_is_refused(toolbox, people):
    edited = replace(people()["Tom Riedel"], birthday="1990-02-30")
    with pytest.raises(ToolError, match="birthday"):
        toolbox.perform("save", lambda ctx: store.save(ctx, edited), Origin("window"))
