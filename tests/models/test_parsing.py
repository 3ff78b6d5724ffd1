import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand_models.dialects.json_calls import UNREADABLE
from deskhand_models.dialects.prompt import Prompter
from deskhand_models.dialects.qwen import Qwen
from deskhand_models.dialects.smollm2 import SmolLM2
from deskhand_models.dialects.stream import ReplyParser
from deskhand_models.messages import Call, Message, ReasoningDelta, TextDelta
from tests.models.samples import PREFIX, TOOLS
from tests.support.tiny_model import PLAIN_TEMPLATE, QWEN_TEMPLATE

WHEN = "<parameter=when>\nnoon\n</parameter>\n"
LABEL = "<parameter=label>\n42\n</parameter>\n"
OPENING = "<tool_call>\n<function=set_alarm>\n"
CLOSING = "</function>\n</tool_call>"
CALL = OPENING + WHEN + CLOSING
JSON = '{"name": "set_alarm", "arguments": {"when": "noon"}}'
NOON = Call("set_alarm", {"when": "noon"})


def parse(text, dialect=None, thinking=False, cut_short=False):
    """Reads it whole and by the character, which must agree with each other and the deltas."""
    messages = []
    for pieces in ([text], text):
        parser = ReplyParser(dialect or Qwen(), TOOLS, thinking)
        deltas = [delta for piece in pieces for delta in parser.feed(piece)] + parser.flush()
        message = parser.message(cut_short)
        assert "".join(it.text for it in deltas if isinstance(it, TextDelta)) == message.text
        thoughts = (it.text for it in deltas if isinstance(it, ReasoningDelta))
        assert "".join(thoughts) == message.reasoning
        messages.append(message)
    assert messages[0] == messages[1]
    return messages[0]


@pytest.mark.parametrize("close", ["\n</think>\n\n", "</think>", " \n\n</think>\r\n \t"])
def test_any_white_space_may_surround_the_end_of_reasoning(close):
    assert parse(f"Easy.{close}{CALL}", thinking=True) == Message("assistant", "", "Easy.", (NOON,))


def test_a_call_ends_reasoning_that_was_never_closed():
    assert parse(f"Easy.\n{CALL}", thinking=True) == Message("assistant", "", "Easy.", (NOON,))


def test_prose_may_precede_a_call():
    message = parse(f"Easy.</think>\n\nOn it, 1 < 2.\n\n{CALL}", thinking=True)
    assert message == Message("assistant", "On it, 1 < 2.", "Easy.", (NOON,))


def test_reasoning_that_the_model_opens_itself_is_not_prose():
    assert parse("<think>\nHm.\n</think>\nHello") == Message("assistant", "Hello", "Hm.")


@pytest.mark.parametrize("body", [WHEN + LABEL, LABEL + WHEN])
def test_parameters_come_in_any_order(body):
    (call,) = parse(OPENING + body + CLOSING).calls
    assert call.arguments == {"when": "noon", "label": "42"}


def test_several_calls_keep_their_order():
    status = "<tool_call><function=network_status></function></tool_call>"
    assert parse(f"{CALL}\n{status}{CALL}").calls == (NOON, Call("network_status"), NOON)


@pytest.mark.parametrize(
    "body", [JSON, f"[{JSON}]", r'{"name": "set_alarm", "arguments": "{\"when\": \"noon\"}"}']
)
def test_a_json_body_is_a_call(body):
    assert parse(f"<tool_call>\n{body}\n</tool_call>").calls == (NOON,)


@pytest.mark.parametrize("missing", range(1, len("\n</parameter>\n" + CLOSING) + 1))
def test_closing_tags_may_be_missing_at_the_end_of_output(missing):
    assert parse(CALL[:-missing]).calls == (NOON,)


@pytest.mark.parametrize(
    ("tool", "name", "written", "value"),
    [
        ("set_wifi", "on", "False", False),
        ("set_wifi", "on", " true ", True),
        ("set_wifi", "on", "maybe", "maybe"),
        ("set_alarm", "snoozes", "-3", -3),
        ("set_alarm", "snoozes", "three", "three"),
        ("set_alarm", "label", "true", "true"),
        ("set_alarm", "label", ' "a"\n\n</function> b', ' "a"\n\n</function> b'),
    ],
)
def test_values_are_typed_by_the_schema(tool, name, written, value):
    text = f"<tool_call><function={tool}><parameter={name}>\n{written}\n</parameter>{CLOSING}"
    assert repr(parse(text).calls[0].arguments[name]) == repr(value)


def test_a_call_that_the_output_limit_cut_off_is_never_run():
    assert parse(f"{CALL}\n{OPENING}<parameter=when>\nno", cut_short=True).calls == (NOON,)
    assert parse(f"<tool_call>[{JSON}, {JSON[:-5]}", SmolLM2(), cut_short=True).calls == (NOON,)


@pytest.mark.parametrize("dialect", [Qwen(), SmolLM2()])
@pytest.mark.parametrize("body", ["wake me", '{"name": 3}', '{"a": ' * 2000])
def test_a_garbled_call_is_reported(dialect, body):
    assert parse(f"<tool_call>{body}</tool_call>", dialect).calls == (UNREADABLE,)


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        ("<tool_call>[]</tool_call>", ()),
        (f"<tool_call>[\n{JSON},\n{JSON}\n]</tool_call>", (NOON, NOON)),
        (f"<tool_call>[{JSON}", (NOON,)),
    ],
)
def test_smollm_lists_its_calls(text, calls):
    assert parse(text, SmolLM2()) == Message("assistant", calls=calls)


FRAGMENTS = ["<think>", "</think>", "<tool_call>", "</tool_call>", "<function=set_alarm>"]
FRAGMENTS += ["</function>", "<parameter=when>", "</parameter>", "<|im_end|>", JSON]
FRAGMENTS += [*'<>/\n "\\[]{}é', "tool", "a"]
SOUP = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)


@given(SOUP, st.sampled_from([Qwen(), SmolLM2()]), st.booleans())
def test_no_output_shows_a_call_as_text(text, dialect, thinking):
    message = parse(text, dialect, thinking)
    assert "<tool_call>" not in message.text + message.reasoning


@pytest.mark.parametrize(
    ("dialect", "template"), [(Qwen(), QWEN_TEMPLATE), (SmolLM2(), PLAIN_TEMPLATE)]
)
@given(label=SOUP, snoozes=st.integers(-99, 99))
def test_a_call_reads_back_as_it_was_written(dialect, template, label, snoozes):
    calls = (
        Call("set_alarm", {"label": label, "snoozes": snoozes}),
        Call("set_wifi", {"on": True}),
    )
    messages = [Message("user", "go"), Message("assistant", calls=calls)]
    prompt = Prompter(template, dialect).prompt(PREFIX, messages, thinking=False)
    written = prompt.split("<|im_start|>assistant\n")[1].split("<|im_end|>")[0]
    assert parse(written, dialect).calls == calls
