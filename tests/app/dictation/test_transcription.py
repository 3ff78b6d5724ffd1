import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from deskhand.cli.main import run
from deskhand.dictation import audio, recogniser, spelling
from deskhand.dictation.recogniser import Recogniser
from deskhand.dictation.spelling import Spellings, with_names
from deskhand.dictation.transcription import transcribe
from deskhand_models.catalog import EMBEDDER
from deskhand_models.errors import ModelError
from tests.support import speech

needs_voice = pytest.mark.skipif(not speech.HAS_VOICE, reason="needs espeak-ng")
BOOK = Spellings(["Kathryn Smyth", "Thaddeus Wojcik", "Myra Lund", "Dinner at Taberna Azul", "🎂"])


@pytest.mark.parametrize(
    ("heard", "hints"),
    [
        ("Call Catherine Smith at 9.", ["Kathryn Smyth"]),
        ("Write to Mira", ["Myra Lund"]),
        ("Any mail from Thaddeus Watch-Sick?", ["Thaddeus Wojcik"]),
        ("Start a timer for 12 minutes.", []),
        ("", []),
    ],
)
def test_only_what_sounds_alike_is_a_hint(heard, hints):
    assert BOOK.like(heard) == hints


@pytest.mark.parametrize(
    ("plain", "hinted", "result"),
    [
        ("Call Catherine Smith at 9.", "Call Kathryn, Smyth at five", "Call Kathryn Smyth at 9."),
        ("Write to Catherine.", "Right to Kathryn", "Write to Kathryn."),
        ("Is it Catherine's day?", "Is it Kathryn's day?", "Is it Kathryn's day?"),
        ("Wake me at 7.", "Wake me at 7. Kathryn Smyth.", "Wake me at 7."),
        ("Wake me at 7.", "Kathryn Smyth.", "Wake me at 7."),
        ("Wake me up.", "Kathryn Smyth.", "Wake me up."),
        ("Set a timer.", "Smyth timer.", "Set a timer."),
        ("Wake me up.", "", "Wake me up."),
    ],
)
def test_a_second_hearing_changes_names_alone(plain, hinted, result):
    assert with_names(plain, hinted, ["Kathryn Smyth"]) == result


@pytest.mark.parametrize(
    ("plain", "name"), [("Friday", "Freddy"), ("nine", "Nini"), ("noon", "Noone")]
)
def test_a_day_or_a_number_in_letters_never_becomes_a_name(plain, name):
    assert with_names(f"Move it to {plain}.", f"Move it to {name}.", [name]).endswith(f"{plain}.")


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("[BLANK_AUDIO]", ""),
        ("*coughs* Wake me (door closes) at 7. (typing", "Wake me at 7."),
        ("Her number is (555) 010-0199.", None),
        ("What is 6 * 7 or 6*8 today?", None),
        ("Cancel the f***ing alarm at 7.", None),
    ],
)
def test_only_descriptions_of_sounds_are_dropped(written, words):
    whisper = SimpleNamespace(transcribe=lambda samples: (written, 0))
    heard = transcribe(speech.noises()["beeps"], whisper, Spellings(()))
    assert heard == (written if words is None else words)


def test_it_starts_no_more_threads_than_it_may_use_cores(monkeypatch):
    monkeypatch.delenv("DESKHAND_THREADS", raising=False)
    monkeypatch.setattr(psutil, "cpu_count", lambda logical: 16)
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda _: [3], raising=False)
    assert recogniser._threads() == 1


def test_names_and_titles_come_from_the_users_data(services, call):
    call("add_contact", name="Kathryn Smyth", email="k@example.com")
    call("create_event", title="Zephyrus kickoff", when="friday 3pm")
    hints = spelling.of_user(services).like("Tell Catherine about Zeffirus")
    assert set(hints) == {"Kathryn Smyth", "Zephyrus kickoff"}


def test_a_long_recording_is_cut_in_its_pauses():
    sound = np.random.default_rng(0).normal(0, 0.1, 60 * audio.RATE).astype(np.float32)
    for second in (18, 40):
        sound[second * audio.RATE : (second + 1) * audio.RATE] = 0
    ends = np.cumsum([len(piece) for piece in audio.pieces(sound)]) // audio.RATE
    assert list(ends) == [18, 40, 60]


@pytest.mark.real_model
@needs_voice
def test_names_are_spelled_and_never_made_of_noise(services):
    said = speech.spoken("Send a message to Kathryn Smyth.")
    with closing(Recogniser(speech.install_tiny(services))) as child:
        assert "Kathryn" not in transcribe(said, child, Spellings(()))
        assert "Kathryn" in transcribe(said, child, BOOK)
        noises = {"none": np.zeros(0, np.float32), **speech.noises()}
        heard = {name: transcribe(noise, child, BOOK) for name, noise in noises.items()}
    assert heard == dict.fromkeys(noises, "")


def test_a_damaged_model_and_a_dead_child_are_explained(tmp_path):
    (model := tmp_path / "model.ggml").write_bytes(b"not a model")
    with closing(Recogniser(model)) as child, pytest.raises(ModelError, match="is damaged"):
        child.transcribe(speech.noises()["hum"])
    with closing(Recogniser(model)) as child:
        child.interrupt()
        with pytest.raises(ModelError, match="ended unexpectedly"):
            child.transcribe(speech.noises()["hum"])


@pytest.mark.real_model
@needs_voice
def test_the_command_prints_the_words(services, tmp_path, capsys):
    speech.install_tiny(services)
    said = speech.say("Set an alarm for six tomorrow morning.", tmp_path / "said.wav")
    assert run(["transcribe", str(said)]) == 0
    assert capsys.readouterr().out.count("tomorrow morning") == 1
    assert run(["transcribe", str(speech.write(said, np.zeros(audio.RATE)))]) == 0
    assert capsys.readouterr() == ("", "No speech was heard.\n")
    assert not services.paths.database.exists()


def test_the_command_fetches_nothing_for_a_bad_file_or_when_forbidden(tmp_path, capsys):
    (text := tmp_path / "notes.wav").write_text("Some notes, and no sound.")
    sound = speech.write(tmp_path / "hum.wav", speech.noises()["hum"])
    for arguments, cause in (
        ([text], "not a WAV file"),
        ([tmp_path / "gone.wav"], "No such file"),
        ([sound, "--no-download"], "deskhand model get whisper-base"),
    ):
        assert run(["transcribe", *map(str, arguments)]) == 1
        assert cause in capsys.readouterr().err
    assert not (tmp_path / "cache").exists()


def test_removing_a_speech_model_leaves_the_helper_model(services):
    files = [services.models.library.path(model) for model in (speech.TINY, EMBEDDER)]
    files[0].parent.mkdir(parents=True)
    for file in files:
        file.touch()
    assert run(["model", "remove", "whisper-tiny"]) == 0
    assert [file.exists() for file in files] == [False, True]


def test_the_window_loads_no_library_for_sound():
    code = "import sys, deskhand.ui.application; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "deskhand.ui.dictation.session" in loaded
    assert {"miniaudio", "_pywhispercpp", "deskhand.dictation.audio"}.isdisjoint(loaded)
