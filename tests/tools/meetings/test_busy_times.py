"""Other people's busy times: reading a reply, and servers that give none or fail."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand_tools.calendar.queries.availability import NO_SERVER
from deskhand_tools.calendar.scheduling import busy_times
from deskhand_tools.errors import QuestionError, ToolError
from tests.support.dav_server import DavServer
from tests.support.free_busy import XML, connect, reply, response
from tests.support.synapse import Proxy

INES = "ines@work.example"
UNSEEN = f"The times of {INES} could not be seen, so they may be busy."


def at(hour):
    return datetime(2026, 10, 22, hour, tzinfo=UTC)


def test_every_form_of_a_period_is_read():
    text = reply(
        "FREEBUSY;FBTYPE=BUSY-TENTATIVE:20261022T120000Z/PT1H,20261022T080000Z/20261022T090000Z",
        "FREEBUSY;FBTYPE=free:20261022T090000Z/PT3H",
        "FREEBUSY;FBTYPE=X-AWAY:20261022T150000Z/PT2H",
    )
    hours = [(start.hour, end.hour) for start, end in busy_times.read(text, (at(0), at(23)))]
    assert hours == [(8, 9), (12, 13), (15, 17)]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "BEGIN:VCALENDAR\nEND:VCALENDAR",
        reply("FREEBUSY:20261022T120000Z/PT1H")[:-30],
        reply("FREEBUSY:20261022T120000Z"),
        reply("FREEBUSY 20261022T120000Z/PT1H"),
        reply("DTEND:20261022T120000Z"),
    ],
)
def test_a_damaged_or_partial_reply_makes_nobody_free(text):
    assert busy_times.read(text, (at(0), at(23))) is None


@given(st.lists(st.sampled_from(["20261022T120000Z", "99991231", "/", ",", "P", "-P9W", "PT1H"])))
def test_any_value_gives_real_periods_or_none(pieces):
    found = busy_times.read(reply(f"FREEBUSY:{''.join(pieces)}"), (at(0), at(23)))
    assert all(start < end for start, end in found or ())


def test_a_server_that_does_not_schedule_brings_no_tool(offline, tmp_path):
    with DavServer(tmp_path) as server:
        server.add_calendar("Work")
        server.connect(offline.workspace)
        card = offline.call("find_free_time", when="Thursday", people=INES).card
    assert (card.headline, card.notes[:2]) == ("Free, as far as can be seen", (UNSEEN, NO_SERVER))
    assert "find_shared_time" not in [tool.name for tool in offline.toolbox.offered()]


@pytest.mark.parametrize(
    "answer",
    [
        (200, response(INES, "3.7;Invalid calendar user"), XML),
        (200, response("other@work.example"), XML),
        (200, "<html>", {}),
        (200, "", {}),
        (403, "", {}),
        None,
    ],
)
def test_a_server_that_fails_leaves_the_users_own_times(offline, answer):
    with Proxy() as server:
        connect(offline.workspace, server, "me@work.example")
        server.answers, server.lose = ({"/out/": answer}, "") if answer else ({}, "/out/")
        card = offline.call("find_shared_time", when="Thursday", people=INES).card
    assert (len(card.items), card.notes[0]) == (1, UNSEEN)


def test_only_the_colleagues_server_is_asked(offline):
    with Proxy() as private, Proxy() as work:
        connect(offline.workspace, private, "me@home.example")
        connect(offline.workspace, work, "me@work.example")
        busy = response(INES.upper(), "2.0", "FREEBUSY:20261022T070000Z/PT4H")
        work.answers["/out/"] = (200, busy, XML)
        card = offline.call("find_free_time", when="Thursday", people=INES).card
    assert ([item.title[-14:] for item in card.items], private.requests) == (["13:00 to 17:00"], [])
    ((method, _, body),) = work.requests
    assert (method, b"ORGANIZER:mailto:me@work.example\r\n" in body) == ("POST", True)


@pytest.mark.parametrize(
    ("arguments", "error", "said"),
    [
        ({"people": "Ines"}, QuestionError, "No contact matches"),
        ({"people": ""}, QuestionError, "Who else"),
        ({"people": INES, "when": "yesterday"}, ToolError, "is past"),
        ({"people": INES, "when": "next year"}, ToolError, "92 days"),
        ({"people": ", ".join(f"p{n}@work.example" for n in range(51))}, ToolError, "50 people"),
    ],
)
def test_a_search_that_is_refused_tells_the_server_nothing(offline, arguments, error, said):
    with Proxy() as server:
        connect(offline.workspace, server, "me@work.example")
        with pytest.raises(error, match=said):
            offline.call("find_shared_time", **arguments)
    assert server.requests == []
