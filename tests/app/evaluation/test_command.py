"""`deskhand eval` from its arguments to its report, with a scripted model."""

import json
from pathlib import Path

import pytest

from deskhand.cli.main import run
from deskhand_models.errors import ModelError
from deskhand_models.messages import Message

TIMER = ["--only", "alarms/timer-words"]


@pytest.fixture
def model(model, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return model


@pytest.fixture
def scored(capsys):
    def score(*arguments):
        assert run(["eval", "--json", *arguments]) == 0
        return json.loads(capsys.readouterr().out)["runs"]

    return score


def report():
    return Path("deskhand-eval.html").read_text(encoding="utf-8")


def test_models_are_compared_in_a_throwaway_home(model, scored, tmp_path):
    model.will_call("set_timer", length="an hour and a half").will_say("")
    model.will_call("create_event", title="<script>x</script>", when="in an hour")
    runs = scored(*TIMER, "--model", "botpsy-q8", "--model", "botpsy-q4", "--help-level", "none")
    scores = [(one["model"], one["passed"], one["wrong_changes"]) for one in runs]
    assert scores == [("botpsy-q8", 1, 0), ("botpsy-q4", 0, 1)]
    for part in (
        "<svg",
        "0.8B, help",
        "Compact",
        "count down",
        "create_event(",
        "10:50",
        "&lt;script",
    ):
        assert part in report()
    assert "<script" not in report()
    assert not (tmp_path / "home").exists()


def test_help_levels_are_compared(model, capsys):
    for _ in range(2):
        model.will_call("set_timer", length="5 minutes").will_say("")
    assert run(["eval", *TIMER, "--help-level", "none", "--help-level", "shared"]) == 0
    shown = capsys.readouterr()
    assert "help none: 0 of 1 (0%), wrong changes 1" in shown.out
    assert "help shared: 1 of 1 (100%), wrong changes 0" in shown.out
    assert "[1/1] WRONG alarms/timer-words" in shown.err


@pytest.mark.parametrize(
    ("reply", "limit", "problem"),
    [
        (RuntimeError("Boom"), "600", "It crashed: RuntimeError: Boom"),
        (ModelError("Out of memory."), "600", "It failed: Out of memory."),
        (lambda request, stop: stop.wait() and Message("assistant"), "0.01", "A turn took over"),
    ],
)
def test_a_broken_turn_fails_its_scenario_and_the_run_goes_on(model, scored, reply, limit, problem):
    model.will_reply(reply)
    (result,) = scored("--only", "declining/t", "--turn-limit", limit)
    first, second = result["scenarios"]
    assert first["problems"][0].startswith(problem)
    assert second["name"] == "declining/thanks"


def test_an_interrupted_run_reports_what_was_scored(model):
    def interrupt(request, stop):
        raise KeyboardInterrupt

    model.will_say("I can't do that.").will_reply(interrupt)
    assert run(["eval", "--only", "declining"]) == 130
    assert "1 of 1" in report()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--only", "gardening"], "The groups are alarms, answers"),
        (["absent.toml"], "absent.toml"),
        ([*TIMER, "--report", "no/such/folder.html"], "cannot be written"),
        ([*TIMER, "--model", "botpsy-q8", "--model", "nonesuch"], "nonesuch"),
    ],
)
def test_mistakes_are_reported_before_any_model_runs(model, capsys, arguments, message):
    assert run(["eval", *arguments]) == 1
    assert message in capsys.readouterr().err
    assert model.requests == []


def test_check_fails_when_the_ideal_calls_miss(model, capsys):
    assert run(["eval", "--check", *TIMER]) == 0
    Path("a.toml").write_text('[[scenario]]\nname = "b"\nsay = "c"\nexpect.shows = "moon"')
    assert run(["eval", "--check", "a.toml"]) == 1
    assert "a/b Not shown: moon" in capsys.readouterr().out
