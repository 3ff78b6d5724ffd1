import pytest
from install_llama import percent_done


@pytest.mark.parametrize(
    ("line", "percent"),
    [("  [20/80] Building CXX", 25), ("[  7%] Linking", 7), ("-- Found [1/2] things", None)],
)
def test_progress_is_read_from_ninja_and_make(line, percent):
    assert percent_done(line) == percent
