from threading import Event

import pytest

from deskhand.agent import events as e
from deskhand.agent.conversation import Conversation
from deskhand.cli.transcript import as_json
from deskhand_tools.calendar.queries import agenda


@pytest.fixture
def conversation():
    return Conversation()


@pytest.fixture
def ask(services, conversation):
    """One turn, as the command line reports it. `answer` decides on approvals."""

    def run(text, answer=lambda needed: e.Later(), stop=None):
        turn = services.assistant.ask(conversation, text, stop or Event())
        return as_json(e.driven(turn, answer), model=None)

    return run


@pytest.fixture
def events(workspace):
    """The coming month, as "Title Thu 22 12:30"."""

    def read():
        with workspace.reading() as ctx:
            found = agenda.between(ctx, ctx.now, ctx.now.replace(month=11))
        return [f"{event.title} {event.start:%a %d %H:%M}" for event in found]

    return read
