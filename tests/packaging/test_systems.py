import os
import plistlib
import shutil
import subprocess
import sys

import pytest
import start
from bundling import icons, linux, macos
from bundling.workspace import ROOT
from PySide6.QtGui import QImageReader

from deskhand.desktop.launcher import APP_ID

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="about Linux's bundles")


@pytest.fixture(scope="module")
def drawn(tmp_path_factory, qapp):
    folder = tmp_path_factory.mktemp("icons")
    icons.write_all(ROOT / "resources/deskhand_resources/icons/deskhand.svg", folder)
    return folder


@pytest.mark.parametrize(("name", "largest"), [("deskhand.ico", 256), ("deskhand.icns", 1024)])
def test_an_icon_file_holds_several_sizes(drawn, name, largest):
    reader, widths = QImageReader(str(drawn / name)), set()
    for index in range(reader.imageCount()):
        reader.jumpToImage(index)
        widths.add(reader.read().width())
    assert {32, 128, largest} <= widths


@pytest.mark.parametrize("before", [None, "/opt/mine"])
def test_children_get_the_users_own_environment(before):
    own = {"HOME": "/home/a"} | ({"LD_LIBRARY_PATH": before} if before else {})
    environ = own | {"LD_LIBRARY_PATH": "/bundle/_internal", "_PYI_ARCHIVE_FILE": "/bundle/x"}
    environ |= {"LD_LIBRARY_PATH_ORIG": before} if before else {}
    start.restore_environment(environ, "linux")
    assert environ == own


def test_a_processor_that_runs_these_tests_is_enough():
    assert start.processor_is_enough()


def test_an_old_processor_gets_one_line(monkeypatch, capsys):
    monkeypatch.setattr(start, "processor_is_enough", lambda: False)
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(sys, "argv", ["deskhand", "ask", "hello"])
    with pytest.raises(SystemExit, match="1"):
        start.main()
    assert capsys.readouterr().err == f"deskhand: {start.OLD_PROCESSOR}\n"


def test_the_mac_app_explains_its_permissions_and_opens_both_kinds_of_file():
    info = plistlib.loads(plistlib.dumps(macos.info("1.2.3")))
    assert "Wi-Fi" in info["NSLocationWhenInUseUsageDescription"]
    assert "dictate" in info["NSMicrophoneUsageDescription"]
    kinds = [kind for it in info["CFBundleDocumentTypes"] for kind in it["LSItemContentTypes"]]
    assert kinds == ["com.apple.ical.ics", "public.vcard"]


@on_linux
@pytest.mark.parametrize(
    ("validator", "pattern"),
    [(["desktop-file-validate"], "*.desktop"), (["appstreamcli", "validate", "--no-net"], "*.xml")],
)
def test_the_desktop_files_are_valid(validator, pattern):
    if not shutil.which(validator[0]):
        pytest.skip(f"needs {validator[0]}")
    (file,) = linux.FILES.glob(pattern)
    done = subprocess.run([*validator, file], capture_output=True, text=True)
    # Later versions ask for a homepage, and the project has none.
    faults = [it for it in done.stdout.splitlines() if "E: " in it or "error" in it or "W: " in it]
    assert [fault for fault in faults if "url-homepage-missing" not in fault] == []
    assert done.returncode == 0 or faults


@on_linux
def test_the_portable_copy_enters_the_menu_and_leaves_it(tmp_path, drawn):
    root, home = tmp_path / "my $apps 100%", tmp_path / "user"
    linux.write_desktop_files(root / "share", drawn)
    script = shutil.copy(linux.FILES / "add-to-menu", root)
    (root / "deskhand").write_text('#!/bin/sh\necho "$@" >"$HOME/ran"\n')
    (root / "deskhand").chmod(0o755)
    env = {"HOME": str(home), "PATH": os.defpath}

    subprocess.run([script], env=env, check=True)
    entry = (home / f".local/share/applications/{APP_ID}.desktop").read_text()
    (icon,) = home.rglob("*.svg")
    assert f"Icon={icon.stem}\n" in entry
    assert f'Exec="{tmp_path}/my \\\\$apps 100%%/deskhand" open %F\n' in entry
    assert (home / ".local/bin/deskhand").samefile(root / "deskhand")

    subprocess.run([script, "--remove"], env=env, check=True)
    assert (home / "ran").read_text() == "system-timer remove\n"
    assert list(home.rglob("*deskhand*")) == []


@on_linux
def test_only_programs_are_executable_and_nothing_is_writable_by_others(tmp_path):
    modes = {"lib/deskhand": 0o755, "lib/a.so": 0o644, "completions/deskhand": 0o644}
    for name in modes:
        (tmp_path / name).parent.mkdir(exist_ok=True, mode=0o700)
        (tmp_path / name).touch(0o700)
    linux.set_modes(tmp_path)
    assert {name: (tmp_path / name).stat().st_mode & 0o777 for name in modes} == modes
    assert (tmp_path / "lib").stat().st_mode & 0o777 == 0o755
