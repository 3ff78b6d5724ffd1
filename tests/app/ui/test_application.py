"""The joined-up app: the tray, closing, dropping files, keys, and faults."""

import sys
import threading
from datetime import datetime
from unittest.mock import Mock

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from deskhand.ui import launch
from deskhand.ui.application import Application
from deskhand.ui.kit import theme
from deskhand.ui.models.welcome import WelcomeDialog
from deskhand.ui.shell import Shell
from deskhand_tools.errors import StorageError
from tests.support.user import PATIENCE_MS

# The offscreen platform has no tray, and says so in this way.
pytestmark = pytest.mark.qt_log_ignore("systemTrayWindowChanged", extend=True)

CALENDAR = """BEGIN:VCALENDAR
BEGIN:VEVENT
UID:1
SUMMARY:Choir
DTSTART:20261019T170000
END:VEVENT
BEGIN:VEVENT
UID:2
SUMMARY:Undated
END:VEVENT
END:VCALENDAR
"""


@pytest.fixture
def app(shell):
    shell.update_settings(shortcut="", alarm_sound="none")
    app = Application(shell)
    app.post = Mock()
    app.tray.show()
    return app


@pytest.fixture
def window(app):
    app.window.present()
    return app.window


@pytest.fixture
def start(app, user, qtbot):
    def start(word="open"):
        with qtbot.waitSignal(app.started, timeout=PATIENCE_MS):
            app.start(word)
        user.settle()

    return start


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    rest = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(400, 300), *rest))
    QApplication.sendEvent(window, QDropEvent(QPointF(400, 300), *rest))


def test_the_first_start_welcomes(start, user):
    start()
    assert user.dialog(WelcomeDialog)
    assert "Q8_0" not in user.reads().upper()
    user.click("Details")
    assert "Q8_0" in user.reads().upper()


def test_the_first_start_goes_on_to_the_calendar_and_the_quick_box(app, start, user):
    start()
    user.click("Go on without")
    assert user.unnamed() == []
    for step in ("Connect an email address", "Connect a calendar"):
        user.click(step)
        user.click("Cancel")
    user.click("Try it")
    assert app.quick.isVisible()


def test_the_welcome_waits_for_the_report_on_an_opened_file(app, start, user, tmp_path, qtbot):
    (tmp_path / "club.ics").write_text(CALENDAR)
    app.open_files([tmp_path / "club.ics"])
    start()
    assert "1 event added, 1 skipped" in user.reads()
    assert not app.window.findChild(WelcomeDialog)
    user.click("Close")
    qtbot.waitUntil(lambda: bool(app.window.findChild(WelcomeDialog)), timeout=PATIENCE_MS)


def test_with_a_model_there_is_no_welcome(engine, start, user):
    start()
    assert user.dialog() is None


def test_a_launch_that_says_quit_ends_the_app(app, qtbot):
    with qtbot.waitSignal(app.finished):
        app.handle_launch("quit")


def test_with_no_tray_the_window_stays_within_reach(app, start, user, engine, qtbot):
    app.window.hide()
    start("hidden")
    assert app.window.isMinimized()
    app.handle_launch("open")
    app.window.close()
    user.click("Minimise")
    assert app.window.isVisible()
    assert app.window.isMinimized()


def test_a_hidden_launch_shows_nothing_of_the_running_app(app):
    app.window.hide()
    app.handle_launch("hidden")
    assert not app.window.isVisible()
    assert not app.quick.isVisible()


def test_with_a_tray_closing_hides_and_does_not_quit(app, user, qtbot, monkeypatch):
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    with qtbot.assertNotEmitted(app.finished):
        app.window.close()
    assert not app.window.isVisible()


def test_the_tray_shows_the_next_event_and_counts_down(app, user, call, clock):
    call("create_event", title="R&D", when="today at 5pm")
    call("set_timer", length="5 minutes", label="Tea")
    clock.frozen = datetime(2026, 10, 19, 9, 1, 30)
    user.settle()
    lines = {action.text(): action for action in app.tray.menu.actions() if action.isVisible()}
    assert [*lines][:2] == ["R&&D  ·  17:00", "Tea  ·  3:30 left"]
    lines["Quick box"].trigger()
    assert app.quick.isVisible()


def test_quitting_warns_of_an_alarm_that_will_not_ring(app, user, call, qtbot):
    call("set_timer", length="5 minutes", label="Tea")
    user.settle()
    with qtbot.assertNotEmitted(app.finished):
        app.quit()
    assert "will not ring" in user.reads()
    with qtbot.waitSignal(app.finished):
        user.click("Quit")


