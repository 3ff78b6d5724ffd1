import pytest

from deskhand_tools.when import Kind, find

MOMENT, LENGTH, SHIFT, RELATIVE = Kind


@pytest.mark.parametrize(
    ("sentence", "wanted"),
    {
        "Piano with Ida Saturday 10:15 in room 4": [("Saturday 10:15", MOMENT)],
        "choir every thu 6-7pm for 4 weeks": [("every thu 6-7pm for 4 weeks", MOMENT)],
        "shift next Thursday's to 11": [("next Thursday's", MOMENT), ("to 11", MOMENT)],
        "move the vet tomorrow to 4pm": [("tomorrow", MOMENT), ("to 4pm", MOMENT)],
        "move it from 2 to 5": [("from 2 to 5", MOMENT)],
        "no, make it 4": [("4", MOMENT)],
        "get me up an hour before the ferry": [("an hour before", RELATIVE)],
        "push yoga back 20 minutes": [("back 20 minutes", SHIFT)],
        "set up 30 minutes with Ida": [("30 minutes", LENGTH)],
        "party at 8 in Paris": [("at 8", MOMENT)],
        "call at 8 Paris time": [("at 8 Paris time", MOMENT)],
        # An impossible day is found, so that it is refused and not just left out.
        "vet on June 31": [("on June 31", MOMENT)],
    }.items(),
)
def test_finds(sentence, wanted, setting):
    assert [(span.text, span.kind) for span in find(sentence, setting)] == wanted


@pytest.mark.parametrize(
    "sentence",
    [
        "may I have the second one",
        "buy 2 eggs, 1/2 cup of oats and sun cream",
        "the March report is on the 3rd floor",
        "write to fri5@may.example or ring 555-0134",
        "a table for 4 people at 12 Elm Road",
        "cancel the weekly sync and the Christmas party",
        "good morning, get a second opinion on B12",
    ],
)
def test_ordinary_words_are_left_alone(sentence, setting):
    assert find(sentence, setting) == []
