from datetime import date, datetime

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from deskhand.ui.tasks import form_values
from deskhand.ui.tasks.due import DueTasks
from deskhand.ui.tasks.page import AT_A_TIME
from deskhand.ui.tasks.views import Smart
from deskhand_tools.tasks import due_dates, lists, rows, store
from deskhand_tools.tasks.task import Fields, Priority


def titles(page):
    return [line.title for line in page.tasks.lines]


def circle(page, title):
    area = page.tasks.visualRect(page.tasks.spoken.index(titles(page).index(title)))
    return page.tasks.viewport(), Qt.LeftButton, Qt.NoModifier, QPoint(20, area.center().y())


def test_a_typed_line_becomes_a_task_with_its_date_list_and_priority(user, read, write):
    write(lists.add, "Home")
    page = user.visit("tasks")
    assert page.state.state == "empty"
    user.fill("Add a task", "Pay rent by Friday 5pm #home !!")
    user.settle()
    assert "Due Fri 23 Oct, 17:00" in user.reads(page)
    QTest.keyClick(page.line, Qt.Key_Return)
    user.settle()
    task = read(rows.get, "t1")
    assert (task.title, task.list_name, task.priority) == ("Pay rent", "Home", Priority.MEDIUM)
    assert (f"{task.due:%d %H:%M}", task.reminders) == ("23 17:00", (task.due,))
    assert (page.line.text(), user.unnamed()) == ("", [])


@pytest.mark.parametrize("text", ["Tomorrow", "Read chapter 3", "Fix #12!", "Plan Friday's party"])
def test_words_that_are_no_due_date_stay_in_the_title(read, text):
    assert read(form_values.read_line, text, Fields("")) == Fields(text)


def test_a_click_ticks_off_one_task_even_if_doubled_and_undo_brings_it_back(user, call):
    for title, when in (("Late", "yesterday"), ("One", "today"), ("Two", "today"), ("No", "")):
        call("add_task", title=title, when=when)
    page = user.visit("tasks")
    assert titles(page) == ["Overdue", "Late", "Today", "One", "Two"]
    place = circle(page, "One")
    QTest.mouseClick(*place)
    user.settle()
    QTest.mouseDClick(*place)
    user.settle()
    assert titles(page) == ["Overdue", "Late", "Today", "Two"]
    user.click("Undo")
    user.click("Move overdue to today")
    assert titles(page) == ["Late", "One", "Two"]


def test_the_keyboard_passes_over_headings_ticks_and_deletes(user, call):
    for title, when in (("Late", "yesterday"), ("One", "today"), ("Two", "today")):
        call("add_task", title=title, when=when)
    page = user.visit("tasks")
    for key in (Qt.Key_Down, Qt.Key_Down, Qt.Key_Space, Qt.Key_Delete):
        QTest.keyClick(page.tasks, key)
        user.settle()
    assert titles(page) == ["Overdue", "Late"]
    page.show_view(Smart.DONE)
    user.settle()
    assert titles(page) == ["Today, Mon 19 Oct", "One"]


def test_the_editor_changes_only_what_was_touched(user, call, read):
    call("add_task", title="Bid", when="friday 5pm", remind="1 hour before", notes="Old")
    user.visit("tasks", "t1")
    assert (user.find("Reminder").text(), user.unnamed()) == ("1 hour before", [])
    call("change_task", task="bid", notes="From elsewhere")
    user.fill("Due", "blorp")
    user.click("Save")
    assert "blorp" in user.dialog().error.label.text()
    user.click("Next week")
    assert "Rings Mon 26 Oct, 16:00" in user.reads()
    user.click("Save")
    task = read(rows.get, "t1")
    assert (f"{task.reminders[0]:%d %H:%M}", task.notes) == ("26 16:00", "From elsewhere")


@pytest.mark.parametrize("due", [None, date(2026, 10, 23), datetime(2026, 10, 23, 17)])
@pytest.mark.parametrize("ring", ["21T08:30", "23T09:00", "23T17:00", "24T10:00"])
def test_a_reminder_is_shown_in_words_that_read_back(workspace, due, ring):
    with workspace.reading() as ctx:
        due = due.replace(tzinfo=ctx.zone) if isinstance(due, datetime) else due
        at = datetime.fromisoformat(f"2026-10-{ring}").replace(tzinfo=ctx.zone)
        words = form_values.reminder_words(at, due, ctx.phrasing)
        assert due_dates.with_reminders(ctx, Fields("A", due), words).reminders == (at,)


def test_a_list_is_added_filled_and_deleted_without_losing_its_tasks(user):
    page = user.visit("tasks")
    user.click("New list")
    user.fill("Name", "<b>Garden</b>")
    user.click("Save")
    user.fill("Add a task", "Prune")
    QTest.keyClick(page.line, Qt.Key_Return)
    user.settle()
    assert (page.view.name, titles(page)) == ("<b>Garden</b>", ["Prune"])
    user.click("Edit list")
    user.click("Delete list")
    assert (page.view, titles(page)) == (lists.INBOX, ["Prune"])


def test_the_menu_moves_a_task(user, call, read):
    call("add_task", title="Bid", when="today")
    page = user.visit("tasks")
    page.tasks.menu_requested.emit(page.tasks.lines[0].task, QPoint())
    actions = [one for menu in page.findChildren(QMenu) for one in menu.actions()]
    next(one for one in actions if one.text() == "Tomorrow").trigger()
    page.findChild(QMenu).close()
    user.settle()
    assert read(rows.get, "t1").due == date(2026, 10, 20)


def test_a_long_list_is_read_as_it_is_scrolled_and_searched_whole(user, workspace):
    with workspace.writing() as ctx:
        for number in range(AT_A_TIME + 5):
            store.add(ctx, Fields(f"Task {number}", notes="Zebra" * (number == AT_A_TIME + 4)))
    page = user.visit("tasks", "all")
    assert len(titles(page)) == AT_A_TIME
    page.tasks.scrollToBottom()
    user.settle()
    assert len(titles(page)) == AT_A_TIME + 5
    user.fill("Search tasks", "zebra")
    user.settle()
    assert titles(page) == [f"Task {AT_A_TIME + 4}"]


def test_due_tasks_and_missed_reminders_are_ticked_off_in_a_side_bar(user, shell, call, clock):
    call("set_reminder", text="Post", when="at 10am")
    call("add_task", title="Bid", when="today")
    call("add_task", title="Later", when="friday")
    clock.frozen = datetime(2026, 10, 19, 12)
    block = DueTasks(shell)
    block.show()
    user.settle()
    assert [line.title for line in block.lines] == ["Post", "Bid"]
    user.click("Done: Post", block)
    user.click("Done: Bid", block)
    assert user.reads(block) == ""