def test_quitting_needs_no_warning_with_a_system_timer(app, user, call, services, qtbot):
    call("set_timer", length="5 minutes", label="Tea")
    services.settings.update(ring_when_closed=True)
    services.system_timer.update()
    user.settle()
    with qtbot.waitSignal(app.finished):
        app.quit()


def test_the_window_keeps_its_size_across_launches(app, services):
    app.window.resize(app.window.minimumWidth(), 640)
    app.close()
    again = Application(Shell(services))
    assert again.window.height() == 640
    again.close()


def test_what_a_card_s_button_did_is_told_in_the_quick_box(app, user, engine):
    engine.will_call("draft_email", to="ada@example.org", subject="Keys", body="I have them.")
    app.handle_launch("quick")
    app.quick.chat.ask("write to ada@example.org about the keys: I have them")
    user.settle()
    user.click("Send", app.quick)
    assert "no mail account" in user.reads(app.quick)


def test_a_bug_is_shown_and_logged(shell, user, monkeypatch, caplog):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    launch.catch_faults(shell)
    sys.excepthook(KeyError, KeyError("private"), None)
    user.settle()
    assert "(KeyError)" in user.reads(user.window.toast)
    assert caplog.messages == ["Unexpected failure"]


def test_settings_take_effect_at_once(app, shell, user):
    shell.update_settings(theme="dark", shortcut="Ctrl+Alt+K")
    assert theme.is_dark()
    assert "deskhand quick" in user.reads(app.window.toast)


def test_undo_and_redo_keys(app, user, call, qtbot):
    call("create_event", title="Choir", when="today at 5pm")
    page = user.visit("assistant")
    user.wait(app.window.isActiveWindow)
    for keys, there in (
        (QKeySequence.StandardKey.Undo, False),
        (QKeySequence.StandardKey.Redo, True),
    ):
        qtbot.keySequence(page.composer.edit, QKeySequence(keys))
        user.settle()
        assert ("Choir" in user.reads(page.today)) is there


def test_a_dropped_file_is_imported_reported_and_undone(app, user, tmp_path):
    (tmp_path / "club.ics").write_text(CALENDAR)
    drop(app.window, tmp_path / "club.ics")
    user.settle()
    today = app.window.page("assistant").today
    assert "1 event added, 1 skipped" in user.reads()
    assert "Undated" in user.find("Skipped items").toPlainText()
    assert "Choir" in user.reads(today)
    user.click("Undo import")
    assert "Choir" not in user.reads(today)


def test_an_import_can_be_cancelled(app, user, tmp_path, workspace):
    (tmp_path / "club.ics").write_text(CALENDAR)
    with workspace.writing():  # Holds the import back until Cancel is pressed.
        drop(app.window, tmp_path / "club.ics")
        user.click("Cancel", settle=False)
    user.settle()
    assert "Nothing was imported" in user.reads(app.window.toast)
    assert "Choir" not in user.reads(app.window.page("assistant"))


def test_a_file_of_another_kind_gets_one_message(app, user, tmp_path):
    (tmp_path / "cat.png").write_bytes(b"\x89PNG")
    drop(app.window, tmp_path / "cat.png")
    user.settle()
    assert "reads only these types" in user.reads()


def test_settings_spoilt_while_running_are_reported_once(shell, user):
    notices = []
    shell.noticed.connect(notices.append)
    user.settle()
    shell.services.paths.settings.write_text("{")
    shell.poll()
    shell.poll()
    assert [notice.failed for notice in notices] == [True]


def test_a_damaged_database_gives_one_dialog_and_is_left_alone(qapp, services, monkeypatch):
    services.paths.home.mkdir()
    services.paths.database.write_bytes(b"not a database" * 100)
    dialog = Mock(return_value=Mock(exec=lambda: 0))
    monkeypatch.setattr(launch, "fault_dialog", dialog)
    with pytest.raises(StorageError):
        launch.open_shell(services, Mock(), "open")
    dialog.assert_called_once()
    assert "damaged" in dialog.call_args.args[0]
    assert services.paths.database.read_bytes() == b"not a database" * 100


def test_a_fault_at_the_start_is_shown_in_the_chosen_theme(qapp, services, monkeypatch):
    services.settings.update(theme="dark")
    monkeypatch.setattr(launch, "Shell", Mock(side_effect=StorageError("Busy.")))
    monkeypatch.setattr(launch.Dialog, "exec", lambda _: 0)
    with pytest.raises(StorageError):
        launch.open_shell(services, Mock(), "open")
    assert theme.is_dark()
