"""Finding a time with someone else, and booking it."""

import pytest

from tests.support.free_busy import XML, connect, response
from tests.support.synapse import Proxy

INES = "ines@work.example"


@pytest.fixture
def server(workspace, call):
    """Ines is busy on Thursday until one."""
    call("add_contact", name="Ines", email=INES)
    with Proxy() as server:
        connect(workspace, server, "me@work.example")
        busy = response(INES, "2.0", "FREEBUSY:20261022T070000Z/PT4H")
        server.answers["/out/"] = (200, busy, XML)
        yield server


def test_a_time_is_booked_only_where_both_are_free(ask, engine, server, events):
    engine.will_call("find_shared_time", people="Ines", when="thursday", length="45 minutes")
    engine.will_call("create_event", title="Planning", when="thursday 10am")
    engine.will_call("create_event", title="Planning", when="thursday 1pm")
    ask("find 45 minutes on thursday when Ines is free too and book planning then")
    assert events() == ["Planning Thu 22 13:00"]


def test_the_server_is_not_asked_about_someone_whom_the_user_did_not_name(ask, engine, server):
    engine.will_call("find_shared_time", people="kofi@work.example", when="thursday")
    ask("is Ines free on thursday")
    assert not any(b"kofi" in body for _, _, body in server.requests)
