from dataclasses import replace
from datetime import date, datetime

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QAccessible, QContextMenuEvent, QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from deskhand.ui.calendar.editor.dialog import EventEditor
from deskhand.ui.calendar.grids import pictures
from deskhand.ui.kit import theme

ALT = Qt.KeyboardModifier.AltModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier
REVIEW = ("Review", "20 10:00", "20 11:00")


def save_as(desk, title):
    desk.type("Title", title)
    desk.keys("Return", on=desk.user.find("Title"))


def test_a_click_creates_an_event_of_the_usual_length(desk, shell):
    shell.update_settings(preferences=replace(shell.settings.preferences, event_minutes=45))
    desk.click(desk.point("21 14:40"))
    save_as(desk, "Haircut")
    assert desk.stored() == [("Haircut", "21 14:30", "21 15:15")]
    assert desk.week.selected_event().title == "Haircut"


def test_a_drag_upwards_creates_the_range_it_covers(desk):
    desk.drag(desk.point("22 12:20"), desk.point("22 10:05"))
    save_as(desk, "Workshop")
    assert desk.stored() == [("Workshop", "22 10:00", "22 12:30")]


def test_dragging_moves_with_snapping_and_undo_takes_it_back(desk, user):
    desk.add(*REVIEW)
    desk.drag(desk.point("20 10:30"), desk.point("22 13:49"))
    assert desk.stored() == [("Review", "22 13:15", "22 14:15")]
    user.click("Undo")
    assert desk.stored() == [REVIEW]


def test_a_drag_across_days_keeps_a_time_that_is_off_the_grid(desk):
    desk.add("Train", "20 10:08", "20 11:08")
    desk.drag(desk.point("20 10:30"), desk.point("25 10:34"))
    assert desk.stored() == [("Train", "25 10:08", "25 11:08")]


def test_either_edge_resizes(desk):
    desk.add(*REVIEW)
    desk.drag(desk.point("20 10:57"), desk.point("20 12:28"))
    desk.drag(desk.point("20 10:03"), desk.point("20 09:32"))
    assert desk.stored() == [("Review", "20 09:30", "20 12:30")]


def test_escape_cancels_a_drag(desk, user):
    desk.add(*REVIEW)
    desk.drag(desk.point("20 10:30"), desk.point("21 15:00"), key=Qt.Key.Key_Escape)
    assert (desk.stored(), desk.week.ghost, user.dialog()) == ([REVIEW], None, None)


def test_the_hours_scroll_under_a_drag_that_leaves_them(desk, user):
    desk.add(*REVIEW)
    bar, viewport = desk.week.verticalScrollBar(), desk.week.viewport()
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=desk.point("20 10:30"))
    QTest.mouseMove(viewport, QPoint(desk.point("20 10:30").x(), 5))
    user.wait(lambda: bar.value() == 0)
    assert desk.week.ghost.start < desk.time("20 01:00")


def test_a_read_only_event_refuses_every_change(desk, user):
    desk.add(*REVIEW, notes="Bring the plan.")
    desk.put_in_account(read_only=True)
    desk.drag(desk.point("20 10:30"), desk.point("21 15:00"))
    desk.keys("Delete")
    desk.keys("Right", modifier=ALT)
    assert ["read-only" in notice.text for notice in desk.notices] == [True] * 3
    desk.keys("Return")
    assert "Bring the plan." in user.reads()
    assert not user.find_all("Edit")
    assert desk.stored() == [REVIEW]


def test_a_move_in_an_account_waits_for_approval(desk, user):
    desk.add(*REVIEW)
    desk.put_in_account()
    desk.drag(desk.point("20 10:30"), desk.point("21 10:30"))
    user.decline()
    assert (desk.stored(), desk.week.ghost) == ([REVIEW], None)
    desk.drag(desk.point("20 10:30"), desk.point("21 10:30"))
    user.approve()
    assert desk.stored() == [("Review", "21 10:00", "21 11:00")]


