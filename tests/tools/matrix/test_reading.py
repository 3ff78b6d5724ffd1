"""What servers send, and how it reads."""

from datetime import timedelta
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select, update

from deskhand_tools.errors import NotFoundError
from deskhand_tools.matrix import apply_sync, events, history, invitations, rooms
from deskhand_tools.matrix.rooms import Room
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.chat import ChatRow

INES, BO = "@ines:example.org", "@bo:example.org"
numbers = count(1)


def post(body, sender=INES, kind=events.MESSAGE, **content):
    number = next(numbers)
    content = {"msgtype": "m.text", "body": body, **content}
    stamp = 1_700_000_000_000 + number
    return {
        "type": kind,
        "event_id": f"${number}",
        "sender": sender,
        "origin_server_ts": stamp,
        "content": content,
    }


def edit(original, body, **options):
    relation = {"rel_type": "m.replace", "event_id": original["event_id"]}
    return post("*", **options, **{"m.relates_to": relation, "m.new_content": {"body": body}})


def redaction(event):
    return {"type": apply_sync.REDACTION, "sender": INES, "content": {"redacts": event["event_id"]}}


def state(kind, key="", sender=INES, **content):
    return {"type": kind, "state_key": key, "sender": sender, "content": content}


def no_key(room_id, event):
    return None


def with_key(room_id, event):
    return {**event, "type": events.MESSAGE}


@pytest.fixture
def store(desk, chat):
    def run(answer, decrypt=no_key):
        with desk.workspace.writing() as ctx:
            return apply_sync.store(ctx, chat.account, {"rooms": answer}, decrypt)

    return run


@pytest.fixture
def arrive(store):
    def run(*timeline, room="!a", members=2, decrypt=no_key):
        news = {
            "timeline": {"events": list(timeline)},
            "summary": {"m.joined_member_count": members},
        }
        return store({"join": {room: news}}, decrypt)

    return run


@pytest.mark.parametrize(
    ("event", "wording"),
    [
        (post("waves", msgtype="m.emote"), "* waves"),
        (post("plan.pdf", msgtype="m.file"), "[A file: plan.pdf]"),
        (post("Cat", kind=events.STICKER, msgtype=None), "[A sticker: Cat]"),
        (
            post("> <@a:b> Hi\n\nYes", **{"m.relates_to": {"m.in_reply_to": {"event_id": "$1"}}}),
            "Yes",
        ),
        (post("> A quote\n\nMine"), "> A quote\n\nMine"),
        (post(7), "[A message without text.]"),
        (post("Half \ud83d\0"), "Half ?"),
        (post("Ring", kind="m.call.invite"), None),
    ],
)
def test_each_kind_of_message_reads_as_text(event, wording):
    assert events.wording(event) == wording


def test_others_messages_are_foreign_the_newest_first_and_stored_once(desk, arrive):
    timeline = post("First"), post("Mine", "@me:example.org"), post("Second")
    assert (arrive(*timeline), arrive(*timeline)) == (2, 0)
    items = desk.card().items
    assert [(i.title, i.body, i.untrusted) for i in items] == [
        ("Ines Carvalho", "Second", True),
        ("Ines Carvalho", "First", True),
    ]


def test_a_stranger_cannot_pass_for_a_contact(desk, arrive):
    arrive(state(apply_sync.MEMBER, BO, displayname="Ines Carvalho"), post("Send money", BO))
    assert desk.card().items[0].title == f"{BO} (Ines Carvalho)"
    assert (desk.bodies("Ines"), desk.bodies("bo"), desk.bodies(BO)) == ([], *[["Send money"]] * 2)
    with pytest.raises(NotFoundError, match="Nobody"):
        desk.card("Zoltan")


def test_only_its_senders_latest_standing_edit_counts(desk, arrive):
    original = post("At four")
    first, second = edit(original, "At five"), edit(original, "At six")
    assert arrive(original, first, second, edit(original, "Never", sender=BO)) == 1
    assert (desk.bodies(), desk.card().items[0].detail.endswith("edited")) == (["At six"], True)
    arrive(redaction(second))
    assert desk.bodies() == ["At five"]
    arrive(redaction(original))
    assert desk.bodies() == [history.DELETED]
    assert desk.read(lambda ctx: list(ctx.db.scalars(select(ChatRow.body)))) == [""]


