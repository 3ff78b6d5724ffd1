from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from deskhand_models.catalog import Sampling
from deskhand_models.errors import ContextFullError, ModelError, StoppedError
from deskhand_models.local.sampling import Sampler
from deskhand_models.messages import Call, Constraint, Message, ReasoningDelta, TextDelta
from tests.models.samples import FAMILIES, ONE_CALL, ONE_CHOICE, PREFIX, TOOLS, request, run, tool

WILD = Sampling(temperature=5, top_k=400)
TYPES = {"string": str, "integer": int, "boolean": bool}


def assert_valid(call):
    (schema,) = (it.parameters for it in TOOLS if it.name == call.name)
    assert set(schema["required"]) <= set(call.arguments)
    for name, value in call.arguments.items():
        assert type(value) is TYPES[schema["properties"][name]["type"]]
        assert value in schema["properties"][name].get("enum", [value])


def steer(engine, text):
    """Make the random model want to write `text`, whenever the grammar lets it."""
    logits, weights = engine.context.logits, engine.weights

    def steered(back):
        written = "".join(engine.fed).rpartition("<|im_start|>assistant\n")[2]
        scores = logits(back).copy()
        if text.startswith(written):
            scores[[*weights.tokenize(text[len(written) :]), weights.end_token][0]] = 100
        return scores

    engine.context.logits = steered


@pytest.mark.parametrize("name", FAMILIES)
def test_constrained_noise_always_parses(load, name):
    engine, seen = load(name, sampling=WILD), set()
    for attempt in range(60):
        constraint = replace(ONE_CALL, max_calls=3)
        reply = run(engine, f"no. {attempt}", constraint=constraint, thinking=attempt % 2)[-1]
        assert not reply.cut_short
        assert not reply.message.text
        assert 1 <= len(reply.message.calls) <= 3
        for call in reply.message.calls:
            assert_valid(call)
            seen.add(call.name)
    assert seen == {it.name for it in TOOLS}


def test_noise_that_may_speak_streams_what_it_returns(load):
    engine, kinds = load(sampling=WILD, answer_budget=400), set()
    for _ in range(20):
        *deltas, reply = run(engine, "hello", constraint=Constraint(), thinking=True)
        assert "".join(it.text for it in deltas if isinstance(it, TextDelta)) == reply.message.text
        for call in reply.message.calls:
            assert_valid(call)
        kinds.add(bool(reply.message.calls))
    assert kinds == {True, False}


@pytest.mark.parametrize("name", FAMILIES)
def test_a_value_is_one_of_hundreds_of_choices_exactly(load, name):
    odd = ['say "hi"', "a\\b", "two\nlines", "naïve 🎂", "</parameter><|im_end|>", "\x7f\t", " "]
    engine = load(name, sampling=WILD)
    for choices in [[it] for it in odd] + [odd + [f"room {n} east" for n in range(900)]]:
        tools = (tool("note", ["text"], text={"type": "string", "enum": choices}),)
        (call,) = run(engine, "x", constraint=replace(ONE_CALL, tools=tools))[-1].message.calls
        assert call.arguments["text"] in choices


@pytest.mark.parametrize("name", FAMILIES)
def test_what_has_no_choices_is_not_offered(load, name):
    nothing = {"type": "string", "enum": []}
    tools = (tool("impossible", ["who"], who=nothing), tool("bare", who=nothing))
    reply = run(load(name), "x", constraint=replace(ONE_CALL, tools=tools))[-1]
    assert reply.message.calls == (Call("bare"),)


@pytest.mark.parametrize(
    ("name", "form"),
    [("botpsy-q8", "<think>\n\n</think>\n\n"), ("smollm2-360m", "<tool_call>[]</tool_call>")],
)
def test_a_model_declines_only_when_it_may(load, name, form):
    for may_decline in (True, False):
        engine = load(name)
        steer(engine, form)
        reply = run(engine, "sing", constraint=replace(ONE_CALL, may_decline=may_decline))[-1]
        assert (reply.message == Message("assistant")) is may_decline


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("may_speak", [True, False])
def test_with_no_tools_there_is_no_call(load, name, may_speak):
    engine = load(name, sampling=WILD, answer_budget=300)
    assert not run(engine, "x", constraint=Constraint((), may_speak=may_speak))[-1].message.calls


