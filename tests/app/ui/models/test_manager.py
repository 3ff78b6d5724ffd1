"""The first run and the model manager, against a hub on loopback."""

import threading

import pytest

from deskhand.ui.models.welcome import WelcomeDialog
from deskhand_models.catalog import CATALOG, DEFAULT, EMBEDDER
from tests.support.hub import install, set_memory
from tests.support.tiny_model import write_tiny_model


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return write_tiny_model(tmp_path_factory.mktemp("model") / "tiny.gguf")


@pytest.fixture
def hub(hub, services, monkeypatch):
    set_memory(monkeypatch, 7.5)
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
    assert user.find(f"Choose a model: {CATALOG[DEFAULT].title}", user.window.status)


def test_a_refusal_offers_smollm_and_going_back_is_one_step(user, welcome, hub, tiny, services):
    hub.serve_smollm()
    user.click("Download")
    assert "a download of 2.0 GB, or 6.3 GB if" in user.reads()
    user.click("Use SmolLM3-3B")  # Which this hub refuses too.
    assert "a download of 3.6 GB" in user.reads()
    user.click("Use SmolLM2-1.7B")
    assert services.models.current().name == "smollm2-1.7b"

    hub.serve_botpsy(tiny.read_bytes())
    user.visit("settings", "models")
    user.click("Go back to BotPsy")
    assert services.models.current().name == DEFAULT

    user.click("Remove SmolLM2-1.7B")
    user.click("Remove")
    assert services.models.library.installed() == [CATALOG[DEFAULT]]


def test_a_small_computer_is_offered_a_small_model(user, welcome, monkeypatch):
    set_memory(monkeypatch, 3.9)
    user.click("Download")
    assert "SmolLM2-1.7B can stand in" in user.reads()


def test_a_better_model_is_offered_and_fetched_only_on_a_click(user, hub, services):
    hub.serve_smollm()
    hub.serve_smollm3()
    install(services.models.library, "smollm2-1.7b")
    hub.requests.clear()
    user.visit("settings", "models")
    assert "SmolLM3-3B gets more requests right" in user.reads()
    assert (hub.requests, user.unnamed()) == ([], [])
    user.click("Go back to BotPsy")
    assert "(HTTP 403). SmolLM3-3B gets more requests right" in user.reads()
    user.click("Use SmolLM3-3B")
    assert services.models.current().name == "smollm3-3b"
    assert "gets more requests right" not in user.reads()


def test_a_refused_embedder_brings_no_fallback_and_can_follow(user, welcome, hub, tiny, services):
    hub.serve_botpsy(tiny.read_bytes())
    user.click("Download")
    assert user.dialog() is None
    user.visit("settings", "models")
    assert "works without this helper model" in user.reads()
    user.click(f"Download {EMBEDDER.title}")
    assert "refused E5" in user.reads()
    assert "can stand in" not in user.reads()
    hub.serve_embedder()
    user.click(f"Download {EMBEDDER.title}")
    assert services.models.has_embedder()
    assert services.models.chosen() == DEFAULT
    assert EMBEDDER.title not in user.reads()


def test_a_file_of_one_s_own_is_checked(user, hub, tiny, tmp_path, services):
    (tmp_path / "notes.gguf").write_text("not a model")
    user.visit("settings", "models")
    user.click("Choose a file…")
    user.pick(tmp_path / "notes.gguf")
    assert "notes.gguf" in user.reads()
    assert services.settings.load().model == ""
    user.click("Choose a file…")
    user.pick(tiny)
    assert user.find("Choose a model: tiny.gguf", user.window.status)


def test_thinking_suits_the_model_until_changed(user, services):
    user.visit("settings", "models")
    assert services.models.thinks(CATALOG[DEFAULT])
    user.click("Quick")
    assert not services.models.thinks(CATALOG[DEFAULT])
