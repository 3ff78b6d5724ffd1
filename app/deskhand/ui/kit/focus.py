"""The order in which Tab goes through a window: that of its layouts, and so of reading.

Qt's own order is that in which widgets were made. It also jumps from a page to the page's focus
proxy, which leaves out every control in between.
"""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QButtonGroup, QLayout, QScrollArea, QWidget

DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


def move_focus(window: QWidget, forward: bool) -> bool:
    """Do the work of a window's `focusNextPrevChild`."""
    current = window.focusWidget()
    order = list(_in_reading_order(window, current))[:: 1 if forward else -1]
    after = order.index(current) + 1 if current in order else 0
    group = _group_of(current)
    for widget in order[after:] + order[:after]:
        if _is_stop(widget) and not (group and _group_of(widget) is group):
            window.setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
            reason = Qt.FocusReason
            widget.setFocus(reason.TabFocusReason if forward else reason.BacktabFocusReason)
            for area in window.findChildren(QScrollArea):
                if area is not widget and area.isAncestorOf(widget):
                    area.ensureWidgetVisible(widget)
            return True
    return False


def _in_reading_order(widget: QWidget, current: QWidget | None) -> Iterator[QWidget]:
    """What is in sight, and `current`, which may be giving up the focus because it was hidden."""
    yield widget
    children = (one for one in widget.findChildren(QWidget, options=DIRECT) if not one.isWindow())
    shown = [one for one in children if one.isVisible() or (current and one.isAncestorOf(current))]
    layout = widget.layout()
    placed = list(_laid_out(layout, shown)) if layout else []
    for child in dict.fromkeys(placed + shown):
        yield from _in_reading_order(child, current)


def _laid_out(layout: QLayout, widgets: list[QWidget]) -> Iterator[QWidget]:
    # Not by `itemAt`, whose Python wrappers outlive the items that Qt deletes.
    places = {layout.indexOf(widget): [widget] for widget in widgets}
    for inner in layout.findChildren(QLayout, options=DIRECT):
        places[layout.indexOf(inner)] = list(_laid_out(inner, widgets))
    for place in sorted(places.keys() - {-1}):
        yield from places[place]


def _is_stop(widget: QWidget) -> bool:
    if not (widget.isVisible() and widget.isEnabled()) or widget.focusProxy():
        return False
    if group := _group_of(widget):  # One stop for all. The arrows go on from there.
        usable = [one for one in group.buttons() if one.isVisible() and one.isEnabled()]
        return widget is max(usable, key=QAbstractButton.isChecked)
    scrolls = isinstance(widget, QScrollArea) and widget.verticalScrollBar().maximum()
    if scrolls and widget.accessibleName():
        # With no control in it, nothing else would take the keys that scroll it.
        return not any(_is_stop(one) for one in widget.findChildren(QWidget) if one.isVisible())
    return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)


def _group_of(widget: QWidget | None) -> QButtonGroup | None:
    return widget.group() if isinstance(widget, QAbstractButton) else None
