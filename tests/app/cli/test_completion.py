"""Completion in real shells, and the lazy table of commands behind it."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest

from deskhand.cli.main import COMMANDS, load, run
from deskhand_models.catalog import CATALOG


@pytest.fixture
def shell(tmp_path):
    program = tmp_path / "deskhand"
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m deskhand "$@"\n')
    program.chmod(0o755)
    environment = os.environ | {
        "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "LC_ALL": "C.UTF-8",
    }

    def in_shell(name, script):
        if sys.platform == "win32" or not shutil.which(name):
            pytest.skip(f"needs {name}")
        done = subprocess.run(
            [name, "-c", script], env=environment, cwd=tmp_path, capture_output=True, text=True
        )
        assert done.stderr == ""
        return done.stdout.splitlines()

    return in_shell


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("", list(COMMANDS)),
        ("--ver", ["--version"]),
        ("model re", ["remove"]),
        ("account add cal", ["caldav"]),
        ("export --f", ["--from"]),
        ("--model ", list(CATALOG)),
        ("--model botpsy-q4 ask --model smollm2-3", ["smollm2-360m"]),
        ("model get botpsy-b", ["botpsy-bf16"]),
        ("call set_t", ["set_timer"]),
        ("completion z", ["zsh"]),
        ("open ", []),  # Bash then offers files.
    ],
)
def test_bash_completes(shell, tmp_path, typed, offered):
    words = ["deskhand", *typed.split(" ")]
    script = f"""
        eval "$(deskhand completion bash)"
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        $(complete -p deskhand | sed 's/.*-F //')
        for word in "${{COMPREPLY[@]}}"; do echo "$word"; done
    """
    assert shell("bash", script) == offered
    assert not (tmp_path / "home").exists()


def test_fish_completes_with_descriptions(shell):
    script = "deskhand completion fish | source; complete -C 'deskhand --model smollm2-3'"
    assert shell("fish", script) == ["smollm2-360m\tSmolLM2-360M"]


@pytest.mark.parametrize("name", ["zsh", "powershell"])
def test_each_script_calls_back_for_its_own_shell(capsys, name):
    assert run(["completion", name]) == 0
    assert f"complete_{name}" in capsys.readouterr().out


def test_an_unknown_shell_gets_one_line_with_the_known_ones(capsys):
    assert run(["completion", "csh"]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert "powershell" in printed.err


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_loads(name):
    assert load(name).name == name


def test_help_lists_every_command_and_loads_no_other():
    code = (
        "import sys; from deskhand.cli.main import run; run(['--help']);"
        "print(sorted(name for name in sys.modules if name.startswith('deskhand.cli.')))"
    )
    lines = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert set(COMMANDS) <= {line.split()[0] for line in lines if line}
    assert lines[-1] == "['deskhand.cli.completion', 'deskhand.cli.main', 'deskhand.cli.output']"


def test_a_mistyped_command_gets_a_suggestion(capsys):
    assert run(["docter"]) == 2
    assert "'doctor'" in capsys.readouterr().err
