"""A conversation that is open while something is erased never writes it back."""

from threading import Event

import pytest

from deskhand.agent.conversation import Conversation
from deskhand.agent.events import Asked
from deskhand_models.messages import Message
from deskhand_tools.accounts import removal, store
from deskhand_tools.core.activity import Origin
from deskhand_tools.matrix.simulated import SimulatedChat
from deskhand_tools.transfer.importing import import_files
from tests.support.traces import holding

USER = Origin("window")
TIMER = "start a 5 minute timer"


@pytest.fixture
def message(workspace, engine):
    """A Matrix account with one message, which the model will read first."""
    chat = SimulatedChat.connect(workspace)
    chat.add_contact("Ines Carvalho", "@ines:example.org")
    chat.receive("@ines:example.org", "The gate code is quokka")
    engine.will_call("read_messages", sender="Ines")


def saved(services):
    return [services.conversations.load(one.id) for one in services.conversations.headings()]


def test_the_next_turn_neither_reads_nor_saves_a_removed_account(ask, message, engine, services):
    engine.will_say("She says the gate code is quokka.")
    ask("any messages from Ines?")
    assert holding(services.paths.home, "quokka")
    removal.remove(services.workspace, 1)

    engine.requests.clear()
    engine.wanted = ["set_timer"]
    engine.will_call("set_timer", length="5 minute")
    ask(TIMER)
    assert engine.requests
    assert "quokka" not in repr(engine.requests)
    assert holding(services.paths.home, "quokka") == []
    (conversation,) = saved(services)
    assert conversation.requests() == ["any messages from Ines?", TIMER]
    assert len(conversation.memory.turns) == 2


def test_the_next_turn_neither_reads_nor_saves_erased_mail(ask, engine, services, call, tmp_path):
    (tmp_path / "a.eml").write_text("From: uma@example.org\nSubject: Gate\n\nSay quokka.\n")
    import_files(services.toolbox, [tmp_path / "a.eml"], USER)
    engine.will_call("read_mail", message="gate").will_say("It says quokka.")
    ask("read the gate mail")
    services.toolbox.approve(call("delete_mail", message="Gate", forever=True).id, USER)

    engine.requests.clear()
    engine.wanted = ["set_timer"]
    engine.will_call("set_timer", length="5 minute")
    ask(TIMER)
    assert engine.requests
    assert "quokka" not in repr(engine.requests)
    assert holding(services.paths.home, "quokka") == []


def test_an_account_removed_elsewhere_during_a_turn_stays_erased(ask, message, engine, services):
    def remove_meanwhile(request, stop):
        removal.remove(services.workspace, 1)
        return Message("assistant", "You are welcome.")

    engine.will_say("")
    ask("any messages from Ines?")
    engine.will_reply(remove_meanwhile)
    ask("thank you very much")
    assert holding(services.paths.home, "quokka") == []
    assert saved(services)[0].requests()[-1] == "thank you very much"


def test_removal_waits_for_the_turn_that_reads_the_account(user, ask, message, engine, services):
    has_read, may_reply = Event(), Event()

    def reply_slowly(request, stop):
        has_read.set()
        may_reply.wait(20)
        return Message("assistant", "She says the gate code is quokka.")

    with services.workspace.reading() as ctx:
        name = store.get(ctx, 1).name
    user.visit("settings", "accounts")
    user.visit("assistant")
    engine.will_reply(reply_slowly)
    ask("any messages from Ines?", settle=False)
    user.wait(has_read.is_set)
    user.shell.go("settings", "accounts")
    user.wait(lambda: user.find_all(f"Remove {name}"))
    user.click(f"Remove {name}", settle=False)
    user.click("Remove", settle=False)
    user.wait(lambda: user.shell.jobs._running == 1)  # All but the turn has ended.
    may_reply.set()
    user.settle()
    assert len(saved(services)) == 1
    assert holding(services.paths.home, "quokka") == []


def test_history_cleared_by_another_process_does_not_come_back(services):
    conversation = Conversation(entries=[Asked("about the quokka")])
    services.conversations.save(conversation)
    services.conversations.clear()
    conversation.entries.append(Asked(TIMER))
    services.conversations.save(conversation)
    assert [one.requests() for one in saved(services)] == [[TIMER]]
    assert holding(services.paths.home, "quokka") == []
