"""The command line with a model server."""

import json
import os
import subprocess
import sys

from tests.support.model_server import LoopbackServer, calls, refusal, says, whole

TIMER = calls(("set_timer", {"length": "4 minutes"}), reasoning="Steeping.")
ASK = "ask", "set a timer for 4 minutes"


def test_a_server_needs_no_model_here_and_no_llama_cpp(server, tmp_path):
    server.will(TIMER)
    script = "import sys; from deskhand.cli.main import run; status = run(sys.argv[1:]);"
    script += "sys.exit(status or len({'llama_cpp', 'huggingface_hub'} & set(sys.modules)))"
    done = subprocess.run(
        [sys.executable, "-c", script, *ASK, "--json"],
        env=os.environ | {"DESKHAND_SERVER": server.url},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    answer = json.loads(done.stdout)
    assert (answer["model"], answer["steps"][0]["ok"]) == ("house-model", True)
    assert "Steeping" not in answer["shown"]
    assert not (tmp_path / "cache").exists()


def test_connecting_discloses_and_keeps_the_key_in_the_keyring(deskhand, server, keys, tmp_path):
    server.key = "pear-4711"
    status, _, error = deskhand("server", "connect", server.url)
    assert (status, "needs a key" in error, "--key-stdin" in error) == (1, True, True)
    assert (
        "refused the key" in deskhand("server", "connect", server.url, "--key-stdin", lines="x")[2]
    )
    assert (keys, "No model server" in deskhand("server", "status")[1]) == ({}, True)

    status, out, _ = deskhand("server", "connect", server.host, "--key-stdin", lines="pear-4711\n")
    assert status == 0
    assert f"go to {server.host}" in out
    assert list(keys.values()) == ["pear-4711"]
    server.will(TIMER)
    status, out, error = deskhand(*ASK)
    assert (status, "Timer" in out, server.host in error) == (0, True, True)
    state = json.loads(deskhand("server", "status", "--json")[1])
    assert (state["server"], state["model"], state["ok"]) == (server.url, "house-model", True)
    assert not any(b"pear-4711" in it.read_bytes() for it in tmp_path.rglob("*") if it.is_file())

    deskhand("server", "disconnect")
    assert keys == {}
    assert json.loads(deskhand("server", "status", "--json")[1])["server"] is None


def test_a_stored_key_goes_only_to_its_own_host(deskhand, server, keys, monkeypatch):
    deskhand("server", "connect", server.url, "--key-stdin", lines="pear")
    with LoopbackServer() as other:
        deskhand("--server", other.url, *ASK)
        deskhand("server", "connect", other.url)
        assert {key for _, key in other.seen} == {None}
        assert keys == {}
        monkeypatch.setenv("DESKHAND_SERVER_KEY", "plum")
        deskhand(*ASK)
        assert other.seen[-1][1] == "Bearer plum"


def test_without_a_keyring_connecting_says_that_the_key_was_not_kept(deskhand, server):
    status, _, error = deskhand("server", "connect", server.url, "--key-stdin", lines="pear")
    assert (status, "DESKHAND_SERVER_KEY" in error) == (0, True)


def test_a_request_without_the_key_names_the_variable_for_it(deskhand, server):
    server.key = "pear-4711"
    status, _, error = deskhand(*ASK, "--server", server.url)
    assert (status, "needs a key" in error, "DESKHAND_SERVER_KEY" in error) == (1, True, True)


def test_one_of_several_models_stays_chosen(deskhand, server):
    server.listing = whole({"data": [{"id": "small"}, {"id": "large"}]})
    assert "also has large" in deskhand("server", "connect", server.url)[1]
    server.listing = whole({"data": [{"id": "large"}, {"id": "small"}]})
    assert json.loads(deskhand(*ASK, "--json")[1])["model"] == "small"
    named = deskhand(*ASK, "--json", "--server", server.url, "--model", "large")
    assert json.loads(named[1])["model"] == server.bodies[-1]["model"] == "large"


def test_naming_a_local_model_keeps_the_request_from_a_saved_server(deskhand, server, local):
    deskhand("server", "connect", server.url)
    server.seen.clear()
    assert json.loads(deskhand(*ASK, "--json", "--model", "botpsy-q8")[1])["model"] == "botpsy-q8"
    assert server.seen == []


def test_status_fails_while_the_server_is_away(deskhand, server):
    deskhand("server", "connect", server.url)
    server.stop()
    status, out, error = deskhand("server", "status")
    assert (status, server.url in out, "nothing answers" in error) == (1, True, True)


def test_a_faulty_address_in_the_settings_can_be_disconnected(deskhand, services):
    services.settings.update(server="ftp://attic", server_has_key=True)
    assert "not a model server's address" in deskhand(*ASK)[2]
    assert deskhand("server", "disconnect")[0] == 0
    assert services.settings.load().server == ""


def test_eval_scores_the_server_and_never_its_stand_in(deskhand, server, local, tmp_path):
    server.will(says("Hello"), *[refusal(500)] * 5)
    options = "--every", "1000", "--json", "--report", str(tmp_path / "report.html")
    (run,) = json.loads(deskhand("eval", "--server", server.url, *options)[1])["runs"]
    assert (run["model"], run["passed"]) == ("house-model", 0)
    assert local.requests == []
