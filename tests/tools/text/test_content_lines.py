import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand_tools.text import content_lines


def read(data):
    warnings = []
    return [text for _, text in content_lines.read(data, warnings)], warnings


def test_a_line_has_a_group_a_name_parameters_and_a_value():
    line = content_lines.parse("Item2.tel;Cell;x=\"a;b:c\",d;CN=Al ^'Bo^';:1\\,2:3")
    assert (line.group, line.name, line.text) == ("item2", "TEL", "1,2:3")
    assert line.parameters == (("CELL",), ("X", "a;b:c", "d"), ("CN", 'Al "Bo"'))


@pytest.mark.parametrize("text", ["see you there", "Note to self: milk", ":x", 'A;B="c:d'])
def test_other_text_is_no_property(text):
    assert content_lines.parse(text) is None


def test_a_fold_inside_a_character_is_joined():
    assert read(b"A:\xc3\r\n \xa5\r\nB:c") == (["A:å", "B:c"], [])


def test_bad_bytes_cost_only_their_line():
    lines, warnings = read("A:é\n".encode() + b"B:\x81\xff\nC:\xe5\n" + "D:日".encode())
    assert lines == ["A:é", "C:å", "D:日"]
    assert warnings[0].startswith("Line 2 was left out")


def test_a_line_may_declare_its_character_set():
    assert read("N;CHARSET=koi8-r:Юля".encode("koi8-r")) == (["N;CHARSET=koi8-r:Юля"], [])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.text(st.characters(exclude_categories=["Cc", "Cs"]) | st.just("\n"), max_size=90)),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\r\n", "\n", "\r", "\r\r\n"]),
)
def test_what_is_written_reads_back(values, charset, line_end):
    written = "".join(content_lines.write(f"NOTE:{content_lines.escape(one)}") for one in values)
    lines, warnings = read(written.replace("\r\n", line_end).encode(charset))
    assert [content_lines.parse(line).text for line in lines] == values
    assert warnings == []
    assert all(len(line) <= 75 for line in written.encode().splitlines())
