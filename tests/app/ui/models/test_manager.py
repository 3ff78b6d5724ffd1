"""The first run and the model manager, against a hub on loopback."""

import threading

import pytest

from deskhand.ui.models.welcome import WelcomeDialog
from deskhand_models.catalog import CATALOG, DEFAULT, FALLBACK, format_size
from tests.support.tiny_model import write_tiny_model


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return write_tiny_model(tmp_path_factory.mktemp("model") / "tiny.gguf")


@pytest.fixture
def hub(hub, services):
    services.assistant.warm_up = lambda stop: iter(())
    return hub


@pytest.fixture
def welcome(user, shell, hub):
    shell.models.refresh()
    WelcomeDialog(user.window, shell).open()
    user.settle()


def test_the_first_run_gives_the_notice_and_fetches_nothing_unasked(user, welcome, hub, shell):
    assert "research and education" in user.reads()
    assert user.unnamed() == []
    user.click("Go on without")
    assert shell.settings.welcomed
    assert hub.requests == []


def test_a_download_can_be_cancelled_and_resumed(user, welcome, hub, tiny, services):
    hub.serve_botpsy(tiny.read_bytes())
    hub.stall = threading.Event()
    user.click("Download", settle=False)
    user.wait(lambda: hub.starts and "Downloading" in user.reads())
    user.click("Cancel")
    assert not services.models.is_installed()
    hub.stall.set()
    user.click("Resume")
    assert services.models.is_installed()
    assert user.dialog() is None
    assert user.find(CATALOG[DEFAULT].title, user.window.status)


def test_a_refusal_offers_smollm_and_going_back_is_one_step(user, welcome, hub, tiny, services):
    hub.serve_smollm()
    user.click("Download")
    assert f"{format_size(CATALOG[FALLBACK].size)} download" in user.reads()
    user.click("Use SmolLM2-1.7B")
    assert services.models.current().name == FALLBACK

    hub.serve_botpsy(tiny.read_bytes())
    user.visit("settings", "models")
    user.click("Go back to BotPsy")
    assert services.models.current().name == DEFAULT

    user.click("Remove SmolLM2-1.7B")
    user.click("Remove")
    assert services.models.library.installed() == [CATALOG[DEFAULT]]


def test_a_file_of_one_s_own_is_checked(user, hub, tiny, tmp_path, services):
    (tmp_path / "notes.gguf").write_text("not a model")
    user.visit("settings", "models")
    user.click("Choose a file…")
    user.pick(tmp_path / "notes.gguf")
    assert "notes.gguf" in user.reads()
    assert services.settings.load().model == ""
    user.click("Choose a file…")
    user.pick(tiny)
    assert user.find("tiny.gguf", user.window.status)


def test_thinking_suits_the_model_until_changed(user, services):
    user.visit("settings", "models")
    assert services.models.thinks(CATALOG[DEFAULT])
    user.click("Quick")
    assert not services.models.thinks(CATALOG[DEFAULT])
