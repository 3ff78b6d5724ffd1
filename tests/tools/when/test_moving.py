from datetime import date, datetime, timedelta

import pytest

from deskhand_tools.when import PhraseError, move


@pytest.fixture
def item(setting):
    start = datetime(2028, 5, 18, 11, 30, tzinfo=setting.now.tzinfo)
    return start, start + timedelta(minutes=45)


@pytest.mark.parametrize(
    ("phrase", "wanted"),
    {
        "make it 2": "05-18 14:00 / 05-18 14:45",
        "to 10": "05-18 10:00 / 05-18 10:45",
        "from 11:30 to 4": "05-18 16:00 / 05-18 16:45",
        "from 3 to 4": "05-18 15:00 / 05-18 16:00",
        "back two hours": "05-18 13:30 / 05-18 14:15",
        "up 15 min": "05-18 11:15 / 05-18 12:00",
        "the day after": "05-19 11:30 / 05-19 12:15",
        "Saturday, same time": "05-20 11:30 / 05-20 12:15",
        "the following Monday": "05-22 11:30 / 05-22 12:15",
        "the next afternoon": "05-19 12:00 / 05-19 12:45",
        "the next business day": "05-19 11:30 / 05-19 12:15",
        "five to four tomorrow afternoon": "05-17 15:55 / 05-17 16:40",
        "for a week from Saturday": "05-27 11:30 / 05-27 12:15",
        "to 6 June 2-3": "06-06 14:00 / 06-06 15:00",
        "to Saturday 2-3pm": "05-20 14:00 / 05-20 15:00",
        "tuesday": "05-23 11:30 / 05-23 12:15",
        "next week": "05-25 11:30 / 05-25 12:15",
        "tomorrow morning": "05-17 11:30 / 05-17 12:15",
        "until 1": "05-18 11:30 / 05-18 13:00",
        "2 hours": "05-18 11:30 / 05-18 13:30",
        "15 minutes shorter": "05-18 11:30 / 05-18 12:00",
        "all day": "05-18 / 05-19",
    }.items(),
)
def test_moves(phrase, wanted, item, setting, brief):
    assert brief(*move(phrase, *item, setting)) == wanted


@pytest.mark.parametrize(
    "phrase",
    [
        "an hour shorter",
        "every friday",
        "somewhere nice",
        "6 to 9 June",
        "from 11:30 to 4 Saturday",
    ],
)
def test_refuses(phrase, item, setting):
    with pytest.raises(PhraseError):
        move(phrase, *item, setting)


@pytest.mark.parametrize(("weekday", "day"), [("Friday", 26), ("Wednesday", 24), ("Monday", 29)])
def test_from_its_weekday_an_item_goes_to_a_near_one(weekday, day, setting):
    old = date(2028, 5, 25), date(2028, 5, 26)
    assert move(f"from Thursday to {weekday}", *old, setting)[0] == date(2028, 5, day)


def test_all_day_items_move_by_days(setting, brief):
    days = date(2028, 5, 18), date(2028, 5, 20)
    assert brief(*move("June 5", *days, setting)) == "06-05 / 06-07"
    with pytest.raises(PhraseError, match="whole days"):
        move("an hour later", *days, setting)


def test_a_floating_item_stays_floating(setting):
    moved = move("at 5", datetime(2028, 5, 18, 15), datetime(2028, 5, 18, 16), setting)
    assert moved == (datetime(2028, 5, 18, 17), datetime(2028, 5, 18, 18))