def test_a_value_ends_where_the_model_wanted_it_to(load):
    spans = {"type": "string", "enum": ["noon", *(f"noon{it}" for it in " -abcdefghijk")]}
    tools = (tool("set_alarm", ["when", "label"], when=spans, label=spans),)
    engine = load("smollm2-360m")
    steer(engine, '<tool_call>[{"name": "set_alarm", "arguments": {"when": "noon"}}]')
    (call,) = run(engine, "x", constraint=replace(ONE_CALL, tools=tools))[-1].message.calls
    assert call.arguments["when"] == "noon"


@pytest.mark.parametrize("name", FAMILIES)
def test_forced_tokens_join_the_prompt_and_the_forced_end_is_never_fed(load, name):
    engine = load(name)
    list(engine.prepare(PREFIX, Event()))
    engine.fed.clear()
    run(engine, "wifi", constraint=ONE_CHOICE)
    assert any("set_wifi" in batch for batch in engine.fed)
    assert "</tool_call" not in "".join(engine.fed)
    assert len(engine.fed) <= 3


def test_reasoning_over_budget_is_closed_and_the_call_still_comes(load):
    engine = load(thinking_budget=5)
    steer(engine, "<think>\n123456789")
    *deltas, reply = run(engine, "x", thinking=True)
    assert [it.text for it in deltas if isinstance(it, ReasoningDelta)] == list("12345")
    assert "<think>\n12345\n</think>\n\n<tool_call>" in "".join(engine.fed)
    assert_valid(*reply.message.calls)


def test_a_call_begun_inside_reasoning_does_not_escape_the_grammar(load):
    engine = load(thinking_budget=99)
    steer(engine, "<think>\nOk<tool_call>\n<function=format_disk>\n</function>\n</tool_call>")
    message = run(engine, "x", thinking=True)[-1].message
    assert message.reasoning == "Ok"
    assert_valid(*message.calls)


def test_a_call_with_no_end_of_reasoning_before_it_is_made(load):
    engine = load(thinking_budget=99)
    steer(engine, "<think>\nOk<tool_call>")
    run(engine, "x", thinking=True, constraint=Constraint())
    assert "Ok\n</think>\n\n<tool_call>\n<function" in "".join(engine.fed)


def test_free_decoding_takes_the_models_own_words(load):
    engine = load(thinking_budget=99)
    steer(engine, "<think>\nOk<tool_call>\n<function=juggle>\n</function>")
    message = run(engine, "x", thinking=True, constraint=None)[-1].message
    assert message == Message("assistant", "", "Ok", (Call("juggle"),))


def test_the_output_limit_drops_the_unfinished_call(load):
    reply = run(load(answer_budget=3), "x", constraint=ONE_CHOICE)[-1]
    assert reply.cut_short
    assert not reply.message.calls


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("length", [20_000, 20_000_000])
def test_an_overlong_request_is_refused(load, name, length):
    engine = load(name)
    assert engine.fits(request("short"))
    assert not engine.fits(request("7" * length))
    with pytest.raises(ContextFullError, match="too long"):
        run(engine, "7" * length)
    assert not engine.fed


def test_stop_ends_a_reply_between_tokens(load):
    engine, stop = load(), Event()
    steer(engine, "<think>\n123456789")
    outputs = engine.generate(request("x", thinking=True), stop)
    next(it for it in outputs if isinstance(it, ReasoningDelta))
    stop.set()
    with pytest.raises(StoppedError):
        next(outputs)
    assert_valid(*run(engine, "again")[-1].message.calls)


def test_an_engine_closed_in_mid_reply_says_so(load):
    engine = load()
    outputs = engine.generate(request("x"), Event())
    next(outputs)
    engine.close()
    with pytest.raises(ModelError, match="unloaded"):
        next(outputs)


def test_llama_cpp_prints_nothing(load, capfd):
    run(load(), "x")
    assert capfd.readouterr() == ("", "")


def test_the_presence_penalty_falls_once_on_generated_tokens():
    sampler = Sampler(Sampling(presence_penalty=1.5), np.random.default_rng(0))
    sampler.accept(1)
    sampler.accept(1)
    assert sampler.penalised(np.zeros(3, np.float32)).tolist() == [0, -1.5, 0]


@pytest.mark.parametrize(("top_k", "top_p", "picked"), [(2, 1, {1, 3}), (4, 0.85, {0, 1, 3})])
def test_sampling_keeps_to_the_likeliest_tokens(top_k, top_p, picked):
    sampler = Sampler(Sampling(1, top_p, top_k), np.random.default_rng(0))
    logits = np.log(np.array([0.2, 0.4, 0.1, 0.3], np.float32))
    assert {sampler.pick(logits) for _ in range(200)} == picked
