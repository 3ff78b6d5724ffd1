"""Dictation in the window, through a real sound server and the real Whisper tiny."""

import re
import threading

import psutil
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from deskhand.dictation import microphone as capture
from deskhand.dictation import recogniser
from deskhand.ui.dictation import voice_input
from deskhand.ui.quick_box import QuickBox
from deskhand_models.catalog import speech_model
from deskhand_tools.alarms import store
from tests.support import speech
from tests.support.hub import LoopbackHub

CTRL, D = Qt.KeyboardModifier.ControlModifier, Qt.Key.Key_D
REQUEST = "Set an alarm for six tomorrow morning."


@pytest.fixture(scope="module")
def server():
    if not (speech.HAS_PULSE and speech.HAS_VOICE):
        pytest.skip("needs PulseAudio and espeak-ng")
    with speech.virtual_microphone() as microphone:
        yield microphone


@pytest.fixture
def microphone(server, monkeypatch):
    monkeypatch.setenv("PULSE_SERVER", server.address)
    return server


@pytest.fixture
def box(user, shell, engine):
    box = QuickBox(shell)
    box.present()
    user.wait(box.isActiveWindow)
    return box


@pytest.fixture
def any_model(services):
    """A file that is no model, for tests that never get as far as words."""
    path = services.models.library.path(speech_model(""))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"not a model")


def recognisers():
    children = psutil.Process().children()
    return [it for it in children if it.status() != "zombie" and "--serve" in it.cmdline()]


def speak(user, microphone, path, within):
    user.wait(lambda: "Listening" in user.reads(within))
    with microphone.play(path) as player:
        user.wait(lambda: player.poll() is not None)


@pytest.mark.real_model
def test_speech_sets_an_alarm_once_enter_is_pressed(
    user, services, engine, microphone, qtbot, tmp_path, read
):
    speech.install_tiny(services)
    said = speech.say(REQUEST, tmp_path / "said.wav")
    edit = user.visit("assistant").composer.edit
    user.wait(user.window.isActiveWindow)
    engine.will_call("set_alarm", when="6 tomorrow morning")
    files = set(tmp_path.rglob("*"))
    assert not microphone.is_open()

    qtbot.keyPress(edit, D, CTRL)
    speak(user, microphone, said, user.window)
    assert microphone.is_open()
    assert user.find("Finish dictating")
    qtbot.keyRelease(edit, D, CTRL)
    user.wait(edit.toPlainText)

    assert edit.toPlainText().count("alarm") == 1
    assert (microphone.is_open(), recognisers(), read(store.list_all)) == (False, [], [])
    assert set(tmp_path.rglob("*")) == files
    qtbot.keyClick(edit, Qt.Key.Key_Return)
    user.settle()
    assert [f"{it.rings_at:%d %H:%M}" for it in read(store.list_all)] == ["20 06:00"]


@pytest.mark.real_model
def test_after_a_click_a_pause_ends_it_and_typed_words_stay(
    user, box, services, microphone, tmp_path
):
    speech.install_tiny(services)
    box.edit.set_text("Please")
    user.click("Dictate", box, settle=False)
    speak(user, microphone, speech.say(REQUEST, tmp_path / "said.wav"), box)
    user.wait(lambda: not box.voice.is_active)
    assert re.match(r"Please \w.* alarm ", box.edit.toPlainText())
    assert box.transcript.is_empty()


@pytest.mark.parametrize("way", ["escape", "hide", "leave", "enter", "limit", "quit"])
def test_the_microphone_closes(user, box, shell, microphone, any_model, qtbot, monkeypatch, way):
    monkeypatch.setattr(capture, "WAIT_SECONDS", 600)
    box.edit.set_text("typed")
    user.click("Dictate", box, settle=False)
    user.wait(microphone.is_open)
    assert user.unnamed(box) == []
    {
        "escape": lambda: qtbot.keyClick(box.edit, Qt.Key.Key_Escape),
        "hide": box.hide,
        "leave": user.window.activateWindow,
        "enter": lambda: qtbot.keyClick(box.edit, Qt.Key.Key_Return),
        "limit": lambda: monkeypatch.setattr(capture, "MOST_SECONDS", 0),
        "quit": shell.close,
    }[way]()
    user.wait(lambda: not (microphone.is_open() or box.voice.is_active or recognisers()))
    assert (box.edit.toPlainText(), box.transcript.is_empty()) == ("typed", True)
    assert box.isVisible() or way in ("hide", "leave")


def test_noise_writes_nothing(user, box, microphone, any_model, tmp_path):
    user.click("Dictate", box, settle=False)
    hiss = speech.write(tmp_path / "hiss.wav", speech.noises()["room"][:8000] / 10)
    speak(user, microphone, hiss, box)
    user.click("Finish dictating", box, settle=False)
    user.wait(lambda: "No speech was heard." in user.reads(box))
    assert box.edit.toPlainText() == ""


