"""Real crashes, while llama.cpp would be reading a prompt."""

import signal
import subprocess
import sys

import pytest

from deskhand import crash_report
from deskhand.paths import Paths
from tests.support.crashing import status_after
from tests.support.tiny_model import write_tiny_model

CRASHING = """if True:
    import sys
    from deskhand.cli.main import main
    from deskhand_models.local.backends import llama_cpp
    from tests.support.crashing import crash

    number, decode = int(sys.argv.pop(1)), llama_cpp.llama_decode

    def dying(context, batch):
        if batch.n_tokens > 1:
            crash(number)
        return decode(context, batch)

    llama_cpp.llama_decode = dying
    main()
"""


@pytest.fixture
def crash(tmp_path, pytestconfig):
    def crash(number, *arguments):
        model = write_tiny_model(tmp_path / "tiny.gguf")
        line = [sys.executable, "-c", CRASHING, str(number.value), f"--model={model}", *arguments]
        return subprocess.run(line, capture_output=True, text=True, cwd=pytestconfig.rootpath)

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
    assert done.returncode == status_after(number)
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
    status = crash(signal.SIGILL, "doctor", "--probe", "model").returncode
    assert crash_report.cause_of_exit(status) == "Illegal instruction"
    assert not Paths.from_environment().crash.exists()


@pytest.mark.parametrize(
    ("codes", "told"),
    [(["0x8001010d"], ""), (["0x8001010d", "0xc000001d"], "Illegal instruction")],
)
def test_an_exception_that_windows_handled_is_no_crash(tmp_path, codes, told):
    record = tmp_path / "crash.txt"
    trace = 'Windows fatal exception: code {}\n\nStack (most recent call first):\n  File "a.py"\n'
    record.write_text("".join(map(trace.format, codes)))
    with crash_report.last_crash(record) as crash:
        assert crash.partition(".")[0] == told
