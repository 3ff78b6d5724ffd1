"""Each grammar admits what its family writes, and the parser reads the same from it."""

from itertools import permutations
from threading import Event

import pytest

from deskhand_models.dialects.registry import DIALECTS
from deskhand_models.dialects.stream import ReplyParser
from deskhand_models.errors import ModelError
from deskhand_models.library import Library
from deskhand_models.local.engine import LocalEngine
from deskhand_models.messages import Call, Constraint, Message, Prefix, Preparing
from tests.models.samples import PREFIX, TOOLS, run, tool
from tests.support.tiny_model import HERMES_TEMPLATE, LLAMA3_TEMPLATE, write_tiny_model

VALUES = {"when": "noon", "label": "nap", "snoozes": 2}
NOON = Call("set_alarm", {"when": "noon"})
TAGGED = ["qwen3.5", "smollm3"]


def written(dialect, name, *pairs):
    if dialect == "qwen3.5":
        body = "".join(f"<parameter={key}>\n{value}\n</parameter>\n" for key, value in pairs)
        return f"<tool_call>\n<function={name}>\n{body}</function>\n</tool_call>"
    body = ", ".join(f'"{key}": {value!r}' for key, value in pairs).replace("'", '"')
    if dialect == "llama3":
        return f'{{"name": "{name}", "parameters": {{{body}}}}}'
    return f'<tool_call>\n{{"name": "{name}", "arguments": {{{body}}}}}\n</tool_call>'


@pytest.fixture
def read(load):
    """The message in a reply, or None if the grammar does not admit that reply."""
    engine = load()

    def read(name, text, tools=TOOLS):
        guide = engine._grammars.start(DIALECTS[name].grammar(tools, Constraint()))
        tokens = engine.weights.tokenize(text)
        if not (guide.take(tokens) and guide.allows(engine.weights.end_token)):
            return None
        parser = ReplyParser(DIALECTS[name], tools, thinking=False)
        for character in text:
            parser.feed(character)
        parser.flush()
        return parser.message()

    return read


@pytest.mark.parametrize("dialect", [*TAGGED, "llama3"])
def test_parameters_come_in_any_order(read, dialect):
    for count in range(4):
        for pairs in permutations(VALUES.items(), count):
            message = read(dialect, written(dialect, "set_alarm", *pairs))
            wanted = Message("assistant", calls=(Call("set_alarm", dict(pairs)),))
            assert message == (wanted if "when" in dict(pairs) else None)


@pytest.mark.parametrize("dialect", TAGGED)
def test_a_call_cannot_lose_its_tag_and_pass_for_prose(read, dialect):
    assert read(dialect, '\n{"name": "set_alarm", "arguments": {"when": "noon"}}') is None
    assert read(dialect, "Sets are written {so}.").text == "Sets are written {so}."


@pytest.mark.parametrize("dialect", TAGGED)
def test_a_value_is_words_or_an_id_that_was_shown(read, dialect):
    tools = (tool("drop", ["what"], what={"type": "string", "ids": ["e7"]}),)
    values = ("e7", "the 3pm one", "e8", "e77")
    admitted = [it for it in values if read(dialect, written(dialect, "drop", ("what", it)), tools)]
    assert admitted == ["e7", "the 3pm one"]
    fixed = (tool("drop", ["what"], what={"type": "string", "ids": [], "enum": ["e8"]}),)
    assert read(dialect, written(dialect, "drop", ("what", "e8")), fixed)


@pytest.mark.parametrize("dialect", [*TAGGED, "llama3"])
def test_a_parameter_comes_once_and_a_tool_may_need_none(read, dialect):
    assert read(dialect, written(dialect, "set_alarm", ("when", "1"), ("when", "2"))) is None
    for name in ("list_alarms", "network_status"):
        assert read(dialect, written(dialect, name)).calls == (Call(name),)


@pytest.mark.parametrize("dialect", TAGGED)
@pytest.mark.parametrize("space", ["", "\n", "\n\n", " \n"])
def test_white_space_may_part_calls_and_follow_the_last(read, dialect, space):
    call = written(dialect, "set_alarm", ("when", "noon")) + space
    assert read(dialect, call).calls == (NOON,)
    assert read(dialect, call * 3).calls == (NOON,) * 3


@pytest.mark.parametrize("dialect", [*TAGGED, "llama3"])
def test_prose_stands_alone_or_before_a_call(read, dialect):
    call = written(dialect, "set_alarm", ("when", "noon"))
    assert read(dialect, f"Will do.\n\n{call}") == Message("assistant", "Will do.", calls=(NOON,))
    assert read(dialect, "Use {braces} <here>.") == Message("assistant", "Use {braces} <here>.")


@pytest.mark.parametrize("word", ["true", "True"])
def test_a_boolean_may_be_written_as_in_the_history(read, word):
    message = read("qwen3.5", written("qwen3.5", "set_wifi", ("on", word)))
    assert message.calls == (Call("set_wifi", {"on": True}),)


def test_a_call_that_is_closed_with_the_opening_tag_is_one_call():
    text = written("smollm3", "set_alarm", ("when", "noon")).replace("</tool", "<tool")
    assert DIALECTS["smollm3"].read_calls(text, TOOLS, cut_short=False) == [NOON]


@pytest.mark.parametrize("thinking", [True, False])
def test_smollm3_sees_its_calls_and_keeps_one_snapshot(load, thinking):
    prefix = Prefix(PREFIX.system, TOOLS, thinking=thinking)
    history = "nap", Message("assistant", calls=(NOON,)), Message("tool", "Set.")
    engine = load("smollm3-3b")
    reply = run(engine, *history, prefix=prefix, thinking=thinking)[-1].message
    fed = "".join(engine.fed)
    assert written("smollm3", "set_alarm", ("when", "noon")) in fed
    assert "<tool_response>\nSet.\n</tool_response>" in fed
    assert bool(reply.reasoning) is thinking
    again = run(load("smollm3-3b"), "a side question", prefix=prefix)
    assert not any(isinstance(it, Preparing) for it in again)


@pytest.mark.parametrize(
    ("template", "dialect"), [(HERMES_TEMPLATE, "hermes"), (LLAMA3_TEMPLATE, "llama3")]
)
def test_a_file_of_ones_own_may_write_calls_as_json(tmp_path, template, dialect):
    path = write_tiny_model(tmp_path / "own.gguf", template)
    model = Library(tmp_path).resolve(str(path))
    assert (model.dialect, model.thinking) == (dialect, False)
    engine = LocalEngine(model, path, tmp_path, threads=1)
    assert list(engine.prepare(PREFIX, Event()))
    (call,) = run(engine, "wake me")[-1].message.calls
    assert call.name in [tool.name for tool in TOOLS]
    engine.close()


def test_calls_in_tags_of_another_kind_are_refused(tmp_path):
    template = "{{ tools }}<tool_call>{{ name }}<key>{{ arguments }}</key></tool_call>"
    with pytest.raises(ModelError, match=r"cannot read the tool calls of own\.gguf"):
        Library(tmp_path).resolve(str(write_tiny_model(tmp_path / "own.gguf", template)))
