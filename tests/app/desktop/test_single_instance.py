"""A second launch, as a process of its own, and the app that is running."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest
from PySide6.QtCore import QProcessEnvironment

from deskhand.desktop import single_instance
from deskhand.desktop.single_instance import Instance, tell
from deskhand.paths import Paths
from deskhand_tools.errors import ToolError
from tests.support.xserver import running

PATIENCE_MS = 60_000
SECOND = """if True:
    import sys
    from pathlib import Path
    from deskhand.desktop import single_instance as module

    write = module._write_line
    module._write_line = lambda *given: (write(*given), print("written", flush=True))
    second = module.Instance(Path(sys.argv[1]))
    print("became the app" if second.claim_or_tell("quick") else "told the app")
"""


@pytest.fixture
def home():
    return Paths.from_environment().home


@pytest.fixture
def first(home, qapp):
    instance = Instance(home)
    assert instance.claim_or_tell("open")
    yield instance
    instance.release()


@contextmanager
def second_launch(home):
    """A launch that has sent its word. No events are handled meanwhile, as in a busy app."""
    with running([sys.executable, "-c", SECOND, home], stdout=subprocess.PIPE, text=True) as second:
        assert second.stdout.readline() == "written\n"
        yield second


@pytest.mark.parametrize("folder", ["a", "long" * 25])
def test_a_second_launch_waits_for_the_busy_app_of_its_folder(tmp_path_factory, qtbot, folder):
    home = tmp_path_factory.mktemp("i") / folder
    first, other, words = Instance(home), Instance(home / "other"), []
    first.told.connect(words.append)
    assert first.claim_or_tell("open")
    assert other.claim_or_tell("open")
    with second_launch(home) as second:
        with suppress(subprocess.TimeoutExpired):
            second.wait(1.5)
        assert second.poll() is None
        qtbot.waitUntil(lambda: second.poll() is not None, timeout=PATIENCE_MS)
        assert (words, second.stdout.read()) == (["quick"], "told the app\n")
    first.release()
    other.release()
    assert not tell(home, "open")


def test_a_launch_takes_over_from_an_app_that_quits_without_answering(first, home):
    with second_launch(home) as second:
        first.release()
        assert second.stdout.read().endswith("became the app\n")


@pytest.mark.parametrize(
    ("files", "said"), [([], "does not answer"), (["club.ics"], "did not take the files")]
)
def test_the_user_is_told_if_the_app_stays_busy(first, home, monkeypatch, files, said):
    monkeypatch.setattr(single_instance, "ANSWER_MS", 50)
    with pytest.raises(ToolError, match=said):
        tell(home, "open", [home / name for name in files])


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        (["quick"], "quick"),
        (["quit"], "quit"),
        (["open", "token=a.ics"], "open"),
        (["--hidden"], "hidden"),
    ],
)
def test_qt_finds_the_launchs_activation_token_only_while_its_word_is_handled(
    first, qtbot, tmp_path, arguments, word
):
    def token():
        return QProcessEnvironment.systemEnvironment().value("XDG_ACTIVATION_TOKEN")

    heard, files = [], []
    first.told.connect(lambda word: heard.append((word, token())))
    first.handed.connect(files.extend)
    environment = os.environ | {"XDG_ACTIVATION_TOKEN": "shell/Files 2=%41_TIME7"}
    command = [sys.executable, "-m", "deskhand", *arguments]
    with running(command, env=environment, cwd=tmp_path) as second:
        qtbot.waitUntil(lambda: second.poll() is not None, timeout=PATIENCE_MS)
    assert (second.returncode, heard, token()) == (0, [(word, "shell/Files 2=%41_TIME7")], "")
    assert files == [tmp_path / name for name in arguments[1:]]
