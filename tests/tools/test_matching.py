import pytest

from deskhand_tools.matching import best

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
