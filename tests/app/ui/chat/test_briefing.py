"""The briefing by hand and each morning, and how a card's rows are laid out."""

from datetime import timedelta

from PySide6.QtCore import QSettings

from deskhand.ui.chat.items import Stripe
from deskhand.ui.chat.morning import MorningBriefing


def test_rows_stand_under_their_day_with_colour_and_clash(user, page, ask, engine, call):
    call("create_event", title="<b>Swim</b>", when="tomorrow 3pm", location="Lido")
    call("create_event", title="Call", when="tomorrow 3:30pm")
    call("create_event", title="Choir", when="friday 7pm")
    engine.will_call("list_events", when="this week")
    ask("what is on this week")
    lines = user.reads(page.transcript).splitlines()
    assert lines.count("Tomorrow, Tue 20 Oct") == lines.count("Fri 23 Oct") == 1
    assert {"15:00 – 16:00", "<b>Swim</b>", "Lido", "Clashes with Call"} <= set(lines)
    assert [bar.colour.isValid() for bar in page.transcript.findChildren(Stripe)] == [True] * 3


def test_brief_me_needs_no_model(user, call):
    call("create_event", title="Swim", when="today 3pm")
    page = user.visit("assistant")
    user.click("Brief me")
    assert "Today, Mon 19 Oct, has 1 event" in user.reads(page.transcript)
    assert user.unnamed() == []


def test_a_tall_card_is_shown_from_its_headline(user, page, call):
    for hour in range(10, 22):
        call(
            "create_event", title=f"Talk {hour}", when=f"today {hour}:00 for 2 hours", location="A"
        )
    user.click("Brief me")
    card = page.transcript.last_card()
    user.wait(lambda: card.height() > page.height())
    user.wait(lambda: card.visibleRegion().boundingRect().top() == 0)
    assert card.visibleRegion().boundingRect().height() > 400


def test_the_briefing_comes_once_each_morning_if_asked_for(user, page, shell, clock, tmp_path):
    told, memory = [], QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat)

    def start():
        MorningBriefing(shell, page.chat, memory, lambda title, text: told.append(text))

    def after(hours):
        clock.frozen += timedelta(hours=hours)
        user.settle()
        user.settle()
        return len(told)

    start()
    assert after(0.5) == 0
    shell.update_settings(briefing_hour=10)
    assert [after(0.25), after(0.25), after(1)] == [0, 1, 1]
    start()
    assert [after(14), after(9)] == [1, 2]
    assert told == ["Today, Mon 19 Oct, is clear", "Today, Tue 20 Oct, is clear"]
