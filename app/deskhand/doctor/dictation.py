"""Whether dictation would work. The microphone is looked for, and never opened."""

import numpy as np

from deskhand.dictation import microphone
from deskhand.dictation.audio import RATE
from deskhand.dictation.recogniser import require_processor
from deskhand.doctor.finding import Finding, Installation, State
from deskhand_models.catalog import speech_model
from deskhand_models.errors import ModelError
from deskhand_models.library import Library


def check_dictation(installation: Installation) -> Finding:
    try:
        require_processor()
    except ModelError as error:
        return Finding(State.WARNING, str(error), "Type your requests. All else works.")
    from deskhand_models.whisper import Whisper

    model = speech_model(installation.settings().speech_model)
    library = Library(installation.paths.cache)
    detail = f"whisper.cpp runs, and {model.title} is fetched on first use."
    if library.has(model):
        try:
            Whisper(library.path(model), 1).transcribe(np.zeros(RATE, np.float32), "")
        except ModelError as error:
            return Finding(State.FAULT, str(error), f"Run 'deskhand model remove {model.name}'.")
        detail = f"whisper.cpp runs {model.title}."
    if not (found := microphone.names()):
        remedy = f"Connect one, and {microphone.ALLOW}."
        return Finding(State.WARNING, f"{detail} There is no microphone.", remedy)
    return Finding(State.OK, f"{detail} Inputs: {', '.join(found)}.")
