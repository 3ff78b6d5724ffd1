"""How each screen is reached, for `screenshots`."""

from datetime import timedelta

from deskhand.desktop.timers import state
from deskhand.desktop.timers.scheduler import Waking
from deskhand.ui.accounts.connect import ConnectDialog
from deskhand.ui.accounts.forms import FORMS
from deskhand.ui.contacts.message import MessageDialog
from deskhand.ui.launch import crash_dialog, fault_dialog
from deskhand.ui.models.manager import Download
from deskhand.ui.models.server import ServerDialog
from deskhand.ui.models.welcome import WelcomeDialog
from deskhand.ui.quick_box import QuickBox
from deskhand.ui.ringing.watch import AlarmWatch
from deskhand.ui.settings.page import SECTIONS
from deskhand.ui.window.main_window import PAGES
from deskhand_models.catalog import CATALOG, DEFAULT
from deskhand_models.progress import Progress
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.core.approval import Field, Pending, Preview
from scripts import (
    account_scenes,
    day_scenes,
    meeting_scenes,
    own_tool_scenes,
    sample_data,
    voice_scenes,
)
from tests.support.scripted import ScriptedEngine, use_scripted_model


def play(studio, scratch, is_scripted):
    if is_scripted:
        first_run(studio)
    sample_data.fill(studio.shell.services, scratch)
    # As with the usual data folder. No real timer is set.
    state.save(studio.shell.services.paths.home, state.State(waking=Waking.YES))
    studio.shell.timer_changed.emit()
    if is_scripted:
        day_scenes.without_a_model(studio)
    # With a real model, nothing reads this script.
    engine = use_scripted_model(studio.shell.services) if is_scripted else ScriptedEngine()
    studio.shell.models.refresh()
    assistant(studio, engine)
    day_scenes.answers(studio, engine)
    if is_scripted:
        day_scenes.notices(studio, engine)
    quick_box(studio, engine)
    voice_scenes.play(studio)
    pages(studio)
    dialogs(studio, scratch)
    meeting_scenes.play(studio, scratch)
    own_tool_scenes.play(studio)
    ringing(studio)
    account_scenes.play(studio)


def first_run(studio):
    models, botpsy = studio.shell.models, CATALOG[DEFAULT]
    models.refresh()
    for key in [*PAGES][:-1]:
        studio.visit(key)
        studio.shoot(f"empty-{key}")
    dialog = WelcomeDialog(studio.window, studio.shell)
    dialog.open()
    studio.shoot("welcome", dialog)
    models.download = Download(
        botpsy, Progress("downloading", 310_000_000, botpsy.size, botpsy.title)
    )
    models.changed.emit()
    studio.shoot("welcome-downloading", dialog)
    models.download, models.refused = None, botpsy
    models.problem = f"The hub will not give out {botpsy.title}."
    models.changed.emit()
    studio.shoot_dialog("welcome-refused")
    models.refused, models.problem = None, ""


def assistant(studio, engine):
    page = studio.visit("assistant")

    def ask(text, tool, reasoning="", /, **arguments):
        engine.script.clear()
        engine.wanted = (tool,)
        engine.will_call(tool, reasoning, **arguments)
        page.chat.ask(text)
        studio.settle()

    studio.shoot("assistant-start")
    ask("What is on tomorrow?", "list_events", when="tomorrow")
    studio.shoot("assistant-list")
    page.create_new()
    ask("Any mail from Ines?", "search_mail", sender="Ines")
    page.create_new()
    note = {"subject": "Workshop", "body": "The agenda looks good."}
    ask("Write to Tomas that the agenda looks good", "draft_email", to="Tomas", **note)
    studio.shoot("assistant-question")
    page.create_new()
    ask(
        "Dinner with Yuki on Friday at 7:30pm at Taberna Azul",
        "create_event",
        "A dinner is an event. The day, the time and the place are all given.",
        title="Dinner with Yuki",
        when="Friday at 7:30pm",
        location="Taberna Azul",
    )
    letter = {"subject": "Friday", "body": "Our table is booked. See you there!"}
    ask("Draft Yuki a note that our table is booked", "draft_email", to="Yuki", **letter)
    task = {"text": "Buy flowers", "when": "Saturday at 9am"}
    ask("Remind me on Saturday at 9am to buy flowers", "set_reminder", **task)
    page.composer.edit.set_text("Move the optician to Thursday at 11am")
    studio.shoot("assistant")
    page.composer.edit.clear()


