"""Speech to text on whisper.cpp. Load it only in a process that holds no llama.cpp.

Each has its own ggml, and this one ends the process on a processor that lacks AVX2.
"""

import math
import re
from pathlib import Path

# The package's own wrapper ignores failures, and downloads a model that it does not find.
import _pywhispercpp as native
import numpy as np
from numpy.typing import NDArray

from deskhand_models.errors import ModelError

_SAMPLES_PER_POSITION = 320
# The encoder reads 1,500 positions, or 30 s, unless told otherwise. Fitted to the sound it is
# several times quicker. The least is kept well above a short request, for accuracy.
_FEWEST_POSITIONS, _SPARE_POSITIONS, _MOST_POSITIONS = 384, 128, 1500
_TOKENS_PER_SECOND, _SPARE_TOKENS, _MOST_TOKENS = 8, 12, 210
_REPEAT = re.compile(r"(\w.{3,}[.?!]|.{15,}) ?\1")
_LOG_ERROR = 4


class Whisper:
    def __init__(self, path: Path, threads: int) -> None:
        settings = native.whisper_context_default_params()
        settings.use_gpu = False  # Starting one takes longer than a request does without.
        settings.flash_attn = False  # With a shortened encoder, it drops words.
        levels: list[int] = []  # The binding has no other sign of a failed load than the log.
        native.whisper_log_set(lambda level, _text: levels.append(int(level)))
        self._context = native.whisper_init_from_file_with_params(str(path), settings)
        native.whisper_log_set(None)
        if _LOG_ERROR in levels:
            raise ModelError(f"{path} is damaged. Delete it, and it is downloaded again.")
        self._threads = threads

    def transcribe(self, samples: NDArray[np.float32], prompt: str) -> tuple[str, float]:
        """The English in up to 30 s of sound at 16 kHz, and its tokens' mean log probability.

        Whisper takes `prompt` for what was said just before, and so follows its spelling.
        """
        positions = len(samples) // _SAMPLES_PER_POSITION + _SPARE_POSITIONS
        fitted = min(max(math.ceil(positions / 64) * 64, _FEWEST_POSITIONS), _MOST_POSITIONS)
        seconds = len(samples) / native.WHISPER_SAMPLE_RATE
        options = native.whisper_full_default_params(native.WHISPER_SAMPLING_GREEDY)
        options.n_threads, options.language = self._threads, "en"
        options.no_timestamps = options.single_segment = True
        options.print_progress = False
        options.max_tokens = min(int(seconds * _TOKENS_PER_SECOND) + _SPARE_TOKENS, _MOST_TOKENS)
        if prompt:
            options.initial_prompt = prompt
        options.audio_ctx, options.temperature_inc = fitted, 0  # Sampling makes words of noise.
        text, chances = self._run(options, samples)
        # A repeat, or more tokens than anyone says in that time, may be the decoder in a loop.
        if len(chances) >= options.max_tokens or _REPEAT.search(text):
            options.audio_ctx, options.temperature_inc = _MOST_POSITIONS, 0.4
            text, chances = self._run(options, samples)
        if not 0 < len(chances) < options.max_tokens:
            return "", 0
        return text, float(np.log(np.maximum(chances, 1e-9)).mean())

    def _run(self, options: object, samples: NDArray[np.float32]) -> tuple[str, list[float]]:
        """The text, and the probability of each of its tokens."""
        context = self._context
        if native.whisper_full(context, options, samples, len(samples)):
            raise ModelError("whisper.cpp could not read the sound.")
        segments = range(native.whisper_full_n_segments(context))
        text = b"".join(native.whisper_full_get_segment_text(context, it) for it in segments)
        chances = [
            native.whisper_full_get_token_p(context, segment, token)
            for segment in segments
            for token in range(native.whisper_full_n_tokens(context, segment))
        ]
        return text.decode(errors="replace").strip(), chances
