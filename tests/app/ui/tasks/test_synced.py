import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from deskhand_tools.tasks import lists
from tests.support.dav_server import DavServer, todo


@pytest.fixture
def dav(tmp_path, workspace):
    with DavServer(tmp_path) as server:
        server.add_calendar("Work", "VTODO")
        server.put(todo("a", "Audit", "DUE;VALUE=DATE:20261021"))
        server.connect(workspace)
        yield server


@pytest.fixture
def page(user, dav, read):
    page = user.visit("tasks")
    page.show_view(read(lists.find, "Work"))
    user.settle()
    return page


def test_a_declined_line_comes_back_and_an_approved_one_is_sent(user, page, dav):
    user.fill("Add a task", "Call the bank")
    QTest.keyClick(page.line, Qt.Key_Return)
    user.settle()
    user.dialog().reject()
    user.settle()
    assert (page.line.text(), dav.writes) == ("Call the bank", [])
    QTest.keyClick(page.line, Qt.Key_Return)
    user.approve()
    assert dav.titles() == ["Audit", "Call the bank"]


def test_ticking_off_and_undoing_it_ask(user, page, dav):
    task = next(line.task for line in page.tasks.lines if line.task)
    page.tasks.toggled.emit(task)
    user.settle()
    user.dialog().reject()
    user.settle()
    assert (page.tasks.ticking, dav.writes) == (set(), [])
    page.tasks.toggled.emit(task)
    user.approve()
    assert "STATUS:COMPLETED" in dav.events()["a"]
    user.click("Undo")
    user.approve()
    assert "STATUS:COMPLETED" not in dav.events()["a"]
