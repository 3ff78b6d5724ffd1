"""The Tab key's order, and the arrows in a group."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from deskhand.ui.kit.controls import Button, LineEdit, Segmented, Switch
from deskhand.ui.kit.dialogs import Dialog, form
from deskhand.ui.kit.layout import column, frame, row, scrolled
from deskhand.ui.kit.text import Label


def press(window, key, times=1):
    names = []
    for _ in range(times):
        QTest.keyClick(window.focusWidget(), key)
        names.append(window.focusWidget().accessibleName())
    return names


def test_tab_follows_the_layouts_both_ways(window):
    dialog = Dialog(window, "Order")
    dialog.add_button("Save", dialog.accept)
    last, off, first = LineEdit("Last"), Button("Off"), LineEdit("First")
    off.setEnabled(False)
    part = frame(row(Button("Before the proxy"), off, last))
    part.setFocusProxy(last)
    size = Segmented("Size", {1: "Small", 2: "Large"}, 2)
    long = scrolled(column(Label("line\n" * 200)), "Notes")
    dialog.body.addLayout(column(form(("First", first), ("Size", size)), part, long))
    dialog.open()
    first.setFocus()
    order = ["Large", "Before the proxy", "Last", "Notes", "Save"]
    assert press(dialog, Qt.Key.Key_Tab, 6) == [*order, "First"]
    assert press(dialog, Qt.Key.Key_Backtab, 5) == order[::-1]


def test_a_control_that_is_hidden_hands_the_focus_to_the_next(window, user):
    dialog, fields = Dialog(window, "Order"), [LineEdit(name) for name in "ABC"]
    dialog.body.addLayout(column(*fields))
    dialog.open()
    user.wait(dialog.isActiveWindow)
    fields[1].setFocus()
    fields[1].hide()
    assert dialog.focusWidget() is fields[2]


def test_the_arrows_turn_the_pages_and_keep_the_focus(window, user):
    user.visit("assistant")
    user.wait(window.isActiveWindow)
    user.find("Assistant", window.findChild(QWidget, "rail")).setFocus()
    press(window, Qt.Key.Key_Down)
    user.wait(lambda: window.current() is window.page("calendar"))
    assert window.focusWidget().accessibleName() == "Calendar"


def test_only_the_users_changes_are_told_and_each_once(window, user):
    switch, size, told = Switch("On"), Segmented("Size", {1: "Small", 2: "Large"}), []
    switch.clicked.connect(lambda on: told.append(on))
    size.chosen.connect(told.append)
    dialog = Dialog(window, "Changes")
    dialog.body.addLayout(row(switch, size))
    dialog.open()
    switch.setChecked(True)
    size.set_value(2)
    user.click("On")
    user.click("Small")
    assert told == [False, 1]
    switch.toggle()  # As a screen reader does.
    user.find("Large").toggle()
    user.settle()
    assert told == [False, 1, True, 2]
