"""Commands that go through the model: `ask` and `chat`."""

import sys
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Annotated

import typer

from deskhand.agent import events as e
from deskhand.agent.checks import screening
from deskhand.agent.conversation import Conversation
from deskhand.agent.prefill import reading_ahead
from deskhand.bootstrap import Services
from deskhand.cli import transcript
from deskhand.cli.accounts.passwords import offer_passwords
from deskhand.cli.completion import ModelOption
from deskhand.cli.models.manage import ensure_model
from deskhand.cli.output import AsJson, can_ask, confirm_action, notice, show, show_json
from deskhand_models.messages import Preparing

ServerOption = Annotated[str, typer.Option(help="The URL of an OpenAI-compatible server.")]
NoDownload = Annotated[bool, typer.Option("--no-download", help="Never fetch a model.")]


def ask(
    context: typer.Context,
    text: Annotated[list[str], typer.Argument(help="The request.")],
    as_json: AsJson = False,
    model: ModelOption = "",
    no_download: NoDownload = False,
    server: ServerOption = "",
) -> None:
    """Carry out one request."""
    with closing(Services(model=model or context.obj, server=server)) as services:
        request = screening.checked(" ".join(text))
        _begin(services, as_json, no_download)
        if not _turn(services, Conversation(), request, as_json):
            raise typer.Exit(1)


def chat(
    context: typer.Context,
    as_json: AsJson = False,
    model: ModelOption = "",
    no_download: NoDownload = False,
    server: ServerOption = "",
) -> None:
    """Hold a conversation: one request a line, until the end of input."""
    with closing(Services(model=model or context.obj, server=server)) as services:
        _begin(services, as_json, no_download)
        conversation = Conversation()
        lines = _lines(services, conversation, prompt=can_ask() and not as_json)
        handled = [_turn(services, conversation, line, as_json) for line in lines]
    if not all(handled):
        raise typer.Exit(1)


def _begin(services: Services, as_json: bool, no_download: bool) -> None:
    services.toolbox.pending()  # A damaged database should not cost a download first.
    if server := services.models.remote.server():
        warning = server.address.exposure()
        title = f"{server.title}. Requests and tool results go there. {warning}".strip()
    else:
        title = ensure_model(services.models, can_ask() and not as_json, not no_download).title
    if not as_json:
        offer_passwords(services)
        notice(f"Model: {title}")


def _lines(services: Services, conversation: Conversation, prompt: bool) -> Iterator[str]:
    while True:
        if prompt:
            print("> ", end="", file=sys.stderr, flush=True)
        with reading_ahead(services.toolbox, services.models, conversation):
            line = sys.stdin.readline()
        if not line:
            return
        if line.strip():
            yield line


def _turn(services: Services, conversation: Conversation, text: str, as_json: bool) -> bool:
    """Run one request, and return whether it was handled. If not, the cause is printed."""
    services.conversations.catch_up(conversation)
    turn = services.assistant.ask(conversation, text, threading.Event())
    events: list[e.Event] = []
    for event in e.driven(turn, lambda needed: _answer(needed, as_json)):
        if isinstance(event, Preparing) and not any(isinstance(x, Preparing) for x in events):
            notice("Reading the tool list. This is slow only the first time with each model.")
        if not as_json and not isinstance(event, e.Failed) and (words := e.shown(event)):
            show(words)
        events.append(event)
    if as_json:
        show_json(transcript.as_json(events, _answerer(services, events)))
    transcript.warn_if_silent(events, services)
    if isinstance(events[-1], e.Failed):
        notice(f"deskhand: {e.shown(events[-1])}")
        return False
    services.conversations.save(conversation)
    return True


def _answerer(services: Services, events: list[e.Event]) -> str:
    server = services.models.remote.server()
    if server and not any(isinstance(event, e.TookOver) for event in events):
        return server.name or server.address.url
    return services.models.current().name


def _answer(needed: e.ApprovalNeeded, as_json: bool) -> e.Answer:
    if as_json or not can_ask():
        return e.Later()
    return e.Approved(needed.pending.id) if confirm_action(needed.pending) else None
