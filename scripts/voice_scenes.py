"""Each state of dictation, for `screenshots`. The states are set, so no microphone is opened."""

from deskhand.dictation.recogniser import OLD_PROCESSOR
from deskhand.ui.dictation.session import Attempt, Step
from deskhand.ui.models.manager import Download
from deskhand.ui.quick_box import QuickBox
from deskhand_models.catalog import speech_model
from deskhand_models.progress import Progress


def play(studio):
    page = studio.visit("assistant")
    _states(studio, "assistant", page.composer.voice, None)
    page.composer.edit.clear()
    box = QuickBox(studio.shell)
    box.present()
    _states(studio, "quick", box.voice, box)
    box.hide()


def _states(studio, place, voice, widget):
    dictation, model = studio.shell.dictation, speech_model("")
    progress = Progress("downloading", 31_000_000, model.size, model.title)
    attempts = {
        "fetching": Attempt(voice, step=Step.FETCHING, download=Download(model, progress)),
        "opening": Attempt(voice),
        "listening": Attempt(voice, step=Step.LISTENING, level=0.6),
        "transcribing": Attempt(voice, step=Step.TRANSCRIBING),
    }
    for name, attempt in attempts.items():
        dictation.attempt = attempt
        dictation.changed.emit()
        studio.shoot(f"voice-{place}-{name}", widget)
    dictation.cancel()
    outcomes = {
        "ready": lambda: dictation.fetched.emit(voice),
        "silence": lambda: dictation.heard.emit(voice, ""),
        "off": lambda: dictation.failed.emit(voice, OLD_PROCESSOR),
        "heard": lambda: dictation.heard.emit(voice, "Set an alarm for 7.30 tomorrow morning."),
    }
    for name, happen in outcomes.items():
        happen()
        studio.shoot(f"voice-{place}-{name}", widget)
