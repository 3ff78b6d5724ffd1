"""The screens of answers, quick entry and the assistant's notices, for `screenshots`."""

import threading
from dataclasses import replace

from deskhand.ui.models.next_steps import NextStepsDialog
from deskhand.ui.quick_box import QuickBox
from deskhand_models.catalog import CATALOG
from deskhand_models.messages import Call, Message


def without_a_model(studio):
    NextStepsDialog(studio.window, studio.shell).open()
    studio.shoot_dialog("next-steps")
    box = QuickBox(studio.shell)
    box.present()
    studio.shoot("quick-entry-empty", box)
    lines = {
        "task": "Send the invoice by Friday",
        "timer": "Tea 4 min",
        "event": "Lunch with Noor on Thursday 12:30 at Cantina Verde, remind me 20 min before",
    }
    for kind, line in lines.items():
        box.edit.set_text(line)
        studio.shoot(f"quick-entry-{kind}", box)
    box.edit.submit()
    studio.shoot("quick-entry-added", box)
    studio.click("Undo", box)
    box.hide()


def answers(studio, engine):
    page = studio.visit("assistant")

    def ask(text, tool, **arguments):
        engine.script.clear()
        engine.will_call(tool, **arguments)
        page.chat.ask(text)
        studio.settle()

    page.create_new()
    studio.click("Brief me")
    studio.shoot("assistant-briefing")
    page.create_new()
    ask("When is my next meeting?", "list_events", query="next meeting")
    ask("What time is it in Tokyo?", "tell_time", place="Tokyo")
    ask("When was the last board update?", "list_events", query="board update", which="last")
    studio.shoot("assistant-answers")
    page.create_new()
    ask("What is on today and tomorrow?", "list_events", when="today and tomorrow")
    studio.shoot("assistant-days")
    page.create_new()
    ask("What are my tasks?", "list_tasks")
    studio.shoot("assistant-tasks")
    page.create_new()
    ask("Add buy stamps to my list", "add_task", title="Buy stamps")
    ask("Add a task to file the report by 5pm", "add_task", title="File the report", when="5pm")
    ask("Which alarms are set?", "list_alarms")
    studio.shoot("assistant-receipts")
    for _ in range(2):
        studio.shell.undo(None)
        studio.settle()
    page.create_new()
    ask("What is on on Thursday?", "list_events", when="Thursday")
    studio.shoot("assistant-birthday")
    page.create_new()
    ask("What can you do?", "show_help")
    studio.shoot("assistant-help")


def notices(studio, engine):
    """What only a scripted model brings about at will."""
    page = studio.visit("assistant")
    page.create_new()
    engine.script.clear()
    engine.will_say("Your flight to Madrid is booked.")
    page.chat.ask("Book me a flight to Madrid")
    studio.settle()
    studio.shoot("assistant-nothing-changed")
    _queue(studio, engine, page)

    page.create_new()
    engine.wanted = ("read_mail",)
    engine.will_call("read_mail", message="m1").will_call("delete_events", event="budget")
    page.chat.ask("Read the mail from Ines about the budget")
    studio.shoot_dialog("approval-held")

    models, current = studio.shell.models, CATALOG["smollm2-1.7b"]
    studio.visit("settings", "models")
    installed, better = frozenset({current.name}), CATALOG["smollm3-3b"]
    models.status = replace(models.status, current=current, installed=installed, better=better)
    models.changed.emit()
    studio.snap("settings-better-model")
    models.refresh()


def _queue(studio, engine, page):
    gate = threading.Event()
    listing = Message("assistant", calls=(Call("list_events", {"when": "Friday"}),))
    engine.will_reply(lambda request, stop: gate.wait() and listing)
    page.chat.ask("What is on on Friday?")
    page.chat.ask("And start a timer for 10 minutes")
    studio.snap("assistant-queued")
    page.chat.unqueue(page.chat.queued[0])
    gate.set()
    studio.settle()
