"""What the benchmark plays and reports. How long it takes is never asserted."""

import json
import sys
from contextlib import closing
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from deskhand.cli.main import run
from deskhand.evaluation.speed import report
from deskhand.evaluation.speed import run as speed_run
from deskhand.evaluation.speed.player import Player, Typing
from deskhand.evaluation.speed.transcripts import CASES, ONE_STEP, REASONING_TOKENS
from deskhand.paths import Paths
from deskhand_models.bench import peers
from deskhand_tools.core.toolbox import Toolbox
from tests.app.server.test_llama_server import PROGRAM
from tests.support.tiny_model import write_tiny_model

USED = {call.name for turns in CASES.values() for turn in turns for call in turn.calls}


@pytest.fixture
def model(tmp_path, monkeypatch):
    """Its tokens are single bytes, so the tool list is cut down to what the transcripts call."""
    offered = Toolbox.offered
    monkeypatch.setattr(Toolbox, "offered", lambda it: [x for x in offered(it) if x.name in USED])
    monkeypatch.setenv("DESKHAND_THREADS", "1")
    return str(write_tiny_model(tmp_path / "tiny.gguf"))


@pytest.fixture
def player(model):
    with closing(Player(Paths.from_environment(), model, gpu=False)) as player:
        yield player


def test_the_thinking_variable_does_not_change_what_is_timed(player, monkeypatch):
    monkeypatch.setenv("DESKHAND_THINKING", "careful")
    assert not any(step.request.thinking for step in player.play([ONE_STEP]).steps)


@pytest.mark.parametrize("case", CASES)
def test_random_weights_play_each_transcript_through_the_real_tools(player, case):
    turn, played = CASES[case][-1], player.play(CASES[case], thinking=True)
    messages = played.messages
    replies = [it for it in messages if it.calls][-len(turn.calls) :]
    assert tuple(call for reply in replies for call in reply.calls) == turn.calls
    assert sum(it.role == "user" for it in messages) == len(CASES[case])
    for reply, recorded, step in zip(replies, turn.reasoning(), played.steps, strict=False):
        assert reply.reasoning
        assert recorded.startswith(reply.reasoning)
        assert len(step.choices) >= REASONING_TOKENS - 1
    assert not any(it.text.startswith(("Error", "No events")) for it in messages)


def test_a_peer_is_given_the_closing_step_that_deskhand_does_without(player):
    call, closing = player.play([ONE_STEP], thinking=True).steps
    assert call.choices
    assert not closing.choices
    assert [it.role for it in closing.request.messages] == ["user", "assistant", "tool"]
    assert ONE_STEP.closing.encode() in b"".join(map(player.engine.weights.piece, closing.reply))


def test_nothing_is_drafted_from_an_earlier_run_of_the_timed_request(player):
    for _ in range(2):
        player.play([ONE_STEP], thinking=True)
    assert len(player.engine.drafters.replies) == 1


def test_a_reply_begun_in_the_pause_is_the_one_that_is_run(player):
    played = player.play([ONE_STEP], thinking=True, typing=Typing.PAUSED)
    assert [it.calls for it in played.messages if it.calls] == [ONE_STEP.calls]
    assert len(played.steps) == 2


def test_the_floor_counts_only_the_requests_own_tokens(player):
    step = player.play(CASES["fifth turn"]).steps[0]
    new = b"".join(map(player.engine.weights.piece, step.prompt[step.known :])).decode()
    assert new.lstrip().startswith(f"{ONE_STEP.request}\n\nNow: Tue 20 May 2031")
    assert new.endswith("<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n")


def test_the_command_times_every_case_beside_the_binding(model, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(speed_run, "CASES", {"one step": CASES["one step"]})
    chart = tmp_path / "chart.svg"
    options = ["--model", model, "--binding", "--no-reasoning", "--json", "--chart", str(chart)]
    assert run(["bench", *options]) == 0
    timings = json.loads(capsys.readouterr().out)["timings"]
    contenders = {it["contender"] for it in timings if it["measure"] == "first_token"}
    assert contenders == set(speed_run.CONTENDERS) - {speed_run.TUNED}
    assert contenders <= {node.text for node in ElementTree.parse(chart).iter()}
    assert not (tmp_path / "home" / "deskhand.db").exists()


def test_the_table_gives_medians_and_leaves_gaps_empty(player):
    results, entry = (
        speed_run.Results(),
        speed_run.Entry(speed_run.WHOLE, "one step", False, speed_run.OURS),
    )
    results.samples[entry] += [9.0, 1.0, 2.0]
    results.samples[replace(entry, reasoning=True, contender=speed_run.TUNED)].append(12.34)
    text = " ".join(report.as_text(player, results).split())
    assert "| One step | 2.00 | | | One step, reasoning | | 12.3 |" in text


def test_a_server_that_does_not_start_is_named(model, capsys):
    program = sys.executable  # It refuses llama-server's options, and ends.
    assert run(["bench", "--model", model, "--llama-server", program]) == 1
    assert "did not start" in capsys.readouterr().err


@pytest.mark.servers
def test_a_real_server_writes_as_many_tokens_as_the_transcript(player):
    steps = player.play(CASES["one step"], thinking=True).steps
    filler = player.engine.weights.tokenize(peers.FILLER)[0]
    path = player.models.library.path(player.model)
    command = [str(PROGRAM), *peers.tuned_options(PROGRAM)]
    assert "--parallel" in command
    with closing(peers.Server(player.model, filler, path, 1, command)) as server:
        first_token, whole = server.play(steps)  # It raises if a count is off.
    assert 0 < first_token < whole
