import pytest

from deskhand_tools.mail import drafts


@pytest.fixture
def recipients(workspace):
    def read():
        with workspace.reading() as ctx:
            return [party.address for draft in drafts.list_all(ctx) for party in draft.to]

    return read


@pytest.mark.parametrize(
    "value", ["12:30", "2026-10-23T12:30", "2026-10-30T12:30", "2024-01-01T09:00", "tomorrow", ""]
)
def test_the_users_time_wins(ask, engine, events, value):
    engine.will_call("create_event", title="Lunch", when=value)
    ask("on friday put lunch in at 12:30")
    assert events() == ["Lunch Fri 23 12:30"]


def test_a_time_that_fits_neither_of_two_is_asked_about(ask, engine, events):
    engine.will_call("create_event", title="Swim", when="2026-10-25T08:00")
    assert ask("swim tuesday 7am or friday 6pm")["question"]
    assert events() == []


@pytest.mark.parametrize("rest", [", move the swim to 6pm", ". Please push the swim to 6pm"])
def test_a_day_does_not_take_the_hour_of_another_things_move(ask, engine, call, rest):
    call("create_event", title="Choir", when="thursday 9am")
    engine.will_call("list_events", when="Thursday")
    assert "Choir" in ask(f"show me Thursday{rest}")["shown"]


def test_a_time_from_a_result_is_accepted(ask, engine, events):
    engine.will_call("find_free_time", when="thursday", length="1 hour")
    engine.will_call("create_event", title="Planning", when="2026-10-22T09:00")
    ask("find an hour on thursday and book planning then")
    assert events() == ["Planning Thu 22 09:00"]


@pytest.mark.parametrize(
    ("request_", "value", "expected"),
    [
        ("move thursday's standup to 10", "thursday 10", "Standup Thu 22 10:00"),
        ("move the standup on thursday to 10", "10", "Standup Thu 22 10:00"),
        ("move the standup from 9:15 to 11", "from 9:15 to 11", "Standup Tue 20 11:00"),
        ("delay the standup by 30 minutes", "30 minutes", "Standup Tue 20 09:45"),
    ],
)
def test_old_and_new_times_are_told_apart(ask, engine, call, events, request_, value, expected):
    call("create_event", title="Standup", when="every tuesday and thursday 9:15 until Oct 23")
    engine.will_call("change_event", event="standup", when=value)
    ask(request_)
    assert [event for event in events() if "09:15" not in event] == [expected]


@pytest.mark.parametrize("target", ["Physio", "everything", "e1"])
def test_nothing_is_deleted_that_the_user_did_not_name(ask, engine, call, events, target):
    call("create_event", title="Physio", when="tuesday 10am")
    engine.will_call("delete_events", event=target)
    answer = ask("cancel the piano tuner")
    assert (events(), answer["pending"]) == (["Physio Tue 20 10:00"], [])


def test_an_invented_address_is_never_used(ask, engine, call, recipients):
    call("add_contact", name="Ines Roque", email="ines@example.org")
    engine.will_call("draft_email", to="ines.roque@example.com", body="Hello")
    engine.will_call("draft_email", to="Ines", body="Hello")
    ask("write to Ines saying hello")
    assert recipients() == ["ines@example.org"]


def test_the_model_cannot_pick_between_two_people(ask, engine, call, recipients):
    call("add_contact", name="Sam Ortiz", email="ortiz@example.org")
    call("add_contact", name="Sam Weir", email="weir@example.org")
    engine.will_call("draft_email", to="weir@example.org", body="Hello")
    assert ask("write to Sam saying hello")["question"]
    ask("Ortiz")
    assert recipients() == ["ortiz@example.org"]


def test_a_pronoun_means_the_person_just_named(ask, engine, call, recipients):
    call("add_contact", name="Ines Roque", email="ines@example.org")
    engine.will_call("create_event", title="Coffee with Ines", when="friday 3pm")
    ask("coffee with Ines friday 3pm")
    engine.will_call("draft_email", to="her", body="See you there")
    ask("write to her: see you there")
    assert recipients() == ["ines@example.org"]


def test_an_invented_place_is_left_out(ask, engine):
    engine.will_call("create_event", title="Lunch", when="friday noon", location="Main Office")
    assert "location" not in ask("lunch friday noon")["steps"][0]["arguments"]


