import pytest

from deskhand_tools.calendar.queries import agenda, finding, listing
from deskhand_tools.errors import NotFoundError


@pytest.fixture
def titles(load, read):
    events = {
        "Vet": "Booster jabs and a new collar. 予防接種の予約",
        "Collar fitting": "",
        "Ferry to Bodø 🚢": "",
        "치과에서 검진": "",
    }
    lines = (
        f"BEGIN:VEVENT\nUID:{day}\nDTSTART:2031050{day}T090000\nSUMMARY:{title}\n"
        f"DESCRIPTION:{notes}\nEND:VEVENT\n"
        for day, (title, notes) in enumerate(events.items(), 1)
    )
    load(f"BEGIN:VCALENDAR\n{''.join(lines)}END:VCALENDAR\n".encode())
    return lambda words: [one.title for one in read(agenda.look_up, words)]


def test_notes_are_searched_unless_a_title_has_every_word(titles):
    assert titles("booster jab") == titles("接種") == ["Vet"]
    assert titles("collar") == ["Collar fitting"]
    assert titles("new collar") == ["Vet", "Collar fitting"]
    assert titles("booster rocket") == []


def test_titles_are_found_in_any_script(titles):
    assert titles("bodo") == titles("🚢") == ["Ferry to Bodø 🚢"]
    assert titles("치과") == ["치과에서 검진"]
    assert titles("🚂") == []


def test_notes_answer_a_question_but_choose_nothing_to_change(titles, read):
    card = read(listing.answer, "1 May 2031", "booster")
    assert (card.headline, [item.title for item in card.items]) == ("Event in 1,655 days", ["Vet"])
    with pytest.raises(NotFoundError):
        read(finding.find_one, "booster")
