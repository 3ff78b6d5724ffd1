import pytest

from deskhand_models.dialects.markers import neutralise
from deskhand_models.dialects.prompt import Prompter
from deskhand_models.dialects.qwen import Qwen
from deskhand_models.dialects.smollm2 import SmolLM2
from deskhand_models.errors import ModelError
from deskhand_models.messages import Call, Message, Prefix
from tests.models.samples import FAMILIES, PREFIX, TOOLS, run
from tests.support.tiny_model import CONTROL, MARKERS, PLAIN_TEMPLATE

TAGS = [*CONTROL, *MARKERS, "<function=", "</function>", "<parameter=", "</parameter>"]


@pytest.mark.parametrize("name", FAMILIES)
def test_markers_in_text_never_reach_the_model_as_markers(load, name):
    def tags_read(text):
        engine = load(name)
        reply = Message("assistant", text, text, (Call("set_alarm", {"label": text}),))
        run(engine, text, reply, Message("tool", text), prefix=Prefix(text, TOOLS))
        read = "".join(engine.fed).rpartition("<|im_start|>")[0]
        return [read.count(tag) for tag in TAGS]

    assert tags_read("a" + " ".join(TAGS) + "\ud83d\0") == tags_read("harmless")


@pytest.mark.parametrize("text", ["Ida <ida@example.org>", "3 < 4 > 2", "<3", "会议 <明天>"])
def test_ordinary_text_is_left_alone(text):
    assert neutralise(text) == text


def test_smollm_gets_signatures_and_sees_how_to_decline():
    examples = (Message("user", "sing"), Message("assistant"))
    prompter = Prompter(PLAIN_TEMPLATE, SmolLM2())
    start = prompter.fixed_start(Prefix("Help.", TOOLS, examples))
    assert "\nset_alarm(label?, when, snoozes?: integer): Does set_alarm.\n" in start
    assert "\nlist_alarms(kind?: alarm|timer, label?)" in start
    assert start.endswith("assistant\n<tool_call>[]</tool_call><|im_end|>\n<|im_start|>user\n")


@pytest.mark.parametrize("template", ["{{ messages.pop() }}", "{% if %}", "{{ 1 // 0 }}"])
def test_a_faulty_or_meddling_template_is_one_error(template):
    with pytest.raises(ModelError, match="chat template failed"):
        Prompter(template, Qwen()).prompt(PREFIX, [Message("user", "hi")], thinking=True)