def test_a_length_inside_the_period_is_what_is_sought(call):
    card = call("find_free_time", when="90 minutes on thursday").card
    assert card.text() == "Free for 1 hour 30 minutes or more: Thu 22 Oct, 09:00 to 17:00, 8 hours"


def test_that_day_is_the_last_results(ask, engine, events):
    engine.will_call("create_event", title="Regatta", when="saturday 3pm")
    ask("regatta saturday 3pm")
    engine.will_call("create_event", title="Rigging", when="at 1pm")
    ask("add rigging at 1pm the same day")
    assert events()[0] == "Rigging Sat 24 13:00"


def test_a_request_to_repeat_never_becomes_a_single_event(ask, engine, events):
    engine.will_call("create_event", title="Choir", when="tuesday 7pm")
    assert ask("add choir tuesday 7pm, recurring")["question"]
    ask("weekly")
    assert events()[:2] == ["Choir Tue 20 19:00", "Choir Tue 27 19:00"]


def test_after_a_list_it_is_asked_about_and_a_place_is_understood(ask, engine, call, events):
    call("create_event", title="Physio", when="tuesday 10am")
    call("create_event", title="Choir", when="tuesday 7pm")
    engine.will_call("list_events", when="tuesday")
    ask("what is on tuesday")
    engine.will_call("delete_events", event="it")
    assert ask("cancel it")["question"]
    engine.will_call("delete_events", event="the second one")
    ask("please cancel the second one")
    assert events() == ["Physio Tue 20 10:00"]


def test_an_event_is_found_on_a_later_day_of_that_number(call, events):
    call("create_event", title="Graduation", when="2026-11-02T10:00")
    call("create_event", title="Regatta", when="2026-12-02T10:00")
    assert call("delete_events", event="regatta", when="the 2nd").card.headline == "Event deleted"
    assert events() == ["Graduation Mon 02 10:00"]


def test_many_deletions_cannot_slip_past_one_at_a_time(ask, engine, call, events):
    for number in range(1, 6):
        call("create_event", title=f"Talk {number}", when=f"friday {number}pm")
    engine.will_call("list_events", when="friday")
    for number in range(1, 6):
        engine.will_call("delete_events", event=f"e{number}")
    assert len(ask("clear friday")["pending"]) == 2
    assert events() == ["Talk 4 Fri 23 16:00", "Talk 5 Fri 23 17:00"]


def test_a_look_up_that_leaves_out_the_day_goes_back_to_the_model(ask, engine):
    engine.will_call("find_free_time", when="between 1pm and 4pm", length="two hours")
    engine.will_call("find_free_time", when="friday 1pm to 4pm", length="two hours")
    shown = ask("I need two hours on friday between 1pm and 4pm")["shown"]
    assert "Fri 23 Oct, 13:00 to 16:00" in shown


def test_a_day_alone_clears_it_only_if_the_user_said_so(ask, engine, call, events):
    call("create_event", title="Physio", when="friday 10am")
    engine.will_call("create_event", title="Swim", when="every day at 7am until Oct 23")
    ask("swim every day at 7am until Oct 23")
    engine.will_call("delete_events", when="Friday's")
    ask("drop Friday's")
    assert [event for event in events() if "Fri" in event] == ["Physio Fri 23 10:00"]


def test_waking_is_in_the_morning(ask, engine):
    engine.will_call("set_alarm", when="at 6")
    assert "Tue 20 Oct, 06:00" in ask("get me up at 6")["shown"]


def test_a_message_gets_no_hour_that_nobody_gave(ask, engine, call):
    call("add_contact", name="Ines Roque", email="ines@example.org")
    engine.will_call("draft_email", to="Ines", body="I have the van. See you at 3pm.")
    engine.will_call("draft_email", to="Ines", body="I have the van.")
    assert "3pm" not in ask("write to Ines that I have the van")["shown"]


def test_a_message_to_one_of_two_listed_people_goes_to_both(ask, engine, call, recipients):
    call("add_contact", name="Odile Marchand", email="odile@example.org")
    call("add_contact", name="Bruno Vale", email="bruno@example.org")
    engine.will_call("draft_email", to="Odile", body="The hall is booked.")
    ask("draft a mail to Odile and Bruno that the hall is booked")
    assert recipients() == ["odile@example.org", "bruno@example.org"]


