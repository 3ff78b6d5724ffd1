"""What a coached model is offered. The classifier is the real one."""

from contextlib import closing

import numpy as np
import pytest

from deskhand.agent import events as e
from deskhand.agent import examples
from deskhand.agent.coaching.coach import Coach
from deskhand.agent.coaching.intents import Intents
from deskhand.agent.conversation import Part
from deskhand.agent.guide import Step
from deskhand_models.catalog import CATALOG, EMBEDDER, FALLBACK
from deskhand_models.library import Library
from deskhand_models.local.embedder import Embedder
from deskhand_models.messages import Call
from deskhand_tools.core.examples import sections
from deskhand_tools.core.feature import declared
from deskhand_tools.errors import ToolError
from deskhand_tools.features import FEATURES
from deskhand_tools.matrix.simulated import SimulatedChat
from deskhand_tools.wikipedia.source import Source
from tests.support.encyclopedias import connect
from tests.support.hub import real_model_cache

real_model = pytest.mark.real_model


@pytest.fixture(scope="module")
def intents():
    cache = real_model_cache()
    with closing(Embedder(Library(cache).path(EMBEDDER))) as embedder:
        yield Intents(examples.load(), embedder.embed, cache / f"{EMBEDDER.name}.intents.npz")


@pytest.fixture
def coach(toolbox, intents, conversation, workspace, call):
    call("add_contact", name="Ines Roque", email="ines@example.org")
    call("create_event", title="Pottery class", when="thursday 6pm")
    call("set_alarm", when="saturday 7am", label="Ferry")
    return Coach(toolbox.offered(), CATALOG[FALLBACK].profile, intents, conversation, workspace)


@pytest.fixture
def offer(coach, conversation):
    """The likeliest tool, with the values that each of its parameters may take."""

    def ask(text):
        conversation.entries.append(e.Asked(text))
        request = coach.next_request(Part(text), [])
        if request is None:
            return None
        tool = request.constraint.tools[0]
        return tool.name, {n: s.get("enum") for n, s in tool.parameters["properties"].items()}

    return ask


def test_every_phrase_is_a_valid_call():
    tools = {tool.name: tool for tool in declared(FEATURES, "tools")}
    for phrase in (*examples.load(), *examples.extended((), examples.optional(tools.values()))):
        if phrase.label not in ("none", "chat"):
            assert set(phrase.label.split()) <= set(tools), phrase
            known = {name for tool in phrase.label.split() for name in tools[tool].parameters}
            assert set(phrase.arguments) <= known, phrase
        assert not set(phrase.text) & set("[]{}<|"), phrase


def test_a_pattern_stands_for_several_phrases():
    text = "[[<hour>]]\n6\n7\n[[set_alarm]]\n{wake|rouse} me [when at <hour>] | label=up"
    parsed = list(examples.parse(sections(text)))
    assert {p.text for p in parsed} == {f"{v} me at {h}" for v in ("wake", "rouse") for h in "67"}
    assert all(p.arguments == {"when": p.text[-4:], "label": "up"} for p in parsed)


@real_model
def test_a_time_is_offered_only_whole(offer):
    tool, values = offer("on friday schedule a picnic at 12:30")
    assert (tool, values["when"]) == ("create_event", ["on friday at 12:30"])
    assert "picnic" in values["title"]
    assert not any("friday" in title for title in values["title"])


@real_model
def test_the_stored_data_tells_an_alarm_from_an_event(offer):
    assert offer("cancel the ferry") == ("cancel_alarm", {"alarm": ["ferry"]})
    assert offer("cancel pottery") == ("delete_events", {"event": ["pottery"]})


@real_model
def test_the_word_alarm_never_leads_to_an_event(offer):
    assert offer("cancel my pottery alarm")[0] == "cancel_alarm"


@real_model
def test_a_follow_up_is_about_the_last_result(offer, conversation, call):
    card = call("set_alarm", when="8pm").card
    conversation.entries.append(e.ToolFinished(Call("set_alarm"), card))
    assert offer("make it 9") == ("change_alarm", {"alarm": ["it"], "when": ["9"]})


