"""Invitations that arrive as .ics files, as they do when a mail's attachment is opened."""

import pytest

from deskhand_tools.calendar import importing
from deskhand_tools.core.activity import Origin
from deskhand_tools.transfer.importing import import_files, problems
from tests.support.invitations import calendar

MOVED = {"sequence": 1, "dtstart": "20261023T080000Z"}


@pytest.fixture
def take(toolbox, tmp_path):
    def run(text):
        (tmp_path / "invite.ics").write_text(text)
        return problems(import_files(toolbox, [tmp_path / "invite.ics"], Origin("window"))[1])

    run(calendar())
    return run


@pytest.mark.parametrize("method", ["REQUEST", "CANCEL"])
def test_only_its_own_organiser_changes_a_meeting(take, call, method):
    (problem,) = take(calendar(method, organizer="mailto:eve@example.com", **MOVED))
    assert importing.OTHER_ORGANISER in problem
    assert "Design review" in call("list_events", when="Thursday").card.text()
    take(calendar(method, **MOVED))
    assert call("list_events", when="Thursday").card.items == ()


def test_a_meeting_does_not_clash_with_itself_when_it_is_answered(take, call):
    card = call("answer_invitation", event="design review", answer="accept").card
    assert (card.headline, card.items[0].warning) == ("Invitation accepted", "")


def test_a_name_and_n_and_a_name_are_two_guests(call):
    card = call("create_event", title="Tea", when="3pm", invite="Bo n Al & Ida N Roy").card
    assert card.items[0].body == "With Bo, Al, Ida N Roy"