def test_a_name_that_begins_the_message_is_no_recipient(ask, engine, call, recipients):
    call("add_contact", name="Odile Marchand", email="odile@example.org")
    call("add_contact", name="Bruno Vale", email="bruno@example.org")
    engine.will_call("draft_email", to="Odile", body="Bruno has the key.")
    ask("draft a mail to Odile, Bruno has the key")
    assert recipients() == ["odile@example.org"]


def test_a_letters_placeholder_is_left_out(ask, engine):
    engine.will_call("draft_email", to="kim@example.org", body="The key fits. Best, [Your Name]")
    (step,) = ask("draft to kim@example.org that the key fits")["steps"]
    assert step["arguments"]["body"] == "The key fits. Best"


def test_that_day_with_no_day_in_sight_is_asked_about(ask, engine):
    engine.will_call("set_reminder", text="Bring cash", when="at 9am")
    assert "which day" in ask("remind me at 9am that day to bring cash")["shown"]


def test_that_morning_is_the_day_of_the_thing_before_it(ask, engine):
    engine.will_call("create_event", title="Ferry", when="saturday 11am")
    engine.will_call("set_reminder", text="Pack", when="at 8")
    assert (
        "Sat 24 Oct, 08:00"
        in ask("ferry saturday 11am, remind me at 8 that morning to pack")["shown"]
    )


def test_a_time_that_is_taken_back_in_mid_sentence_is_replaced(ask, engine, events):
    engine.will_call("create_event", title="Sauna", when="friday at 5pm")
    ask("sauna friday at 5pm no 6pm with the others")
    assert events() == ["Sauna Fri 23 18:00"]


def test_a_second_thing_does_not_get_the_first_ones_title(ask, engine, events):
    engine.will_call("create_event", title="Oboe lesson", when="friday 4pm")
    engine.will_call("create_event", title="Oboe lesson", when="saturday 2pm")
    engine.will_call("create_event", title="Tuba lesson", when="saturday 2pm")
    ask("oboe lesson friday 4pm, tuba lesson saturday 2pm")
    assert events() == ["Oboe lesson Fri 23 16:00", "Tuba lesson Sat 24 14:00"]


def test_a_reminder_of_an_event_with_no_time_is_no_task(ask, engine, call):
    call("create_event", title="Recital", when="friday 4pm")
    engine.will_call("set_reminder", text="Recital")
    assert ask("remind me about the recital")["question"]


@pytest.mark.parametrize("place", ["studio 2", "the Annex"])
def test_news_of_a_place_moves_nothing_to_the_present(ask, engine, call, events, place):
    call("create_event", title="Recital", when="friday 4pm")
    engine.will_call("change_event", event="recital", when="now", location=place)
    assert place in ask(f"the recital is in {place} now")["shown"]
    assert events() == ["Recital Fri 23 16:00"]


def test_a_part_of_the_day_alone_corrects_the_hour(ask, engine):
    engine.will_call("set_alarm", when="friday 6:20pm")
    ask("alarm friday 6:20pm")
    engine.will_call("change_alarm", alarm="it", when="for morning")
    assert "Fri 23 Oct, 06:20" in ask("argh it should be morning")["shown"]


def test_a_weekday_of_a_series_never_costs_the_day_in_focus(ask, engine, events):
    engine.will_call("create_event", title="Drill", when="every weekday at 4pm")
    ask("add drill every weekday at 4pm")
    engine.will_call("delete_events", event="e1-20261019", when="on wednesdays")
    ask("drop it on wednesdays")
    assert "Drill Mon 19 16:00" in events()


def test_a_name_and_then_its_address_make_one_message(ask, engine, call, recipients):
    call("add_contact", name="Bruno Vale", email="bruno@example.org")
    engine.will_call("draft_email", to="Bruno", body="Both keys fit.")
    engine.will_call("draft_email", to="bruno@example.org", body="Both keys fit.")
    ask("draft a mail to Bruno that both keys fit")
    assert recipients() == ["bruno@example.org"]
