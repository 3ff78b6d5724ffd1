"""The real llama-server running SmolLM2-360M. `.ci/install-llama-server` installs it."""

import json
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import pytest

from deskhand.agent import events as e
from deskhand.agent import prompt
from deskhand.agent.checks import untrusted
from deskhand.agent.context.relations import Relation
from deskhand.agent.context.situation import Situation
from deskhand.agent.conversation import Conversation
from deskhand_models.catalog import CATALOG
from deskhand_models.errors import ContextFullError, ServerUnavailableError, StoppedError
from deskhand_models.library import Library
from deskhand_models.messages import Message, Prefix, ReasoningDelta, Request
from deskhand_models.server.address import Address
from deskhand_models.server.engine import ServerEngine
from tests.support.hub import real_model_cache
from tests.support.tiny_model import CONTROL, write_tiny_model

pytestmark = pytest.mark.servers

PROGRAM = Path(__file__).parents[3] / ".servers/llama/bin/llama-server"
TEMPLATE = Path(__file__).with_name("tool-template.jinja")
KEY = "pear-4711"
REQUEST = "set a timer for 4 minutes"


@contextmanager
def running(model, *options):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [PROGRAM, "--model", model, "--port", str(port), "--api-key", KEY, "--seed", "1"]
    command += ["--jinja", "--chat-template-file", TEMPLATE, "--no-webui", "--no-warmup"]
    command += ["--threads", "1", "--parallel", "1", "--ctx-size", "8192", "--log-verbosity", "3"]
    with subprocess.Popen(
        [*command, *options], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        try:
            assert any(b"server is listening" in line for line in process.stdout), (
                "It did not start"
            )
            yield SimpleNamespace(url=f"http://127.0.0.1:{port}/v1", process=process)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def gguf():
    return Library(real_model_cache()).path(CATALOG["smollm2-360m"])


@pytest.fixture(scope="module")
def llama(gguf):
    with running(gguf) as server:
        yield server


def opened(server):
    engine = ServerEngine(Address.parse(server.url), KEY)
    engine.look(Event())
    return engine


def test_the_key_and_a_whole_request(deskhand, llama, keys, services, timers):
    status, _, error = deskhand("server", "connect", llama.url, "--key-stdin", lines="plum")
    assert (status, "refused the key" in error) == (1, True)
    assert deskhand("server", "connect", llama.url, "--key-stdin", lines=KEY)[0] == 0
    services.settings.update(thinking="quick")  # SmolLM2 would never close its reasoning.
    status, out, error = deskhand("ask", REQUEST, "--json")
    assert status == 0, error
    reply = json.loads(out)
    assert reply["model"] == "smollm2-360m.gguf"
    # So weak a model may add calls of its own, such as a reminder. The timer must run once.
    made = [step["tool"] for step in reply["steps"] if step["ok"]]
    assert (made[0], made.count("set_timer")) == ("set_timer", 1)
    assert "09:04" in timers()


def test_the_guard_s_question_is_answered_with_calls(llama, toolbox):
    conversation = Conversation(entries=[e.Asked(REQUEST)])
    prefix = replace(prompt.prefix(toolbox.offered()), system="Use tools.")
    with toolbox.workspace.reading() as ctx:
        situation = Situation.of(ctx, conversation, Relation.NEW)
    assert "set_timer" in untrusted.ask_wanted(opened(llama), prefix, situation, Event())


def test_reasoning_streams_until_it_is_stopped(llama):
    stop = Event()
    outputs = opened(llama).generate(Request(Prefix("Think."), (Message("user", "Why?"),)), stop)
    assert [type(next(outputs)) for _ in range(3)] == [ReasoningDelta] * 3
    stop.set()
    with pytest.raises(StoppedError):
        list(outputs)


def test_a_model_shaped_like_botpsy_survives_being_checked_twice(deskhand, keys, tmp_path):
    silent = "--logit-bias", f"{CONTROL.index('<|im_end|>')}+100"  # Its noise is not even UTF-8.
    with running(write_tiny_model(tmp_path / "tiny.gguf"), *silent) as server:
        assert deskhand("server", "connect", server.url, "--key-stdin", lines=KEY)[0] == 0
        assert deskhand("server", "status")[0] == 0
        assert server.process.poll() is None


def test_too_long_a_prompt(llama):
    engine, request = opened(llama), Request(Prefix(""), (Message("user", "1 " * 9000),))
    assert engine.model.context_size == 8192
    with pytest.raises(ContextFullError, match="8192"):
        list(engine.generate(request, Event()))
    assert not engine.fits(request)


def test_the_local_model_takes_over_when_it_dies(gguf, local, deskhand, timers):
    with running(gguf) as server:
        request = Request(Prefix("Think."), (Message("user", "Why?"),))
        outputs = opened(server).generate(request, Event())
        next(outputs)
        server.process.kill()
        with pytest.raises(ServerUnavailableError, match="broke off"):
            list(outputs)
    local.will_call("set_timer", length="4 minutes")
    reply = json.loads(deskhand("ask", REQUEST, "--json", "--server", server.url)[1])
    assert (reply["model"], "takes over" in reply["shown"]) == ("botpsy-q8", True)
    assert timers() == ["09:04"]
