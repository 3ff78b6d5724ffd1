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
        "remind me everyday to feed the fish": [("everyday", MOMENT)],
        "read me tomorrows plans": [("tomorrows", MOMENT)],
        "drop todays rehearsal": [("todays", MOMENT)],
        "cancel next fridays lunch": [("next fridays", MOMENT)],
        "move fridays lunch to 1": [("friday", MOMENT), ("to 1", MOMENT)],
        "on fridays remind me to pay": [("on fridays", MOMENT)],
        "pottery every monday through june": [("every monday through june", MOMENT)],
        "pottery mondays at 6 thru August": [("mondays at 6 thru August", MOMENT)],
        "pottery mondays till may with Ida": [("mondays till may", MOMENT)],
        "away from april to june": [("from april to june", MOMENT)],
        "I could use a spare hour": [("a spare hour", LENGTH)],
        "look for a free half hour": [("for a free half hour", LENGTH)],
        "find 30 min after 2pm": [("30 min", LENGTH), ("after 2pm", MOMENT)],
        "am I free tomorrow for an hour before noon": [
            ("tomorrow", MOMENT),
            ("for an hour", LENGTH),
            ("before noon", MOMENT),
        ],
        "remind me 30 min after 2pm": [("30 min after 2pm", MOMENT)],
        "book a taxi for 10 minutes after 6": [("for 10 minutes after 6", MOMENT)],
        "tomorrow am I free": [("tomorrow", MOMENT)],
        "see Ida friday next door": [("friday", MOMENT)],
        "I leave early tomorrow": [("tomorrow", MOMENT)],
        "clear today and tomorrow book the gym": [("today", MOMENT), ("tomorrow", MOMENT)],
        "a sitter for the evening of June 2nd": [("for the evening of June 2nd", MOMENT)],
        "book the vet for 11/14 2pm": [("for 11/14 2pm", MOMENT)],
        "call Ida mid-morning on the 22nd": [("mid-morning on the 22nd", MOMENT)],
        "shift the blue one to 5pm": [("to 5pm", MOMENT)],
        "block from one to 5pm": [("from one to 5pm", MOMENT)],
        "add two 20 minute calls": [("20 minute", LENGTH)],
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
        "buy everyday shoes and have a good day",
        "a letter from April to Ida",
        "the 2028-2029 budget for the class of 2019",
        "read pages 6-23 and split it 50 / 50",
        "pay 1,000 for a dozen eggs and a third of the cake",
        "five of ten people agreed",
        "buy overnight oats",
    ],
)
def test_ordinary_words_are_left_alone(sentence, setting):
    assert find(sentence, setting) == []


@pytest.mark.parametrize(
    ("sentence", "phrases"),
    [
        ("at 10 march 5 miles", ["at 10"]),
        ("tomorrow march 12 km", ["tomorrow"]),
        ("at 10 march 5", ["at 10 march 5"]),
        ("march 5 dentist", ["march 5"]),
    ],
)
def test_to_march_a_distance_is_no_date(setting, sentence, phrases):
    assert [span.text for span in find(sentence, setting)] == phrases
