"""The `server` commands: letting another computer run the model."""

import os
import sys
import threading
from typing import Annotated

import typer

from deskhand.bootstrap import Services
from deskhand.cli.output import AsJson, can_ask, confirm, notice, show, show_json
from deskhand.inference.remote import KEY_VARIABLE, Connected, Remote
from deskhand_models.errors import ModelError, ServerError, ServerKeyError
from deskhand_models.server.address import Address

NOT_CONNECTED = "No model server is connected. The model runs on this computer."
MOST_NAMES = 20

app = typer.Typer(help="Let another computer run the model.", rich_markup_mode=None)


@app.command()
def connect(
    url: Annotated[str, typer.Argument(help="Such as http://192.168.1.20:8080/v1.")],
    model: Annotated[str, typer.Option(help="Its name there. Default: as the server lists.")] = "",
    key_stdin: Annotated[
        bool, typer.Option("--key-stdin", help="Read the API key from standard input.")
    ] = False,
) -> None:
    """Use an OpenAI-compatible server, such as llama-server, vLLM or Ollama, from now on."""
    address = Address.parse(url)
    key = sys.stdin.readline().strip() if key_stdin else ""
    if key_stdin and not key:
        raise ServerError("--key-stdin was given, but standard input held no key.")
    show(f"{address.disclosure()} {address.exposure()}".strip())
    if can_ask() and not confirm("Connect?", default=True):
        raise ServerError("Nothing was connected.")
    services = Services()
    connected = _connect(services.models.remote, address, key, model)
    show(f"Connected: {connected.server.title}.")
    if connected.others and not model:
        show(f"It also has {', '.join(connected.others[:MOST_NAMES])}. Choose with --model.")
    show(services.models.fallback_note())
    if not connected.key_kept:
        notice(
            f"No keyring took the key, so it was not kept. Set {KEY_VARIABLE} to use the server."
        )
    _mention_variable()


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show which server is in use, and try it."""
    models = Services().models
    problem = ""
    try:
        if models.remote.server():
            stop = threading.Event()
            models.remote.open(stop).check(stop)
    except ModelError as error:
        problem = error.for_command_line()
    server = models.remote.server()
    if as_json:
        stand_in = models.stand_in()
        show_json(
            {
                "server": server.address.url if server else None,
                "model": (server.name or None) if server else None,
                "ok": bool(server) and not problem,
                "problem": problem,
                "fallback": stand_in.name if stand_in else None,
            }
        )
    elif server:
        show(f"{'Set to' if problem else 'Answering:'} {server.title} ({server.address.url}).")
        show(f"{server.address.disclosure()} {server.address.exposure()}".strip())
        show(models.fallback_note())
    else:
        show(NOT_CONNECTED)
    if problem:
        raise ServerError(problem)


@app.command()
def disconnect() -> None:
    """Forget the server and its key, and run the model on this computer."""
    services = Services()
    if services.settings.load().server:
        services.models.remote.disconnect()
        show("Disconnected. The server and its key are forgotten.")
    else:
        show("No model server was connected.")
    _mention_variable()


def _connect(remote: Remote, address: Address, key: str, name: str) -> Connected:
    try:
        return remote.connect(address, key, name, threading.Event())
    except ServerKeyError as error:
        if key:
            raise
        if not can_ask():
            error.command_hint += " To store a key, use --key-stdin."
            raise
    key = typer.prompt(f"API key for {address}", hide_input=True, err=True)
    return remote.connect(address, key, name, threading.Event())


def _mention_variable() -> None:
    if os.environ.get("DESKHAND_SERVER"):
        notice("DESKHAND_SERVER is set, and that server is used for as long as it is.")
