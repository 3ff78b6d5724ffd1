"""What a window must be to a screen reader and to the keyboard."""

from PySide6.QtCore import SIGNAL, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QKeySequenceEdit,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QScrollArea,
    QTextEdit,
    QWidget,
)

from deskhand.ui.kit.checkable import Checkable

ROLES = {
    QAbstractItemView: ("list", "list box"),
    QAbstractSpinBox: ("spin button",),
    QComboBox: ("combo box",),
    QLineEdit: ("text", "password text"),
    QPlainTextEdit: ("text",),
    QTextEdit: ("text",),
    QProgressBar: ("progress bar",),
}
# Their inner widgets are worked through them.
COMPOUND = (QAbstractItemView, QAbstractSpinBox, QComboBox, QKeySequenceEdit, QLineEdit)
MOST_VISITS = 5  # A date field takes Tab once for each of its parts.


def node_id(widget):
    return QAccessible.uniqueId(QAccessible.queryAccessibleInterface(widget))


def controls(window):
    """The widgets in sight that a user can work."""
    shown = (w for w in window.findChildren(QWidget) if w.isVisible() and w.window() is window)
    return [w for w in shown if _roles(w) or _takes_tab(w) or _takes_clicks(w)]


def faults(window, widgets, nodes):
    """Compare some controls of a window with the nodes that the accessibility bus gave."""
    by_id = {node["id"]: node for node in nodes}
    if not by_id.get(node_id(window), {}).get("name"):
        yield f"{_describe(window)} is not on the bus under a title"
    for widget in widgets:
        for fault in _faults_of(widget, by_id.get(node_id(widget))):
            yield f"{_describe(widget)} {fault}"
    for widget in _out_of_reach(window, widgets):
        yield f"{_describe(widget)} cannot be reached with Tab"


def _out_of_reach(window, widgets):
    """Press Tab from the window's start, until it has reached them all, comes round or sticks."""
    left = [w for w in widgets if w.isEnabled() and not isinstance(w, QProgressBar)]
    left = [w for w in left if not isinstance(w.parent(), COMPOUND)]
    if before := window.focusWidget():
        before.clearFocus()
    stops = []
    while left and max(map(stops.count, stops), default=0) < MOST_VISITS:
        QTest.keyClick(window.focusWidget() or window, Qt.Key.Key_Tab)
        stops.append(reached := window.focusWidget())
        # Tab stops at one of a group, and the arrows go on from there.
        group = reached.group() if isinstance(reached, QAbstractButton) else None
        done = group.buttons() if group else [reached]
        left = [w for w in left if w not in done and (w.focusProxy() or w) not in done]
    if before:
        before.setFocus()
    return left


def _faults_of(widget, node):
    if node is None:
        if not isinstance(widget.parent(), QAbstractSpinBox):  # Which speaks for its own text.
            yield "is not on the bus"
        return
    if node["role"] not in _roles(widget) and not isinstance(
        widget, QScrollArea | QKeySequenceEdit
    ):
        yield f"has the role {node['role']!r}"
    if not any(letter.isalnum() for letter in node.get("label", node["name"])):
        yield "has no name"
    if not all(name.strip() for name in node.get("rows", ())):
        yield "has a row with no name"
    if _ignores_screen_readers(widget):
        yield "acts only on a click, which a screen reader does not give: it needs Checkable"


def _roles(widget):
    if not isinstance(widget, QAbstractButton):
        return next((roles for kind, roles in ROLES.items() if isinstance(widget, kind)), ())
    if not widget.isCheckable():
        return ("push button", "button")
    is_one_of_many = widget.autoExclusive() or (widget.group() and widget.group().exclusive())
    return ("radio button",) if is_one_of_many else ("check box",)


def _ignores_screen_readers(widget):
    if not isinstance(widget, QAbstractButton) or isinstance(widget, Checkable):
        return False
    signals = (SIGNAL("clicked()"), SIGNAL("clicked(bool)"))
    return widget.isCheckable() and any(map(widget.receivers, signals))


def _takes_tab(widget):
    return widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()


def _takes_clicks(widget):
    """Whether it is a control of our own making: it takes clicks, and is no card that scrolls."""
    ours = (kind for kind in type(widget).__mro__ if kind.__module__.startswith("deskhand."))
    has_handler = any({"mousePressEvent", "mouseReleaseEvent"} & set(vars(kind)) for kind in ours)
    return has_handler and not widget.findChildren(QScrollArea)


def _describe(widget):
    owner = widget
    while (owner and not type(owner).__module__.startswith("deskhand.ui.")) or _is_kit(owner):
        owner = owner.parent()
    name = widget.accessibleName() if widget else ""
    return f"{type(widget).__name__} {name!r} in {type(owner).__name__}"


def _is_kit(widget):
    return type(widget).__module__.startswith("deskhand.ui.kit") and not widget.isWindow()
