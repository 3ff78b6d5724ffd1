import pytest

from deskhand_tools.text.matching import best, keywords

TITLES = [
    "Budget meeting",
    "Meeting with Mary",
    "Café with José",
    "Violin lessons",
    "東京出張の準備",
]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("the budget mtg", ["Budget meeting"]),
        ("my meeting", ["Budget meeting", "Meeting with Mary"]),
        ("cafe jose", ["Café with José"]),
        ("violin lesson", ["Violin lessons"]),
        ("vioiln", ["Violin lessons"]),
        ("出張", ["東京出張の準備"]),
        ("meeting with Mark", []),
        ("quarterly sales budget", []),
    ],
)
def test_best(query, found):
    assert best(query, [(title, title) for title in TITLES], generic={"meeting"}) == found


@pytest.mark.parametrize(
    ("query", "stored", "found"),
    [
        ("🐕", ["🐈"], []),
        ("the 🐕 meeting", ["🐈 meeting"], []),
        ("🐕", ["🐈", "Walk 🐕"], ["Walk 🐕"]),
        ("feed 🐕", ["feed 🐈", "feed 🐕"], ["feed 🐕"]),
        ("👩\u200d🏫", ["👩\u200d🚒"], []),
        ("lodz", ["Train to Łódź"], ["Train to Łódź"]),
        ("slack", ["明日Slackで相談"], ["明日Slackで相談"]),
        ("猫", ["猫の病院"], ["猫の病院"]),
        ("치과에", ["치과 예약"], ["치과 예약"]),
        ("山本さんと会議", ["山田さんと会議"], []),
        ("かぎ", ["かき"], []),
        ("काम", ["कम"], []),
    ],
)
def test_any_script(query, stored, found):
    assert best(query, [(text, text) for text in stored], generic={"meeting"}) == found


@pytest.mark.parametrize("emoji", ["🐕", "⏰", "▶", "‼", "©", "ℹ"])
def test_an_emoji_alone_names_something(emoji):
    assert keywords(f"the {emoji}\ufe0f alarm", {"alarm"}) == [emoji]
    assert keywords(f"walk {emoji}") == ["walk"]
