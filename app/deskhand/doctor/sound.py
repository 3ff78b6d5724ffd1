"""Whether an alarm would be heard. The players are tried on a moment of silence."""

import subprocess
import sys
import tempfile
import wave
from pathlib import Path

from deskhand.desktop.sound import installed_players, sound_file
from deskhand.doctor.finding import REINSTALL, Finding, Installation, State

WAIT_SECONDS = 5
ONLY_A_BEEP = "so alarms show their window with at most a beep."
CONNECT = "Connect speakers or headphones, and check the system's sound settings."


def check_sound(installation: Installation) -> Finding:
    name = installation.settings().alarm_sound
    if name == "none":
        return Finding(State.OK, "Alarms are set to Silent in Settings.")
    if not sound_file(name).is_file():
        return Finding(State.FAULT, f"The alarm sound {sound_file(name)} is missing.", REINSTALL)
    return _on_windows() if sys.platform == "win32" else _through_players()


def _through_players() -> Finding:
    players = [Path(player) for player in installed_players()]
    if not players:
        remedy = "Install pw-play, paplay or aplay (pipewire-bin, pulseaudio-utils or alsa-utils)."
        return Finding(State.WARNING, f"No sound player is installed, {ONLY_A_BEEP}", remedy)
    with tempfile.TemporaryDirectory() as folder:
        silence = _write_silence(Path(folder, "silence.wav"))
        for player in players:
            if _plays(player, silence):
                return Finding(State.OK, f"Alarms play through {player.name}.")
    tried = ", ".join(player.name for player in players)
    return Finding(State.WARNING, f"No output was reached by {tried}, {ONLY_A_BEEP}", CONNECT)


def _write_silence(path: Path) -> Path:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 44_100, 0, "NONE", ""))
        file.writeframes(bytes(4410))
    return path


def _plays(player: Path, file: Path) -> bool:
    nowhere = subprocess.DEVNULL
    try:
        done = subprocess.run([player, file], stdout=nowhere, stderr=nowhere, timeout=WAIT_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0


def _on_windows() -> Finding:
    import ctypes

    if vars(ctypes)["windll"].winmm.waveOutGetNumDevs():
        return Finding(State.OK, "Alarms play through Windows.")
    return Finding(State.WARNING, f"There is no sound device, {ONLY_A_BEEP}", CONNECT)
