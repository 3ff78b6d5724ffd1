import zipfile
from datetime import time
from functools import partial

import pytest
from PySide6.QtCore import Qt

from deskhand.agent.conversation import Conversation
from deskhand.agent.events import Asked
from deskhand.ui.settings.page import SECTIONS
from deskhand_tools.calendar import calendars
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.core.activity import Origin


def choose(user, name, label):
    choice = user.find(name)
    choice.setCurrentText(label)
    choice.activated.emit(choice.currentIndex())


@pytest.mark.parametrize("section", SECTIONS)
def test_every_control_has_a_name(user, section):
    user.visit("settings", section)
    assert user.unnamed() == []


def test_choices_are_saved_at_once(user, services):
    user.visit("settings", "general")
    user.click("Dark")
    user.click("12 hours")
    choose(user, "Alarm sound", "Pulse")
    user.click("Calendar", user.window.page("settings"))
    choose(user, "Work starts", "8:30 am")
    choose(user, "Week starts", "Sunday")
    choose(user, "Event length", "30 minutes")
    user.click("Fri")
    saved = services.settings.load()
    assert (saved.theme, saved.alarm_sound) == ("dark", "pulse")
    wanted = saved.preferences
    assert (wanted.work_start, wanted.week_start, wanted.event_minutes) == (time(8, 30), 6, 30)
    assert wanted.work_days == (0, 1, 2, 3)


def test_hours_that_end_before_they_start_are_refused(user, services):
    user.visit("settings", "calendar")
    choose(user, "Work ends", "08:00")
    assert "must end after" in user.reads(user.window.toast)
    assert user.find("Work ends").currentText() == "17:00"


def test_the_shortcut_is_set_by_pressing_it(user, services, qtbot):
    user.visit("settings", "general")
    qtbot.keyClick(user.find("Quick box shortcut"), Qt.Key.Key_J, Qt.KeyboardModifier.AltModifier)
    user.wait(lambda: services.settings.load().shortcut == "Alt+J")


def test_clearing_the_history_asks_first(user, services):
    services.conversations.save(Conversation(entries=[Asked("something private")]))
    user.visit("settings", "data")
    user.click("Clear history…")
    user.click("Cancel")
    assert len(services.conversations.headings()) == 1
    user.click("Clear history…")
    user.click("Clear history")
    assert services.conversations.headings() == []


def test_a_backup_is_one_file(user, tmp_path):
    user.visit("settings", "data")
    user.click("Back up…")
    user.pick(tmp_path / "safe.zip")
    assert zipfile.is_zipfile(tmp_path / "safe.zip")


def test_export_makes_a_new_folder(user, call, tmp_path):
    call("create_event", title="Choir", when="today at 5pm")
    user.visit("settings", "data")
    user.click("Export…")
    user.pick(tmp_path)
    assert "Choir" in next(tmp_path.glob("Deskhand */**/*.ics")).read_text()


def test_the_default_calendar_can_be_chosen(user, services, toolbox, call):
    for name in ("Home", "Band"):
        toolbox.perform("add", partial(calendars.create, name=name), Origin("window"))
    user.visit("settings", "calendar")
    choose(user, "Default calendar", "Band")
    ref = call("create_event", title="Gig", when="friday 8pm").card.items[0].ref
    with services.workspace.reading() as ctx:
        assert calendars.get(ctx, agenda.get(ctx, ref).calendar_id).name == "Band"
