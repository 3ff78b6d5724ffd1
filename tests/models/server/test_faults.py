"""Refusals, time-outs, dropped streams and Stop."""

from threading import Event, Thread

import pytest

from deskhand_models.errors import (
    ContextFullError,
    ServerError,
    ServerKeyError,
    ServerTimeoutError,
    ServerUnavailableError,
    StoppedError,
)
from deskhand_models.server import transport
from tests.support.model_server import (
    DONE,
    Answer,
    LoopbackServer,
    delta,
    event,
    fragment,
    refusal,
    says,
    stream,
)
from tests.support.tls import Authority

AWAY = ServerUnavailableError
CALL = fragment("set_timer", '{"length": "4 min"}', index=0)
FAULTS = {
    "401": (refusal(401, "pear"), ServerKeyError, "refused the key"),
    "403": (refusal(403), ServerKeyError, "refused the key"),
    "404": (refusal(404, "model 'x' not found"), ServerError, "'x' not found.*ends in /v1"),
    "400": (refusal(400, "No\ntools for pear\x1b"), ServerError, r"HTTP 400: No tools for …\)"),
    "429": (refusal(429), AWAY, "busy"),
    "503": (refusal(503, "Loading model"), AWAY, "not ready.*Loading model"),
    "502": (Answer([b"<html>Bad gateway</html>"], 502), AWAY, r"failed \(HTTP 502\)"),
    "error event": (stream(CALL, event({"error": {"message": "No memory"}})), AWAY, "No memory"),
    "named event": (stream(CALL, b'event: error\ndata: {"message": "Lost"}\n\n'), AWAY, "Lost"),
    "aborted": (stream(CALL, finish="abort"), AWAY, "broke off"),
    "dropped": (Answer([CALL], ending="dropped"), AWAY, "broke off"),
    "ended early": (Answer([CALL]), AWAY, "broke off"),
    "torn": (Answer([CALL, CALL[:30]]), AWAY, "broke off"),
    "more after the end": (Answer([delta("stop"), fragment("list_alarms")]), AWAY, "broke off"),
    "no answer": (Answer(ending="dropped"), AWAY, "cannot be reached"),
    "a web page": (Answer([b"<!doctype html>"]), AWAY, "other than"),
    "garbled": (stream(CALL, b"data: ?\n\n"), AWAY, "other than"),
    "deep": (stream(b"data: " + b"[" * 100_000 + b"\n\n"), AWAY, "other than"),
    "nothing": (Answer([DONE]), AWAY, "other than"),
    "endless": (says("a" * 200_001), ServerError, "too long"),
    "llama-server full": (
        refusal(400, "request (9000 tokens) exceeds the available context size (4096 tokens)"),
        ContextFullError,
        "4096 tokens.*larger context",
    ),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_is_one_line_with_the_host_and_without_the_key(reply, server, case):
    answer, kind, words = FAULTS[case]
    with pytest.raises(kind, match=words) as caught:
        reply(answer, key="pear")
    message = str(caught.value)
    assert type(caught.value) is kind
    assert server.host in message
    assert message.isprintable()
    assert "pear" not in message
    assert len(server.bodies) == 1


def test_vllm_is_asked_again_if_only_the_longest_reply_does_not_fit(reply, server):
    words = "'max_tokens' is too large: 3072. This model's maximum context length is 4096 tokens"
    assert reply(refusal(400, words), says("Hi")).text == "Hi"
    assert ["max_tokens" in body for body in server.bodies] == [True, False]


def test_an_answer_has_a_size_limit(reply, monkeypatch):
    monkeypatch.setattr(transport, "MAX_MEGABYTES", 1)
    with pytest.raises(ServerError, match="limit of 1 MB"):
        reply(Answer([b"data: " + b"a" * 1_000_000]))


def test_a_key_that_cannot_be_a_header_is_refused_unsent(reply, server):
    with pytest.raises(ServerError, match="key holds a character"):
        reply(key="pear\r\nHost: other")
    assert server.seen == []


def test_silence_times_out(reply):
    with pytest.raises(ServerTimeoutError):
        reply(Answer([CALL], ending="silent"), silence=0.3)


@pytest.mark.parametrize("pieces", [[], [CALL]])
def test_stop_ends_the_wait_and_hangs_up(reply, server, pieces):
    stop = Event()
    Thread(target=lambda: server.waiting.wait(30) and stop.set(), daemon=True).start()
    with pytest.raises(StoppedError):
        reply(Answer(pieces, ending="silent"), stop=stop)
    assert server.hung_up.wait(30)


def test_https_is_verified(reply, tmp_path, monkeypatch):
    authority = Authority(tmp_path)
    with LoopbackServer(tls=authority.certificate().context()) as secure:
        with pytest.raises(AWAY, match="certificate is not valid"):
            reply(url=secure.url, key="pear")
        assert secure.seen == []
        authority.trust(monkeypatch)
        secure.will(says("Private"))
        assert reply(url=secure.url).text == "Private"