def test_a_muted_microphone_is_named_and_the_held_key_types_nothing(
    user, box, shell, microphone, any_model, qtbot, monkeypatch
):
    monkeypatch.setattr(voice_input, "HOLD_SECONDS", 0)
    qtbot.keyPress(box.edit, D, CTRL)
    user.wait(lambda: "Let go" in user.reads(box))
    # A repeat that Qt has not known for one.
    QApplication.sendEvent(box.edit, QKeyEvent(QEvent.Type.KeyRelease, D, CTRL))
    qtbot.keyPress(box.edit, D, CTRL)
    qtbot.wait(2 * voice_input.BOUNCE_MS)
    assert not shell.dictation.attempt.controls.finish.is_set()
    qtbot.keyRelease(box.edit, Qt.Key.Key_Control)
    repeat = QKeyEvent(QEvent.Type.KeyPress, D, Qt.KeyboardModifier.NoModifier, "d", True)
    QApplication.sendEvent(box.edit, repeat)
    qtbot.keyRelease(box.edit, D)
    qtbot.keyPress(box.edit, D)
    user.wait(lambda: "gave no sound at all" in user.reads(box))
    assert box.edit.toPlainText() == ""
    qtbot.keyClicks(box.edit, "d")
    assert (box.edit.toPlainText(), box.voice.isVisible()) == ("d", False)


def test_words_outlive_a_box_that_hides_because_it_was_left(
    user, box, microphone, any_model, monkeypatch
):
    monkeypatch.setattr("deskhand.dictation.transcription.transcribe", lambda *_: "Wake me.")
    monkeypatch.setattr(capture, "_joined", lambda _: speech.noises()["room"])
    user.click("Dictate", box, settle=False)
    user.wait(microphone.is_open)
    QApplication.sendEvent(box, QEvent(QEvent.Type.WindowDeactivate))
    box.hide()
    user.wait(lambda: not box.voice.is_active)
    assert (box.edit.toPlainText(), microphone.is_open()) == ("Wake me.", False)


@pytest.mark.parametrize("other", [Qt.Key.Key_Shift, Qt.Key.Key_X])
def test_letting_go_ends_it_after_another_key(
    user, box, microphone, any_model, qtbot, monkeypatch, other
):
    monkeypatch.setattr(voice_input, "HOLD_SECONDS", 0)
    qtbot.keyPress(box.edit, D, CTRL)
    user.wait(lambda: "Let go" in user.reads(box))
    qtbot.keyPress(box.edit, other)
    qtbot.keyRelease(box.edit, D, CTRL)
    user.wait(lambda: not (box.voice.is_active or microphone.is_open()))


def test_an_enter_that_is_still_down_runs_nothing(user, box, shell):
    shell.dictation.heard.emit(box.voice, "Delete my alarms.")
    plain = Qt.KeyboardModifier.NoModifier
    repeat = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Return, plain, "\r", True)
    QApplication.sendEvent(box.edit, repeat)
    user.settle()
    assert (box.edit.toPlainText(), box.transcript.is_empty()) == ("Delete my alarms.", True)


def test_with_no_microphone_it_says_so(user, box, any_model, monkeypatch, tmp_path, qtbot):
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path}/none")
    monkeypatch.setattr(capture, "_BACKENDS", [capture.miniaudio.Backend.PULSEAUDIO])
    qtbot.keyClick(box.edit, Qt.Key.Key_Tab)
    assert QApplication.focusWidget() is box.voice.button
    qtbot.keyClick(box.voice.button, Qt.Key.Key_Space)
    user.wait(lambda: "No microphone could be opened" in user.reads(box))


def test_an_old_processor_gets_a_message_and_no_download(user, box, monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    monkeypatch.setitem(recogniser.__cpu_features__, "AVX2", False)
    with LoopbackHub() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        user.click("Dictate", box, settle=False)
        user.wait(lambda: "Dictation is off" in user.reads(box))
    assert hub.requests == []


def test_first_use_fetches_the_model_and_leaves_the_microphone_closed(
    user, box, services, monkeypatch
):
    model = speech_model("")
    with LoopbackHub() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        user.click("Dictate", box, settle=False)
        user.wait(lambda: "refused Whisper base" in user.reads(box))
        hub.serve(model.repo, {model.file: bytes(3_000_000)})
        hub.stall = threading.Event()
        user.click("Dictate", box, settle=False)
        user.wait(lambda: "Downloading Whisper base" in user.reads(box))
        box.hide()
        hub.stall.set()
        user.wait(lambda: not box.voice.is_active)
    box.present()
    assert "Dictation is ready" in user.reads(box)
    assert services.models.library.has(model)

    box.hide()
    user.visit("settings", "models")
    user.click("Remove the speech model")
    assert not services.models.library.has(model)
    user.click("Small")
    assert services.settings.load().speech_model == "whisper-small"
