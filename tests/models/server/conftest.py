from threading import Event

import pytest

from deskhand_models.messages import Message, Prefix, Request, ToolSpec
from deskhand_models.server.address import Address
from deskhand_models.server.engine import ServerEngine
from tests.support.model_server import LoopbackServer

TIMER = {"length": {"type": "string"}, "loud": {"type": "boolean"}}
TOOLS = (
    ToolSpec("set_timer", "Start a timer.", {"type": "object", "properties": TIMER}),
    ToolSpec("list_alarms", "List the alarms.", {"type": "object", "properties": {}}),
)


@pytest.fixture
def server():
    with LoopbackServer() as server:
        yield server


@pytest.fixture
def asking():
    def request(*messages, **options):
        return Request(Prefix("Help.", TOOLS), messages or (Message("user", "Tea!"),), **options)

    return request


@pytest.fixture
def outputs(server, asking):
    """All that an engine yields when the server gives these answers."""

    def run(*answers, request=None, stop=None, url=None, **options):
        server.will(*answers)
        engine = ServerEngine(Address.parse(url or server.url), **options)
        engine.look(Event())
        return list(engine.generate(request or asking(), stop or Event()))

    return run


@pytest.fixture
def reply(outputs):
    return lambda *answers, **options: outputs(*answers, **options)[-1].message


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("192.168.1.20:8080", "http://192.168.1.20:8080/v1"),
        ("attic.local", "http://attic.local/v1"),
        ("models.example.org", "https://models.example.org/v1"),
        ("http://models.example.org", "http://models.example.org/v1"),
    ],
)
def test_the_internet_is_reached_in_the_clear_only_if_asked(typed, url):
    assert Address.parse(typed).url == url
