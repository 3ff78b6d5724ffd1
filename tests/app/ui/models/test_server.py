"""A model server in the window."""

from deskhand.ui.models.welcome import WelcomeDialog
from deskhand_models.catalog import EMBEDDER
from tests.support.model_server import Answer, calls

REQUEST = "set a timer for 4 minutes"


def ask(user, text=REQUEST, settle=True):
    page = user.visit("assistant")
    page.chat.ask(text)
    if settle:
        user.settle()
    return page


def test_connecting_asking_and_disconnecting(user, server, services):
    server.key = "pear"
    user.visit("settings", "models")
    user.click("Connect a server…")
    user.fill("Address", "attic.local:8080")
    assert "go to attic.local:8080" in user.reads()
    assert "unencrypted" in user.reads()
    user.fill("Address", server.url)
    assert "unencrypted" not in user.reads()
    assert (user.unnamed(), server.seen) == ([], [])
    user.click("Connect")
    assert "needs a key" in user.reads()
    assert "DESKHAND" not in user.reads()
    user.fill("API key", "pear")
    user.click("Connect")
    assert user.dialog() is None
    assert user.window.status.model.text().strip() == f"{server.host} · house-model"

    user.visit("assistant")
    assert f"The model runs on {server.host}" in user.reads()
    server.will(calls(("set_timer", {"length": "4 minutes"}), reasoning="Steeping."))
    ask(user)
    assert user.find("Undo")
    assert user.find("Reasoning")

    user.visit("settings", "models")
    user.click("Disconnect")
    user.click("Disconnect")
    assert services.settings.load().server == ""
    assert user.window.status.model.accessibleName() == "Choose a model: No model"


def test_the_first_run_takes_a_server_for_a_model(user, shell, server, services):
    WelcomeDialog(user.window, shell).open()
    user.click("Use a server…")
    user.fill("Address", server.url)
    user.click("Connect")
    assert user.dialog() is None
    assert services.models.is_installed()
    assert services.models.library.installed() == []


def test_cancelling_hangs_up_and_keeps_nothing(user, server, services):
    server.will(Answer(ending="silent"))
    user.visit("settings", "models")
    user.click("Connect a server…")
    user.fill("Address", server.url)
    user.click("Connect", settle=False)
    user.wait(server.waiting.is_set)
    user.click("Cancel")
    user.wait(server.hung_up.is_set)
    assert services.settings.load().server == ""


def test_an_idle_window_sends_nothing_and_a_take_over_is_shown(user, shell, server, engine):
    shell.services.models.library.has = lambda model: model is not EMBEDDER
    shell.update_settings(server=server.url)
    shell.models.warm_up()
    shell.minute_passed.emit()
    user.visit("settings", "models")
    assert server.seen == []
    server.stop()
    engine.will_call("set_timer", length="4 minutes")
    ask(user)
    assert "on this computer takes over" in user.reads()
    assert user.find("Undo")
    assert user.window.status.model.text().strip() == f"{server.host} did not answer"


def test_stop_works_while_the_server_is_silent(user, shell, server):
    shell.update_settings(server=server.url)
    server.will(Answer(ending="silent"))
    ask(user, settle=False)
    user.wait(server.waiting.is_set)
    user.click("Stop")
    assert "Stopped" in user.reads()
