"""A Matrix account, simulated or on Synapse."""

import pytest

from deskhand_tools.accounts.syncing import sync_all
from deskhand_tools.core.activity import Origin
from deskhand_tools.matrix.simulated import SimulatedChat
from deskhand_tools.matrix.tools import read_messages, send_message
from deskhand_tools.network.simulated import SimulatedNetwork
from deskhand_tools.outbox import entries

ORIGIN = Origin("window")


class Desk:
    """What the tests do again and again, in one workspace."""

    def __init__(self, toolbox):
        self.toolbox, self.workspace = toolbox, toolbox.workspace
        self.network = SimulatedNetwork().install(self.workspace)

    def read(self, function, *arguments, recent=()):
        with self.workspace.reading(recent) as ctx:
            return function(ctx, *arguments)

    def do(self, function, *arguments, recent=()):
        return self.toolbox.perform(
            "by_hand", lambda ctx: function(ctx, *arguments), ORIGIN, recent
        )

    def propose(self, to, text, recent=()):
        return self.do(send_message, to, text, recent=recent)

    def approve(self, pending):
        return self.toolbox.approve(pending.id, ORIGIN)

    def send(self, to, text):
        return self.approve(self.propose(to, text))

    def sync(self, eager=False):
        (report,) = sync_all(self.workspace, eager)
        return report

    def card(self, sender=""):
        return self.read(read_messages, sender).card

    def bodies(self, sender=""):
        return [item.body for item in self.card(sender).items]

    def states(self):
        return [entry.state for entry in self.read(entries.list_all)]


@pytest.fixture
def desk(toolbox):
    return Desk(toolbox)


@pytest.fixture
def chat(desk):
    chat = SimulatedChat.connect(desk.workspace)
    chat.add_contact("Ines Carvalho", "@ines:example.org")
    return chat
