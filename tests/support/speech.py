"""Synthetic speech and noise, and a virtual microphone on a PulseAudio server of its own."""

import shutil
import subprocess
import tempfile
import time
import wave
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from deskhand.dictation.audio import RATE
from deskhand.dictation.wav import read_wav
from deskhand_models.catalog import SPEECH
from deskhand_models.library import Library
from tests.support.hub import real_model_cache

HAS_VOICE = bool(shutil.which("espeak-ng"))
HAS_PULSE = all(map(shutil.which, ("pulseaudio", "pactl", "paplay")))
TINY = SPEECH["whisper-tiny"]


def say(text, path):
    """Write the text to a WAV file, as espeak-ng says it."""
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", path, text], check=True)
    return path


def spoken(text):
    with tempfile.TemporaryDirectory() as folder:
        return np.pad(read_wav(say(text, Path(folder, "said.wav"))), RATE // 2)


def write(path, samples):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
    return path


def noises():
    """Four seconds each of what a microphone hears when nobody speaks."""
    random, t = np.random.default_rng(1), np.arange(4 * RATE) / RATE

    def hiss(level):
        return random.normal(0, level, len(t))

    sounds = {
        "room": 0,
        "hiss": hiss(0.1),
        "rumble": np.cumsum(hiss(0.002)),
        "hum": 0.3 * np.sin(314 * t),
        "typing": hiss(0.3) * np.exp(-(t % 0.17) * 80),
        "rustle": hiss(0.2) * np.sin(6 * t).clip(0) ** 4,
        "breath": np.convolve(hiss(0.05), np.ones(8) / 4, "same") * np.exp(-(((t - 2) * 3) ** 2)),
        "knocks": 0.5 * np.sin(1500 * t) * np.exp(-(t % 0.9) * 14),
        "beeps": 0.3 * np.sin(2764 * t) * (t % 1 < 0.4),
        "buzz": 0.2 * (t * 120 % 1 - 0.5) * (abs(t - 1.3) < 0.3),
    }
    return {name: (sound + hiss(0.002)).astype(np.float32) for name, sound in sounds.items()}


def install_tiny(services):
    """Give these services the real Whisper tiny, and choose it."""
    target = services.models.library.path(TINY)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(Library(real_model_cache(TINY.name)).path(TINY), target)
    services.settings.update(speech_model=TINY.name)
    return target


class VirtualMicrophone:
    def __init__(self, address):
        self.address = address

    def play(self, path):
        """Start to speak into it. The caller waits for the process."""
        return subprocess.Popen(["paplay", "-s", self.address, "-d", "room", path])

    def is_open(self):
        return "Deskhand" in self.control("list", "source-outputs").stdout

    def control(self, *words):
        return subprocess.run(["pactl", "-s", self.address, *words], capture_output=True, text=True)


@contextmanager
def virtual_microphone():
    """Programs hear it once `PULSE_SERVER` is its `address`. It touches no real device."""
    with tempfile.TemporaryDirectory() as folder:
        modules = (
            f"module-native-protocol-unix auth-anonymous=1 socket={folder}/socket",
            "module-null-sink sink_name=room norewinds=1",
            "module-remap-source master=room.monitor source_name=microphone",
        )
        options = "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--log-target=file:/dev/null"
        line = [shutil.which("pulseaudio"), *options, *(f"--load={it}" for it in modules)]
        home = {"HOME": folder, "XDG_RUNTIME_DIR": folder}
        with subprocess.Popen(line, env=home, stderr=subprocess.DEVNULL) as server:
            try:
                microphone = VirtualMicrophone(f"unix:{folder}/socket")
                while microphone.control("set-default-source", "microphone").returncode:
                    assert server.poll() is None, "PulseAudio did not start"
                    time.sleep(0.05)
                yield microphone
            finally:
                server.terminate()