@pytest.mark.parametrize(
    ("answer", "starts"),
    [
        ("This event", ["19 10:00", "20 12:00", "21 10:00"]),
        ("This and following events", ["19 10:00", "20 12:00", "21 12:00"]),
        ("All events", ["19 12:00", "20 12:00", "21 12:00"]),
    ],
)
def test_moving_one_of_a_series_asks_how_much(desk, user, answer, starts):
    desk.add("Drill", "19 10:00", "19 11:00", rrule="FREQ=DAILY;COUNT=3")
    desk.drag(desk.point("20 10:30"), desk.point("20 12:30"))
    desk.tick(answer)
    user.click("Change")
    assert [start for _, start, _ in desk.stored()] == starts


@pytest.mark.parametrize(
    ("answer", "days"),
    [("This event", [19, 21]), ("This and following events", [19]), ("All events", [])],
)
def test_deleting_one_of_a_series_asks_how_much(desk, user, answer, days):
    desk.add("Drill", "19 10:00", "19 11:00", rrule="FREQ=DAILY;COUNT=3")
    desk.click(desk.point("20 10:30"))
    desk.keys("Delete")
    user.click("Cancel")
    assert len(desk.events()) == 3
    desk.keys("Delete")
    desk.tick(answer)
    user.click("Delete")
    assert [one.start.day for one in desk.events()] == days


def test_overlaps_sit_side_by_side_and_a_night_has_two_parts(desk):
    desk.add(*REVIEW)
    desk.add("Call", "20 10:30", "20 11:30")
    desk.add("Ferry", "22 18:00", "23 09:00")
    desk.add("Party", "24 19:00", "25 00:00")
    [review], [call] = desk.areas("Review"), desk.areas("Call")
    assert review.right() < call.left()
    evening, morning = desk.areas("Ferry")
    assert evening.contains(desk.point("22 18:30"))
    assert morning.contains(desk.point("23 08:45"))
    assert len(desk.areas("Party")) == 1


def test_hours_are_level_on_the_day_the_clocks_change(desk):
    desk.add("Swim", "24 10:00", "24 11:00", rrule="FREQ=DAILY;COUNT=2")
    saturday, sunday = desk.areas("Swim")
    assert (saturday.top(), saturday.height()) == (sunday.top(), sunday.height())
    assert list(desk.week.data.clock_changes) == [date(2026, 10, 25)]


def test_the_now_line_follows_the_clock_and_work_is_set_apart(desk, user, clock):
    def colour(text):
        return desk.week.viewport().grab().toImage().pixelColor(desk.point(text))

    clock.frozen = datetime(2026, 10, 19, 13, 20)
    user.settle()
    assert colour("19 13:20") == theme.colour("danger")
    assert colour("20 13:20") == theme.colour("surface")
    assert colour("20 18:20") == colour("24 13:20") != theme.colour("surface")


def test_the_all_day_row_creates_moves_and_stretches(desk):
    def above(day):
        return QPoint(desk.point(f"{day} 10:00").x(), 48)

    desk.drag(above(20), above(21))
    save_as(desk, "Fair")
    [bar] = desk.areas("Fair")
    desk.drag(QPoint(above(20).x(), bar.center().y()), above(22))
    [bar] = desk.areas("Fair")
    desk.drag(QPoint(bar.right() - 1, bar.center().y()), above(24))
    assert desk.stored() == [("Fair", "22", "25")]


def test_the_month_creates_and_moves_across_a_clock_change(desk, user):
    user.click("Month")
    month = desk.month
    desk.click(month.day_area(desk.time("21")).center(), month)
    save_as(desk, "Tax")
    desk.drag(desk.areas("Tax", month)[0].center(), month.day_area(desk.time("29")).center(), month)
    assert desk.stored() == [("Tax", "29 09:00", "29 10:00")]


def test_what_does_not_fit_is_counted_and_can_be_reached(desk, user):
    for number in range(14):
        desk.add(f"Talk {number}", "21 10:00", "21 11:00")
    for name, grid in (("Week", desk.week), ("Month", desk.month)):
        user.click(name)
        [more] = [spot for spot in grid.spots if spot.more]
        assert more.more + len(grid.spots) - 1 == 14
    desk.click(more.area.center(), desk.month)
    assert desk.week.data.days == [desk.time("21")]
    desk.click(desk.week.area_of(next(s for s in desk.week.spots if s.more)).center())
    assert desk.page.listing.isVisible()
    assert desk.page.listing.model().rowCount() == 14


