import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand_tools.text.decoding import NotTextError, decode_declared, decode_undeclared


@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "Zoë", "“hi” – €5", "<<$$%%>> ñ", "charset=cp1252 å"])
def test_short_undeclared_text_is_read_right(text, charset):
    assert decode_undeclared(text.encode(charset)) == text


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text().filter(lambda text: not text.startswith("\ufeff")))
def test_utf8_is_never_taken_for_something_else(text):
    assert decode_undeclared(text.encode()) == text


def test_other_bytes_are_refused():
    with pytest.raises(NotTextError, match="Save it as UTF-8"):
        decode_undeclared("、会議".encode("shift_jis"))


@pytest.mark.parametrize(
    ("data", "charset", "text"),
    [
        (b"\x80 5", "ISO-8859-1", "€ 5"),
        ("똠".encode("cp949"), "ks_c_5601-1987", "똠"),
        (b"Bj\xc3\xb6rk \xc3", "utf-8", "Björk \ufffd"),
        (b"caf\xe9", "unknown-8bit", "café"),
        ("café".encode(), None, "café"),
    ],
)
def test_declared_text(data, charset, text):
    assert decode_declared(data, charset) == text


def test_only_windows_1252_is_noted():
    warnings = []
    for data in (b"plain", "é".encode(), "é".encode("utf-16")):
        decode_undeclared(data, warnings)
    assert warnings == []
    for data in (b"\xe9", b"\xe5"):
        decode_undeclared(data, warnings)
    assert len(warnings) == 1