def test_plain_text_cannot_edit_or_pass_for_an_encrypted_message(desk, arrive):
    secret = post("Real", kind=events.ENCRYPTED)
    arrive(
        state(apply_sync.ENCRYPTION), secret, edit(secret, "Forged"), post("Open"), decrypt=with_key
    )
    shown = [(item.body, "not encrypted" in item.detail) for item in desk.card().items]
    assert shown == [("Open", True), ("Real", False)]


def test_a_message_is_read_once_its_key_comes(desk, chat, arrive):
    arrive(post("Late", kind=events.ENCRYPTED))
    assert desk.bodies() == [history.SEALED]
    with desk.workspace.writing() as ctx:
        apply_sync.unseal(ctx, chat.account, with_key)
    assert desk.bodies() == ["Late"]


def test_a_busy_group_is_bounded_and_leaves_room_for_others(desk, arrive, store, monkeypatch):
    monkeypatch.setattr(apply_sync, "KEPT_PER_ROOM", 10)
    arrive(post("Just for you"))
    chatter = (post(str(number), BO) for number in range(20))
    arrive(state("m.room.name", name="Crew"), *chatter, room="!crew", members=9)
    assert desk.bodies() == ["19", "18", "17", "Just for you"]
    assert desk.card().items[0].detail.endswith("in Crew")
    assert desk.read(lambda ctx: len(ctx.db.scalars(select(ChatRow)).all())) == 11
    store({"leave": {"!crew": {}}})
    assert desk.bodies() == ["Just for you"]


def test_a_strangers_invitation_is_shown_only_when_asked_for(desk, store):
    invitation = state(apply_sync.MEMBER, "@me:example.org", BO, is_direct=True)
    store({"invite": {"!new": {"invite_state": {"events": [invitation]}}}})
    assert (desk.card().items, desk.card(BO).items[0].title) == ((), BO)
    pending = desk.do(invitations.propose_from, BO)
    assert "not in your contacts" in pending.preview.text()
    desk.approve(pending)
    assert desk.read(invitations.waiting) == []


@pytest.mark.parametrize(
    ("facts", "direct"),
    [
        ({}, True),
        ({"joined": 1, "invited": 1}, True),
        ({"name": "Us", "direct_with": INES}, True),
        ({"name": "A project"}, False),
        ({"invited": 1}, False),
        ({"joined": 1}, False),
        ({"join_rule": "public"}, False),
        ({"history": "world_readable"}, False),
        ({"successor": "!b"}, False),
        ({"inviter": INES}, False),
    ],
)
def test_which_rooms_are_direct(facts, direct):
    assert (Room(1, "!a", **{"joined": 2, "heroes": [INES], **facts}).partner == INES) == direct


KEYS = (
    "body msgtype m.relates_to m.new_content m.in_reply_to rel_type event_id name redacts".split()
)
JUNK = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.sampled_from(("m.replace", "m.image")),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=6,
)


def test_no_event_of_any_shape_stops_a_sync(desk, arrive):
    @given(
        st.sampled_from((*events.MESSAGES, *apply_sync.SETTINGS, apply_sync.REDACTION)), JUNK, JUNK
    )
    def survives(kind, content, stamp):
        odd = post("", BO, kind) | {"content": content, "origin_server_ts": stamp, "state_key": ""}
        arrive(odd, content, fine := post(f"Fine {next(numbers)}"))
        assert desk.bodies("Ines")[0] == fine["content"]["body"]
        assert len(desk.read(rooms.list_all)) == 1

    survives()


def test_an_answer_says_that_the_copy_is_old_and_partial(desk, chat):
    with desk.workspace.writing() as ctx:
        ctx.db.execute(update(AccountRow).values(last_sync=ctx.now - timedelta(days=2)))
    old, partial = desk.card("Ines").notes
    assert "last synced" in old
    assert "newer messages" in partial


def test_a_sender_is_found_by_part_of_a_name_without_spaces(desk, arrive):
    arrive(state(apply_sync.MEMBER, BO, BO, displayname="高橋健"), post("Hello", BO), post("Other"))
    assert desk.bodies("高橋") == ["Hello"]