def test_a_week_too_full_for_one_paint_is_finished_by_the_next(desk, user, monkeypatch):
    desk.add("Drill", "19 10:00", "19 11:00", rrule="FREQ=DAILY")
    drawn = []
    monkeypatch.setattr(pictures, "MOST_AT_ONCE", 1)
    monkeypatch.setattr(desk.week, "draw_event", lambda _, spot, *rest: drawn.append(spot.day))
    user.click("Next")
    user.wait(lambda: set(desk.week.data.days) <= set(drawn))
    assert len(drawn) == 7


def test_keys_walk_the_days_and_create(desk):
    desk.keys(*["Right"] * 8, "Down", "Down", "Return")
    save_as(desk, "Physio")
    assert desk.stored() == [("Physio", "27 10:00", "27 11:00")]
    desk.keys("T")
    assert desk.week.data.days[0] == desk.time("19")


def test_keys_walk_the_events_then_edit_and_delete(desk, user):
    desk.add(*REVIEW)
    desk.add("Late", "21 23:00", "21 23:30")
    desk.keys("Space", "Down")
    assert not desk.areas("Late")[0].isEmpty()
    desk.keys("Up", "Return")
    assert user.find("Title").text() == "Review"
    desk.keys("Escape", on=user.dialog())
    desk.keys("Delete")
    assert [one.title for one in desk.events()] == ["Late"]


def test_keys_move_and_resize_as_one_change(desk, user):
    desk.add(*REVIEW)
    desk.keys("Space")
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Down):
        QTest.keyPress(desk.week, key, ALT)
    QTest.keyRelease(desk.week, Qt.Key.Key_Alt)
    user.settle()
    assert (desk.stored(), len(desk.notices)) == ([("Review", "21 10:30", "21 11:30")], 1)
    desk.keys("Down", modifier=ALT | SHIFT)
    assert desk.stored() == [("Review", "21 10:30", "21 11:45")]


def test_an_event_moved_out_of_the_week_is_followed(desk):
    desk.add("Hike", "25 10:00", "25 12:00")
    desk.keys("Space")
    desk.keys("Right", modifier=ALT)
    assert desk.week.selected_event().start == desk.time("26 10:00")


def test_a_double_click_edits_and_the_menu_deletes(desk, user):
    desk.add(*REVIEW)
    point, viewport = desk.point("20 10:30"), desk.week.viewport()
    QTest.mouseDClick(viewport, Qt.MouseButton.LeftButton, pos=point)
    user.wait(lambda: user.dialog(EventEditor))
    user.click("Cancel")
    asked = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, viewport.mapToGlobal(point))
    QApplication.sendEvent(viewport, asked)
    desk.keys("Up", "Return", on=QApplication.activePopupWidget())
    assert desk.stored() == []


def test_a_screen_reader_finds_each_event_with_its_place_and_clash(desk):
    desk.add(*REVIEW, location="Room 2")
    desk.add("Call", "20 10:30", "20 11:30")
    grid = QAccessible.queryAccessibleInterface(desk.week)
    children = {grid.child(n).text(QAccessible.Text.Name): n for n in range(grid.childCount())}
    name = "Review, Tue 20 Oct, 10:00 to 11:00, Room 2, Personal, Clashes with Call"
    assert grid.child(children[name]).rect().size() == desk.areas("Review")[0].size()
    assert "Wed 21 Oct" in children
    desk.keys("Space")
    assert desk.week.currentIndex().data() == name


def test_a_tooltip_shows_markup_as_text(desk):
    desk.add("<img src=x> & co", *REVIEW[1:])
    point = desk.point("20 10:30")
    QApplication.sendEvent(desk.week.viewport(), QHelpEvent(QEvent.Type.ToolTip, point, point))
    assert "&lt;img src=x&gt; &amp; co" in QToolTip.text()
    QToolTip.hideText()
