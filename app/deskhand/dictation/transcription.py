"""From sound to the words in it: the steps that the window and the command line share."""

import re
from collections.abc import Callable

from deskhand.dictation import audio
from deskhand.dictation.recogniser import Recogniser
from deskhand.dictation.spelling import Spellings, with_names

# Whisper describes other sounds as subtitles do: [BLANK_AUDIO], (typing), *coughs*, ♪ la la ♪.
# The same signs are spoken in (555) 0100, in 6 * 7 and in a word that it has starred out.
_NOT_SPEECH = re.compile(r"\[[^\]]*\]?|\((?!\+?\d)[^)]*\)?|(?<!\S)\*[^\W\d][^*]*\*?|♪[^♪]*♪?|>>")
_LEAST_CONFIDENCE = -1.4  # A mean log probability. A request full of odd names has about -0.8.


def transcribe(
    samples: audio.Samples,
    recogniser: Recogniser,
    spellings: Spellings,
    on_progress: Callable[[int], object] = lambda _: None,
) -> str:
    """The words that were spoken, or "" for silence and noise. Progress is in samples."""
    texts, done = [], 0
    for piece in audio.pieces(samples):
        on_progress(done)
        done += len(piece)
        if speech := audio.find_speech(piece):
            texts.append(_hear(audio.prepared(piece[speech]), recogniser, spellings))
    return " ".join(filter(None, texts))


def _hear(samples: audio.Samples, recogniser: Recogniser, spellings: Spellings) -> str:
    """The first hearing has no hints, so that noise cannot come out as a name."""
    text, confidence = recogniser.transcribe(samples)
    words = _spoken(text) if confidence > _LEAST_CONFIDENCE else ""
    if hints := spellings.like(words):
        hinted, _ = recogniser.transcribe(samples, f" {', '.join(hints)}.")
        return with_names(words, _spoken(hinted), hints)
    return words


def _spoken(text: str) -> str:
    words = " ".join(_NOT_SPEECH.sub(" ", text).split()).removeprefix("- ")
    return words if any(map(str.isalnum, words)) else ""