@real_model
def test_a_recipient_comes_from_the_address_book_and_keeps_a_surname(offer):
    assert offer("email Ines that the kiln is fixed")[1]["to"] == ["Ines"]
    assert offer("email Ines Varga that the kiln is fixed")[1]["to"] == ["Ines Varga"]


@real_model
def test_no_tool_is_offered_for_what_we_cannot_do(offer):
    assert offer("play something by Nina Simone") is None


@real_model
@pytest.mark.parametrize(
    "parts",
    [
        ["move pottery to 7pm", "remind me 20 minutes before"],
        ["cancel pottery", "email Ines that I am ill"],
        ["add squash monday 6pm", "chess wednesday 8pm"],
        ["remind me at 4 to buy salt and pepper"],
        ["email Ines and ask her whether the kiln is fixed"],
        ["block friday between 2 and 4 for glazing"],
    ],
)
def test_a_request_is_split_only_between_jobs(coach, parts):
    assert [part.text for part in coach.parts(" and ".join(parts))] == parts


@real_model
def test_two_times_share_their_day(coach):
    parts = coach.parts("set alarms for sunday at 6am and 6:20am")
    assert "sunday" in parts[1].text


def test_what_was_learnt_is_kept_and_a_damaged_copy_is_rebuilt(tmp_path):
    def embed(texts):
        embedded.extend(texts)
        return np.array([[len(text), text.count("a"), 1] for text in texts], np.float32)

    few = list(
        examples.parse(sections("[[set_alarm]]\nalarm at 6\nan alarm\n[[none]]\nplay music"))
    )
    embedded, cache = [], tmp_path / "intents.npz"
    Intents(few, embed, cache)
    Intents(few, embed, cache)
    assert len(embedded) == 3
    cache.write_bytes(cache.read_bytes()[:100])
    scores = Intents(few, embed, cache).scores("an alarm")
    assert max(scores, key=scores.get) == "set_alarm"


@real_model
def test_a_correction_needs_only_the_hour(offer, conversation, call):
    card = call("create_event", title="Glazing", when="friday 1pm").card
    conversation.entries.append(e.ToolFinished(Call("create_event"), card))
    tool, values = offer("oh, I meant 2")
    assert (tool, values["when"]) == ("change_event", ["2"])


@real_model
def test_a_title_keeps_its_owner(offer):
    titles = offer("schedule Noor's recital on friday at 6pm")[1]["title"]
    assert "Noor's recital" in titles
    assert "recital" not in titles


@real_model
def test_a_remedy_takes_nothing_from_the_request(coach):
    failed = Step(Call("send_email"), error=ToolError(), suggested_tools=("set_wifi", "send_email"))
    request = coach.next_request(Part("tell Ines the class is off"), [failed])
    assert request.constraint.tools[0].parameters["properties"]["on"]["enum"] == [True]


@real_model
def test_a_saved_draft_is_named_rather_than_addressed(offer):
    assert offer("send my kiln draft") == ("send_email", {"draft": ["kiln"]})


@real_model
def test_optional_tools_leave_the_usual_classifier_alone(coach, intents):
    assert coach.intents is intents
    assert not {"look_up", "send_message", "read_messages"} & set(intents.labels)


@real_model
class TestWithFactsAndMatrix:
    @pytest.fixture(autouse=True)
    def connected(self, services):
        connect(services, Source("kiwix", "http://127.0.0.1:1"))
        SimulatedChat.connect(services.workspace).add_contact("Bram Otte", "@bram:example.org")

    @pytest.mark.parametrize(
        ("text", "tool", "values"),
        [
            ("who composed Carmen", "look_up", {"query": ["who composed Carmen"]}),
            ("who is Ines Roque", "find_contact", {"name": ["Ines Roque"]}),
            ("text Bram Ines is here", "send_message", {"to": ["Bram"], "text": ["Ines is here"]}),
            ("tell Bram that it works", "send_message", {"to": ["Bram"], "text": ["It works"]}),
            ("send Bram a message on Matrix", "send_message", {"to": ["Bram"]}),
            ("message Ines that it works", "send_email", {"to": ["Ines"], "body": ["It works"]}),
            ("any texts from Bram?", "read_messages", {"sender": ["Bram"]}),
        ],
    )
    def test_the_offer(self, offer, text, tool, values):
        assert offer(text) == (tool, values)
