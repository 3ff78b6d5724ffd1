import pytest

from deskhand.evaluation import loading, scoring
from deskhand_tools.errors import ToolError

START = '[[scenario]]\nname = "tea"\nsay = "tea timer"\n'
SOUND = START + "expect.asks = true\n"
FAULTS = {
    START: "scenario 'tea', expect: it is missing",
    START + "expcet.asks = true": "scenario 'tea', expcet: there is no such field",
    START + "expect.added = { timer = '' }": r"'tea', expect\[1\].added\[1\]: the first key",
    START + "expect.added = { alarm = '', colour = 'red' }": "alarm has no 'colour'",
    START + "expect.added = { alarm = '', at = 'noon' }": "at must be like",
    START + "expect.added = { alarm = ['a'] }": "alarm must be text",
    START + "expect.proposes = 'sendmail'": r"proposes\[1\]: 'sendmail' is not a tool",
    SOUND + "ideal = { tool = 'brew' }": r"'tea', ideal\[1\]: 'brew' is not a tool",
    SOUND + "ideal = { tool = 'set_timer', size = 3 }": r"'tea', ideal\[1\]: .*size",
    SOUND + "fail = 'flood'": r"'tea', fail\[1\]: .*'wifi off'",
    SOUND + "given.events = [{ title = 'x', start = 'soon' }]": r"given.events\[1\].start",
    SOUND + SOUND: "2 scenarios are called mine/tea",
    SOUND + "[world]\nnow = 2027-01-01T09:00:00\nzone = 'Mars'": "world, zone",
    SOUND + "say = 'again'\n": "not valid TOML: .*line 5",
    "[scenario]\nname = 'tea'": r"with \[\[scenario\]\]",
    "[[scenarios]]": "'scenarios' is neither",
    "x = " + "[" * 5000: "nested too deeply|not valid TOML",
    "# Nothing yet.": "holds no",
}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "mine.toml"


@pytest.mark.parametrize(("text", "message"), FAULTS.items(), ids=range(len(FAULTS)))
def test_a_faulty_file_is_explained(file, text, message):
    file.write_text(text)
    with pytest.raises(ToolError, match=message):
        loading.load([file])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_notepad_reads_like_a_clean_one(file, encoding):
    file.write_bytes(SOUND.replace("\n", "\r\n").replace("tea ", "thé ").encode(encoding))
    assert [scenario.say for scenario in loading.load([file])] == [["thé timer"]]


def test_the_world_is_the_files_own_or_the_one_beside_it_or_the_shipped_one(file):
    file.write_text(SOUND)
    assert loading.load([file])[0].world.now.year == 2027
    file.with_name("world.toml").write_text("[world]\nnow = 2030-01-01T09:00:00")
    assert loading.load([file.parent])[0].world.now.year == 2030
    file.write_text(SOUND + "[world]\nnow = 2031-01-01T09:00:00")
    assert loading.load([file])[0].world.now.year == 2031


def test_a_world_that_cannot_be_stored_names_its_scenario(file, sandboxes):
    file.write_text(SOUND + "given.contacts = [{ name = 'Ann', email = 'not an address' }]")
    with pytest.raises(ToolError, match="world of mine/tea"):
        sandboxes.build(loading.load([file])[0])


def test_the_manuals_example_passes(file, sandboxes, pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "evaluation.md").read_text(encoding="utf-8")
    file.write_text(manual.split("```toml")[1].split("```")[0], encoding="utf-8")
    assert [scoring.check(one, sandboxes).problems for one in loading.load([file])] == [(), ()]
