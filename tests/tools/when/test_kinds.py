"""Many wordings of each kind of phrase, kept in phrases.txt."""

from pathlib import Path

import pytest

from deskhand_tools.when import PhraseError, read

LINES = Path(__file__).with_name("phrases.txt").read_text("utf-8").splitlines()
CASES = dict(line.split(" = ") for line in LINES if line and not line.startswith("#"))


@pytest.mark.parametrize(("phrase", "wanted"), CASES.items())
def test_reads_or_refuses(phrase, wanted, setting, brief):
    try:
        when = read(phrase, setting)
    except PhraseError:
        got = "refused"
    else:
        got = brief(when.start, when.end) or f"{when.length.total_seconds():.0f} s"
        assert when.repeat is None
    assert got == wanted
