"""The real engine on a tiny model, behind the quick box."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from deskhand.agent.conversation import Conversation
from deskhand.ui.quick_box import QuickBox
from deskhand_models.catalog import CATALOG, DEFAULT
from tests.support.tiny_model import write_tiny_model


@pytest.fixture
def models(services, monkeypatch):
    brief = replace(CATALOG[DEFAULT], context_size=32768, thinking_budget=2, answer_budget=4)
    monkeypatch.setitem(CATALOG, DEFAULT, brief)
    monkeypatch.setenv("DESKHAND_THREADS", "1")
    monkeypatch.setattr(services.toolbox, "offered", lambda: [services.toolbox.tool("set_timer")])
    path = services.models.library.path(brief)
    path.parent.mkdir(parents=True)
    write_tiny_model(path)
    return services.models


@pytest.fixture
def box(user, shell, models):
    shell.models.warm_up()
    user.settle()
    return QuickBox(shell)


def read_so_far(models):
    engine = models.loaded()
    return b"".join(map(engine.weights.piece, engine.context.tokens)).decode(errors="replace")


def test_whole_words_are_read_while_typing_and_the_turn_once_it_is_over(
    user, box, models, qtbot, services, monkeypatch
):
    monkeypatch.setattr(services.assistant, "think_ahead", lambda *_: None)
    box.present()
    qtbot.keyClicks(box.edit, "start a timer for the eg")
    user.settle()
    assert read_so_far(models).endswith("user\nstart a timer for the")
    qtbot.keyClick(box.edit, Qt.Key.Key_Return)
    user.settle()
    assert box.chat.conversation.requests() == ["start a timer for the eg"]
    assert "for the eg<|im_end|>" in read_so_far(models)
    assert read_so_far(models).rstrip().endswith("<|im_start|>user")


def test_the_reply_is_begun_in_a_pause_and_nothing_happens_until_enter(
    user, box, models, qtbot, services, monkeypatch
):
    engine, begun = models.loaded(), []
    start = engine._decoding
    monkeypatch.setattr(engine, "_decoding", lambda *it: begun.append(it[0]) or start(*it))
    box.present()
    qtbot.keyClicks(box.edit, "start a timer for the eggs")
    user.settle()
    assert begun[-1].messages[-1].text.startswith("start a timer for the eggs\n")
    assert box.chat.conversation == Conversation()
    assert not services.conversations.headings()
    early = list(begun)
    qtbot.keyClick(box.edit, Qt.Key.Key_Return)
    user.settle()
    assert box.chat.conversation.requests() == ["start a timer for the eggs"]
    assert early[-1] not in begun[len(early) :]


def test_an_idle_model_is_unloaded_and_comes_back_with_the_quick_box(user, shell, box, models):
    assert shell.readiness.idle.interval() == 15 * 60_000
    assert shell.readiness.idle.isActive()
    shell.readiness.idle.timeout.emit()
    user.settle()
    assert not models.is_loaded()
    box.present()
    user.settle()
    assert read_so_far(models).rstrip().endswith("<|im_start|>user")


def test_the_idle_time_is_a_setting(user, shell, box):
    user.visit("settings").open("models")
    user.settle()
    assert user.find("Free its memory").currentText() == "After 15 minutes"
    shell.update_settings(idle_minutes=0)
    user.settle()
    assert not shell.readiness.idle.isActive()
    shell.update_settings(idle_minutes=10**9)
    user.settle()
    assert shell.readiness.idle.isActive()


def test_nothing_is_read_ahead_while_a_server_is_set(user, shell, box, models, qtbot, monkeypatch):
    engine = models.loaded()
    before = list(engine.context.tokens)
    monkeypatch.setattr(models.remote, "is_set", lambda: True)
    qtbot.keyClicks(box.edit, "something private and unsent ")
    user.settle()
    assert engine.context.tokens == before