def quick_box(studio, engine):
    box = QuickBox(studio.shell)
    box.present()
    box.edit.set_text("Call with Noor on Friday at 9am Toronto time")
    studio.shoot("quick-typing", box)
    engine.script.clear()
    engine.wanted = ("create_event",)
    engine.will_call("create_event", title="Call with Noor", when="Friday at 9am Toronto time")
    box.edit.submit()
    studio.shoot("quick-result", box)
    box.hide()


def pages(studio):
    studio.visit("calendar")
    for view in ("Day", "Month", "Agenda", "Week"):
        studio.click(view)
        studio.shoot(f"calendar-{view.lower()}")
    calendar_details(studio)
    for key in ("mail", "tasks", "alarms", "contacts", "activity"):
        studio.visit(key)
        studio.shoot(key)
    refs = {"message": "m1", "draft": "d1", "contact": "c1", "event": "e2", "task": "t4"}
    for name, ref in refs.items():
        studio.shell.open(ref)
        studio.settle()
        (studio.shoot_dialog if studio.dialog() else studio.shoot)(f"open-{name}")
    for section in SECTIONS:
        studio.visit("settings", section)
        studio.shoot(f"settings-{section}")


def calendar_details(studio):
    page = studio.visit("calendar")
    studio.fill("Search events", "Studio")
    studio.wait(page.listing.isVisible)
    studio.shoot("calendar-search")
    studio.click("Today")
    page.calendars.edit()
    studio.shoot_dialog("new-calendar")
    with studio.shell.services.workspace.reading() as ctx:
        page.changes.delete(agenda.search(ctx, "Stand-up")[0])
    studio.shoot_dialog("delete-series")
    page.create_new()
    studio.wait(studio.dialog)
    studio.click("Save")
    studio.shoot_dialog("new-event-refused")


def dialogs(studio, scratch):
    new = {"calendar": "event", "mail": "email", "alarms": "alarm", "contacts": "contact"}
    for key, name in new.items():
        studio.visit(key).create_new()
        studio.shoot_dialog(f"new-{name}")
    studio.visit("alarms")
    for name in ("timer", "reminder"):
        studio.click(f"New {name}")
        studio.shoot_dialog(f"new-{name}")
    studio.visit("tasks")
    studio.click("New list")
    studio.shoot_dialog("new-list")
    MessageDialog(studio.shell, "Yuki Mori", "@yuki:example.com").open()
    studio.shoot_dialog("new-message")
    ServerDialog(studio.shell).open()
    studio.shoot_dialog("connect-server")
    account_scenes.connect_address(studio)
    for kind in FORMS:
        ConnectDialog(studio.shell, kind).open()
        studio.shoot_dialog(f"connect-{kind}")
    fields = (
        Field("To", "Yuki Mori <yuki@example.com>", "to"),
        Field("Subject", "Friday", "subject"),
        Field("Message", "Our table is booked. See you there!", "body", long=True),
    )
    preview = Preview("Send this email?", "Send email", "me@harbour.example", fields)
    dialog = studio.shell.review(Pending(0, "send_email", preview))
    studio.wait(dialog.approve.isEnabled)
    studio.shoot_dialog("approval")
    broken = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:Undated\nEND:VEVENT\nEND:VCALENDAR\n"
    takeout = scratch / "Takeout"
    takeout.mkdir(exist_ok=True)
    for name, text in {"Old.ics": broken, "Harbour.jpg": "A picture", "Tasks.json": "{}"}.items():
        (takeout / name).write_text(text)
    studio.shell.import_files([takeout, scratch / "People.vcf"])
    studio.shoot_dialog("import")
    fault_dialog("The database is in use by another program. Try again in a moment.").open()
    studio.shoot_dialog("fault")
    crash_dialog(studio.window, "llama.cpp crashed while it loaded the model.").open()
    studio.shoot_dialog("crash")


def ringing(studio):
    studio.shell.update_settings(alarm_sound="none")
    watch = AlarmWatch(studio.shell, lambda _: lambda: None)
    studio.settle()
    studio.shell.services.clock.frozen = sample_data.NOW.replace(hour=7, minute=10) + timedelta(1)
    studio.settle()
    studio.shoot("ringing", watch.window)
