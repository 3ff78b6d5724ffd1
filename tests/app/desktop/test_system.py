"""Start at login and sound."""

import plistlib
import sys
import wave
from contextlib import nullcontext
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from deskhand.desktop import launcher
from deskhand.desktop.autostart import APPROVED_KEY, RUN_KEY, autostart
from deskhand.desktop.sound import SOUNDS, Player, sound_file

PATIENCE_MS = 20_000


class Registry(dict):
    """Values by key and name."""

    HKEY_CURRENT_USER, REG_SZ, KEY_SET_VALUE = "HKCU", 1, 2

    def __getattr__(self, name):
        return {
            "OpenKey": lambda _root, key, *_: nullcontext(key),
            "CreateKey": lambda _root, key: nullcontext(key),
            "SetValueEx": lambda key, name, _, _kind, value: self.update({(key, name): value}),
            "QueryValueEx": lambda *place: (self[place], 1),
            "DeleteValue": lambda *place: (self[place], self.pop(place)),
        }.get(name)

    def __missing__(self, place):
        raise FileNotFoundError(place)


@pytest.fixture
def own_home(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_DATA_DIRS", str(tmp_path / "shared"))
    monkeypatch.setitem(sys.modules, "winreg", Registry())
    return tmp_path


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_start_at_login_goes_on_and_off(own_home, platform):
    states = [autostart(platform).is_on()]
    for on in (True, True, False, False):
        autostart(platform).switch(on)
        states.append(autostart(platform).is_on())
    assert states == [False, True, True, False, False]


@pytest.mark.parametrize(("first_byte", "on"), [(2, True), (3, False), (6, True), (7, False)])
def test_the_switch_in_task_manager_is_followed_and_can_be_reversed(own_home, first_byte, on):
    entry, registry = autostart("win32"), sys.modules["winreg"]
    entry.switch(True)
    registry[APPROVED_KEY, "Deskhand"] = bytes([first_byte]) + bytes(11)
    assert entry.is_on() == on
    entry.switch(True)
    assert entry.is_on()
    entry.switch(False)
    assert registry == {}


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows' registry")
def test_start_at_login_in_the_real_registry(monkeypatch):
    import winreg

    root, keys = winreg.HKEY_CURRENT_USER, {"RUN_KEY": "Run", "APPROVED_KEY": "Approved"}
    for name, key in keys.items():  # Not the keys that Windows reads.
        monkeypatch.setattr(f"deskhand.desktop.autostart.{name}", rf"Software\DeskhandTest{key}")
    entry = autostart()
    entry.switch(False)
    entry.switch(True)
    states = [entry.is_on()]
    with winreg.CreateKey(root, r"Software\DeskhandTestApproved") as key:
        winreg.SetValueEx(key, "Deskhand", 0, winreg.REG_BINARY, b"\3" + bytes(11))
    states.append(entry.is_on())
    for on in (True, False):
        entry.switch(on)
        states.append(entry.is_on())
    for key in keys.values():
        winreg.DeleteKey(root, rf"Software\DeskhandTest{key}")
    assert states == [True, False, True, False]


def test_each_entry_starts_hidden_and_quotes_its_path(own_home, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", "/my apps/100% $ok")
    monkeypatch.setenv("APPIMAGE", "/the terminal that started it")
    for platform in ("linux", "darwin", "win32"):
        autostart(platform).switch(True)
    entry = (own_home / ".config/autostart/deskhand.desktop").read_text()
    assert 'Exec="/my apps/100%% \\\\$ok" --hidden\n' in entry
    assert "TryExec=/my apps/100% $ok\n" in entry
    agent = plistlib.loads((own_home / "Library/LaunchAgents/deskhand.plist").read_bytes())
    assert agent["ProgramArguments"] == ["/my apps/100% $ok", "--hidden"]
    assert sys.modules["winreg"][RUN_KEY, "Deskhand"] == '"/my apps/100% $ok" --hidden'


def test_a_windows_bundle_starts_at_login_without_a_console(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "deskhand.exe"))
    (tmp_path / "deskhandw.exe").touch()
    assert launcher.command() == [str(tmp_path / "deskhandw.exe")]


def test_an_existing_desktop_entry_is_left_alone(own_home):
    entry = own_home / ".local/share/applications/app.deskhand.Deskhand.desktop"
    launcher.install_desktop_entry(Path("icon.svg"))
    assert "Icon=icon.svg" in entry.read_text()
    launcher.install_desktop_entry(Path("other.svg"))
    assert "Icon=icon.svg" in entry.read_text()


@pytest.mark.parametrize(("keys", "stays"), [("TryExec=python", False), ("Exec=my-script", True)])
def test_the_entry_added_under_the_programs_name_goes_but_the_users_stays(own_home, keys, stays):
    former = own_home / ".local/share/applications/deskhand.desktop"
    former.parent.mkdir(parents=True)
    former.write_bytes(f"[Desktop Entry]\nType=Application\nName=Deskhand\n{keys}\n".encode())
    launcher.install_desktop_entry(Path("icon.svg"))
    assert former.exists() == stays


@pytest.mark.parametrize("name", sorted({*SOUNDS, "../mistyped"} - {"none"}))
def test_every_sound_is_a_wav_that_is_not_silent(name):
    with wave.open(str(sound_file(name))) as file:
        assert any(file.readframes(4000))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows plays without a program")
def test_players_are_tried_in_turn_and_the_beep_is_last(tmp_path, monkeypatch, qtbot):
    played, beeps = tmp_path / "played", []
    for name, script in (("pw-play", "exit 1"), ("aplay", f'echo "$1" > "{played}"')):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(QApplication, "beep", lambda: beeps.append(1))
    player = Player()
    player.play("pulse")
    qtbot.waitUntil(lambda: played.exists() and "pulse" in played.read_text(), timeout=PATIENCE_MS)
    assert not beeps
    (tmp_path / "aplay").unlink()
    player.play("pulse")
    qtbot.waitUntil(lambda: beeps == [1], timeout=PATIENCE_MS)
