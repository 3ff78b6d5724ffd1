import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from deskhand_models.catalog import CATALOG
from deskhand_models.crashes import CrashGuard
from deskhand_models.errors import ModelError
from deskhand_models.local import backends, loading
from deskhand_models.local.engine import open_engine
from tests.models.samples import run
from tests.support.crashing import KILL, status_after

DYING_LOAD = """
import sys
from pathlib import Path
from deskhand_models.local import backends, loading
from tests.support.crashing import crash
path, folder, number, gpu = sys.argv[1:]
backends.gpus = lambda: ("A card",)
loading.guarded(lambda gpu: crash(int(number)), Path(path), Path(folder), bool(gpu))
"""


@pytest.fixture
def path(tiny_qwen, tmp_path):
    return tmp_path / shutil.copy(tiny_qwen, tmp_path)


@pytest.fixture
def die(path, tmp_path, pytestconfig):
    def die(number, gpu=""):
        command = [sys.executable, "-c", DYING_LOAD, path, tmp_path, str(int(number)), gpu]
        assert subprocess.run(command, cwd=pytestconfig.rootpath).returncode == status_after(number)

    return die


@pytest.fixture
def answers(path, tmp_path):
    def answers(gpu=False):
        with closing(open_engine(CATALOG["botpsy-q8"], path, tmp_path, 1, gpu)) as engine:
            return bool(run(engine, "hi")[-1].message.calls)

    return answers


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGABRT, signal.SIGILL])
def test_a_file_that_crashed_is_refused_until_it_gets_another_try(
    die, answers, path, tmp_path, number
):
    die(number)
    with pytest.raises(ModelError, match=r"crashed while loading tiny\.gguf"):
        answers()
    CrashGuard(tmp_path, path).forget()
    assert answers()


def test_a_replaced_file_has_a_clean_record(die, answers, path):
    die(signal.SIGSEGV)
    os.utime(path, (1, 1))
    assert answers()


def test_a_load_that_was_killed_counts_only_twice_in_a_row(die, answers):
    for _ in range(2):
        die(KILL)
        assert answers()
    die(KILL)
    die(KILL)
    with pytest.raises(ModelError, match="crashed"):
        answers()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal that asks to end")
def test_being_asked_to_end_is_no_crash(die, answers):
    for number in (signal.SIGTERM, signal.SIGHUP) * 2:
        die(number)
    assert answers()


def test_a_load_under_way_is_no_crash(answers, path, tmp_path):
    guard = CrashGuard(tmp_path, path)
    with guard.watching():
        (marker,) = tmp_path.glob("*.loading")
        marker.write_text("Windows fatal exception: one that was then handled")
        assert not guard.has_crashed()


def test_after_a_crash_on_the_gpu_the_cpu_is_used(die, path, tmp_path, monkeypatch):
    monkeypatch.setattr(backends, "gpus", lambda: ("A card",))
    assert loading.guarded(lambda gpu: gpu, path, tmp_path, True) is True
    assert loading.guarded(lambda gpu: gpu, path, tmp_path, False) is False
    die(signal.SIGSEGV, "gpu")
    assert loading.guarded(lambda gpu: gpu, path, tmp_path, True) is False


def test_a_gpu_that_refuses_the_model_falls_back_to_the_cpu(path, tmp_path, monkeypatch):
    def load(gpu):
        if gpu:
            raise ModelError("There is not enough memory.")
        return "on the CPU"

    monkeypatch.setattr(backends, "gpus", lambda: ("A card",))
    assert loading.guarded(load, path, tmp_path, True) == "on the CPU"


def test_the_settings_for_a_gpu_give_an_engine_that_works(answers, monkeypatch):
    monkeypatch.setattr(backends, "gpus", lambda: ("A card",))
    assert answers(gpu=True)
