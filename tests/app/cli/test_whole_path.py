"""From an empty computer to a handled request, through real llama.cpp."""

import io
import json
from dataclasses import replace

import pytest

from deskhand.cli.main import run
from deskhand_models.catalog import CATALOG, DEFAULT, INTENDED_USE
from deskhand_models.local.weights import Weights
from tests.support.hub import real_model_cache, set_memory
from tests.support.tiny_model import write_tiny_model


@pytest.fixture
def botpsy(hub, tmp_path, monkeypatch):
    """Random weights never stop by themselves, so they get a short leash."""
    brief = replace(CATALOG[DEFAULT], context_size=32768, thinking_budget=8, answer_budget=24)
    monkeypatch.setitem(CATALOG, DEFAULT, brief)
    return write_tiny_model(tmp_path / "tiny.gguf").read_bytes()


def test_the_default_model_is_fetched_resumed_checked_and_run(hub, botpsy, capsys, monkeypatch):
    hub.serve_botpsy(botpsy)
    request = ["ask", "wake me at six", "--json"]
    hub.corrupt = True
    assert run(request) == 1
    assert "checksum" in capsys.readouterr().err

    hub.corrupt, hub.drop_halfway = False, True
    assert run(request) == 1
    assert INTENDED_USE in capsys.readouterr().err

    prompts, tokenize = [], Weights.tokenize

    def recording(self, text, *args, **kwargs):
        prompts.append(text)
        return tokenize(self, text, *args, **kwargs)

    monkeypatch.setattr(Weights, "tokenize", recording)
    hub.drop_halfway = False
    assert run(request) == 0
    assert hub.starts[-1] > 0
    assert json.loads(capsys.readouterr().out)["model"] == DEFAULT
    assert any("wake me at six" in text for text in prompts)
    assert any(text.endswith("assistant\n<think>\n") for text in prompts)

    hub.requests.clear()
    assert run(request) == 0
    assert hub.requests == []
    assert "Reading the tool list" not in capsys.readouterr().err


def test_a_refused_default_falls_back_once_and_comes_back_in_one_step(
    hub, botpsy, capsys, monkeypatch
):
    set_memory(monkeypatch, 3.9)
    hub.serve_smollm()
    assert run(["chat"]) == 0
    notices = capsys.readouterr().err
    assert "refused BotPsy" in notices
    assert "Downloading SmolLM2-1.7B (3.6 GB)" in notices

    hub.requests.clear()
    assert run(["chat"]) == 0
    assert (hub.requests, capsys.readouterr().err) == ([], "Model: SmolLM2-1.7B\n")

    hub.serve_botpsy(botpsy)
    assert run(["model", "use"]) == 0
    assert run(["chat"]) == 0
    assert "Model: BotPsy" in capsys.readouterr().err


def test_a_model_that_was_named_is_never_replaced(hub, capsys):
    hub.serve_smollm()
    assert run(["chat", "--model", "botpsy-q4"]) == 1
    assert "SmolLM" not in capsys.readouterr().err


@pytest.fixture(autouse=True)
def no_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())


@pytest.mark.real_model
def test_a_real_model_sets_a_real_alarm(capsys, monkeypatch):
    monkeypatch.setenv("DESKHAND_CACHE", str(real_model_cache()))
    monkeypatch.setenv("DESKHAND_NOW", "2026-10-19T09:00")
    request = "I need an alarm for the ferry at 6:40 tomorrow"
    assert run(["ask", "--model", "smollm2-360m", request]) == 0
    capsys.readouterr()
    run(["export", "--json", "--from", "2026-10-19", "--to", "2026-10-21"])
    (alarm,) = json.loads(capsys.readouterr().out)["alarms"]
    assert (alarm["kind"], alarm["next"][:16]) == ("alarm", "2026-10-20T06:40")
