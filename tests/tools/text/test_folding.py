import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand_tools.text.folding import fold, terms, words


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("Bodø Łódź Đà Nẵng", "bodo lodz da nang"),
        ("KADIKÖY Kadıköy İzmir", "kadikoy kadikoy izmir"),
        ("Großmann Ærø Þórður cœur", "grossmann aero thordur coeur"),
        ("Ｗｉｆｉ ３ ﬁle", "wifi 3 file"),
        ("in\u00adsur\u200bance\u200f", "insurance"),
        ("Ελλάδας Пётр", "ΕΛΛΑΔΑΣ петр"),
        ("مُحَمَّـد أحمد ٤٢", "محمد احمد 42"),
        ("שָׁלוֹם", "שלום"),
        ("ｶﾞｲﾄﾞ", "がいど"),
        ("Acme™ rocks", "acme ™ rocks"),
        ("👍🏽 ❤\ufe0f", "👍❤"),
    ],
)
def test_what_is_typed_folds_like_what_was_written(written, typed):
    assert words(written) == words(typed) != []


@pytest.mark.parametrize(
    ("one", "other"), [("かき", "かぎ"), ("काम", "कम"), ("ป่า", "ปา"), ("🐕", "🐈"), ("🇳🇴", "🇴🇳")]
)
def test_different_words_stay_apart(one, other):
    assert words(one) != words(other)


def test_words_end_where_the_script_changes():
    assert words("明日Slackで、किताब🐕walk") == ["明日", "slack", "で", "किताब", "🐕", "walk"]


def test_terms_take_scripts_without_spaces_apart():
    assert terms("학교에서 PDF를") == ["학", "교", "에", "서", "pdf", "를"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text())
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)
    assert "".join(terms(text)) == "".join(words(text))
