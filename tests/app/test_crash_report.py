"""Real signals, raised while llama.cpp would be reading a prompt."""

import signal
import subprocess
import sys

import pytest

from deskhand import crash_report
from deskhand.paths import Paths
from tests.support.tiny_model import write_tiny_model

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="raises POSIX signals")

CRASHING = """if True:
    import ctypes, resource, sys
    from deskhand.cli.main import main
    from deskhand_models.local.backends import llama_cpp

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    number, decode = int(sys.argv.pop(1)), llama_cpp.llama_decode

    def dying(context, batch):
        if batch.n_tokens > 1:
            getattr(ctypes.CDLL(None), "raise")(number)
        return decode(context, batch)

    llama_cpp.llama_decode = dying
    main()
"""


@pytest.fixture
def crash(tmp_path):
    def crash(number, *arguments):
        model = write_tiny_model(tmp_path / "tiny.gguf")
        line = [sys.executable, "-c", CRASHING, str(number.value), f"--model={model}", *arguments]
        return subprocess.run(line, capture_output=True, text=True)

    return crash


@pytest.mark.parametrize(
    ("number", "cause", "advice"),
    [
        (signal.SIGILL, "Illegal instruction", "Install Deskhand again"),
        (signal.SIGSEGV, "Segmentation fault", "deskhand doctor"),
    ],
)
def test_the_command_and_the_next_window_tell_of_a_crash(crash, number, cause, advice):
    done = crash(number, "ask", "wake me for the secret meeting")
    assert done.returncode == -number
    assert cause in done.stderr
    assert advice in done.stderr

    record = Paths.from_environment().crash
    assert "secret" not in record.read_text()
    with crash_report.last_crash(record) as told:
        assert cause in told
        assert advice in told
    with crash_report.last_crash(record) as told:
        assert told == ""


def test_the_doctor_reads_enough_to_meet_such_a_crash(crash):
    assert crash(signal.SIGILL, "doctor", "--probe", "model").returncode == -signal.SIGILL
    assert not Paths.from_environment().crash.exists()
