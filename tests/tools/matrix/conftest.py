"""A Matrix account, simulated or on Synapse."""

import pytest

from deskhand_tools.matrix.simulated import SimulatedChat
from deskhand_tools.matrix.tools import read_messages, send_message
from deskhand_tools.network.simulated import SimulatedNetwork
from tests.support.desk import Desk


class ChatDesk(Desk):
    def __init__(self, toolbox):
        super().__init__(toolbox)
        self.network = SimulatedNetwork().install(self.workspace)

    def propose(self, to, text, recent=()):
        return self.do(send_message, to, text, recent=recent)

    def send(self, to, text):
        return self.approve(self.propose(to, text))

    def card(self, sender=""):
        return self.read(read_messages, sender).card

    def bodies(self, sender=""):
        return [item.body for item in self.card(sender).items]


@pytest.fixture
def desk(toolbox):
    return ChatDesk(toolbox)


@pytest.fixture
def chat(desk):
    chat = SimulatedChat.connect(desk.workspace)
    chat.add_contact("Ines Carvalho", "@ines:example.org")
    return chat
