"""The shapes in which servers send reasoning, prose and calls."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand_models.dialects.json_calls import UNREADABLE
from deskhand_models.errors import ServerError
from deskhand_models.messages import Call, Message, ReasoningDelta, Reply, TextDelta
from deskhand_models.server import wire
from deskhand_models.server.parse_reply import Assembly
from tests.support.model_server import (
    DONE,
    Answer,
    calls,
    delta,
    event,
    fragment,
    says,
    stream,
    whole,
)

TEA, EGG = Call("set_timer", {"length": "4 min"}), Call("set_timer", {"length": "7 min"})
LIST = Call("list_alarms")
FOUR, SEVEN = '{"length": "4 min"}', '{"length": "7 min"}'
TAGGED = "<tool_call>\n<function=set_timer>\n<parameter=length>\n4 min\n</parameter>\n</function>\n"
TAGGED += "</tool_call>"
AS_JSON = f'{{"name": "set_timer", "arguments": {FOUR}}}'


def test_reasoning_and_prose_are_passed_on_as_they_come(outputs):
    pieces = delta(reasoning_content="Tea"), delta(reasoning_content=" time."), delta(content="Hi")
    assert outputs(stream(*pieces)) == [
        ReasoningDelta("Tea"),
        ReasoningDelta(" time."),
        TextDelta("Hi"),
        Reply(Message("assistant", "Hi", "Tea time.")),
    ]


def test_vllm_sends_the_name_and_then_the_arguments(reply):
    answer = stream(
        delta(role="assistant", content="", tool_calls=[]),
        delta(content=None, reasoning="Steep it."),
        fragment("set_timer", index=0, id="chatcmpl-tool-1f", type="function"),
        fragment(arguments=FOUR[:9], index=0, id=None),
        fragment(arguments=FOUR[9:], index=0, id=None),
        finish="tool_calls",
    )
    answer.pieces.insert(-1, event({"choices": [], "usage": {"total_tokens": 40}}))
    assert reply(answer) == Message("assistant", "", "Steep it.", (TEA,))


@pytest.mark.parametrize("numbers", [({}, {}), ({"index": 0},) * 2, ({"index": 0}, {"index": 1})])
def test_ollama_sends_each_call_whole(reply, numbers):
    answer = stream(
        delta(role="assistant", content="", reasoning="Two."),
        fragment("set_timer", FOUR, id="call_a", **numbers[0]),
        fragment("set_timer", SEVEN, id="call_b", **numbers[1]),
    )
    assert reply(answer) == Message("assistant", "", "Two.", (TEA, EGG))


FRAGMENTS = {
    "no index or id": (
        [
            fragment("set_timer"),
            fragment(arguments=FOUR),
            fragment("set_timer"),
            fragment(None, SEVEN),
        ],
        (TEA, EGG),
    ),
    "one index, no id": ([fragment("set_timer", it, index=0) for it in (FOUR, SEVEN)], (TEA, EGG)),
    "interleaved": (
        [
            fragment("set_timer", FOUR[:4], index=0),
            fragment("set_timer", SEVEN[:4], index=1),
            fragment(None, FOUR[4:], index=0),
            fragment(None, SEVEN[4:], index=1),
        ],
        (TEA, EGG),
    ),
    "by id": (
        [
            fragment("set_timer", id="a"),
            fragment("set_timer", id="b"),
            fragment(None, FOUR, id="a"),
            fragment(None, SEVEN, id="b"),
        ],
        (TEA, EGG),
    ),
    "name repeated": (
        [fragment("set_timer", it, index=0, id="a") for it in (FOUR[:4], FOUR[4:], "")],
        (TEA,),
    ),
    "name in pieces": ([fragment("set_", index=0), fragment("timer", FOUR, index=0)], (TEA,)),
    "an object": ([fragment("set_timer", {"length": "4 min"})], (TEA,)),
    "no arguments": ([fragment("list_alarms", ""), fragment("set_timer", FOUR)], (LIST, TEA)),
    "bad JSON": ([fragment("set_timer", '{"length": 4 min}')], (UNREADABLE,)),
    "a list": ([fragment("set_timer", "[4]")], (UNREADABLE,)),
    "no name": ([fragment(None, FOUR)], (UNREADABLE,)),
    "deep": ([fragment("set_timer", '{"length":' + "[" * 300 + "]" * 300 + "}")], (UNREADABLE,)),
    "also in the content": ([delta(content=TAGGED), fragment("set_timer", FOUR)], (TEA,)),
}


@pytest.mark.parametrize("case", FRAGMENTS)
def test_calls_are_put_together(reply, case):
    pieces, made = FRAGMENTS[case]
    assert reply(stream(*pieces)).calls == made


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"<think>\nHm.\n</think>\nSure.\n{TAGGED}", Message("assistant", "Sure.", "Hm.", (TEA,))),
        ("Hm.\n</think>\n\nWhich tea?", Message("assistant", "Which tea?", "Hm.")),
        (f"<tool_call>{AS_JSON}</tool_call>", Message("assistant", calls=(TEA,))),
        (AS_JSON, Message("assistant", calls=(TEA,))),
        ('{"name": "Ada"}', Message("assistant", '{"name": "Ada"}')),
        (f"Write {AS_JSON}", Message("assistant", f"Write {AS_JSON}")),
    ],
)
def test_what_a_server_left_in_the_content(reply, content, message):
    assert reply(stream(*(delta(content=letter) for letter in content))) == message


def test_a_call_left_in_the_reasoning_counts_only_if_it_ends_the_reply(reply):
    thought = delta(reasoning_content=f"Hm.\n{TAGGED}")
    assert reply(stream(thought)).calls == (TEA,)
    assert reply(stream(thought, delta(content="Which tea?"))).calls == ()


@pytest.mark.parametrize("kind", ["application/json", "text/event-stream"])
def test_an_answer_that_is_not_streamed(reply, kind):
    made = [{"id": "x", "function": {"name": "set_timer", "arguments": it}} for it in (FOUR, SEVEN)]
    message = {
        "content": [{"type": "text", "text": "Two."}],
        "reasoning": "Hm.",
        "tool_calls": made,
    }
    answer = whole({"choices": [{"message": message}]}, **{"Content-Type": kind})
    assert reply(answer) == Message("assistant", "Two.", "Hm.", (TEA, EGG))


@pytest.mark.parametrize("ending", ["whole", "dropped"])
def test_a_finished_reply_needs_no_done(reply, ending):
    assert reply(Answer([delta("stop", content="Hi")], ending=ending)).text == "Hi"


def test_the_output_limit_drops_the_last_call_even_if_it_was_closed(outputs):
    pieces = [
        fragment("set_timer", it, index=at) for at, it in enumerate((FOUR, '{"length": "7"}'))
    ]
    last = outputs(stream(*pieces, finish="length"))[-1]
    assert last == Reply(Message("assistant", calls=(TEA,)), cut_short=True)


def test_endless_reasoning_is_followed_by_a_try_without(reply, server):
    rambling = stream(delta(reasoning_content="Hm, hm"), finish="length")
    assert reply(rambling, calls(("set_timer", TEA.arguments))).calls == (TEA,)
    assert [it["chat_template_kwargs"]["enable_thinking"] for it in server.bodies] == [True, False]
    torn = stream(delta(content="Sure."), fragment("set_timer", FOUR[:9]), finish="length")
    with pytest.raises(ServerError, match="output limit"):
        reply(torn, torn)


def test_a_marker_that_the_model_copies_is_text_again(reply):
    copied = "<\N{WORD JOINER}tool_call>"
    assert reply(says(copied)) == Message("assistant", "<tool_call>")
    assert reply(calls(("set_timer", {"length": copied}))).calls[0].arguments == {
        "length": "<tool_call>"
    }


@given(
    st.lists(st.text().filter(lambda text: "<" not in text), min_size=1, max_size=3),
    st.sampled_from([b"\n", b"\r\n", b"\r"]),
    st.data(),
)
def test_calls_survive_any_line_ending_keep_alives_and_cuts(values, newline, data):
    made = [("set_timer", {"length": value}) for value in values]
    sent = b"\xef\xbb\xbf" + b": ping\n\nid: 7\n".join(calls(*made).pieces)
    sent = sent.replace(b"\n", newline)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(sent)), max_size=30)))
    assembly = Assembly(())
    *documents, last = wire.documents(sent[a:b] for a, b in pairwise([0, *cuts, len(sent)]))
    for document in documents:
        assembly.add(wire.Choice(**json.loads(document)["choices"][0]))
    assert last in DONE
    assert assembly.message().calls == tuple(Call(*call) for call in made)
