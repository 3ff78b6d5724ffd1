"""The `model` commands, and getting a model when a request needs one."""

import threading
from pathlib import Path

import typer

from deskhand.bootstrap import Services
from deskhand.cli.completion import ModelArgument
from deskhand.cli.output import can_ask, confirm, notice, progress_bar, show
from deskhand.inference.hints import download_hint
from deskhand.inference.models import Models
from deskhand_models.catalog import (
    CATALOG,
    DEFAULT,
    SPEECH,
    Model,
    download_size,
    format_size,
    speech_model,
)
from deskhand_models.errors import HubRefusedError, ModelError
from deskhand_models.fallback import instead_of

app = typer.Typer(help="List, fetch, choose and remove models.", rich_markup_mode=None)


@app.command("list")
def list_models() -> None:
    """Show the catalog. A star marks the model in use, and a plus the one for dictation."""
    services = Services()
    models = services.models
    current = models.current()
    hearing = speech_model(services.settings.load().speech_model)
    for model in dict.fromkeys((*CATALOG.values(), current, *SPEECH.values())):
        state = "installed" if models.library.has(model) else f"{format_size(model.size)} to fetch"
        mark = "*" if model == current else "+" if model == hearing else " "
        show(f"{mark} {model.name:<13} {model.title:<19} {state}")
    if hint := download_hint(models):
        notice(hint)
    _mention_server(models)


@app.command()
def get(name: ModelArgument) -> None:
    """Download a model. Stop it at any time; it resumes."""
    models = Services().models
    model = _resolve(models, name)
    if models.library.missing(model):
        _download(models, model)
    show(f"{model.title} is installed.")


@app.command()
def use(name: ModelArgument = DEFAULT) -> None:
    """Use a model from now on, fetching it if need be. With no name, BotPsy."""
    services = Services()
    models = services.models
    _fetch(models, model := _resolve(models, name))
    if model.name in SPEECH:
        services.settings.update(speech_model=model.name)
        show(f"Now using {model.title} for dictation.")
        return
    show(f"Now using {models.choose(name).title}.")
    _mention_server(models)


@app.command()
def remove(name: ModelArgument) -> None:
    """Delete a downloaded model."""
    models = Services().models
    model = _resolve(models, name)
    models.library.remove(model)
    show(f"{model.title} was removed.")


def ensure_model(models: Models, can_ask: bool, may_download: bool) -> Model:
    """The model to use, fetched if it is missing. One that the user named is never replaced."""
    model = models.current()
    if models.library.has(model):
        return model
    if not may_download:
        raise ModelError(
            f"{model.title} is not on this computer, and --no-download forbids fetching it."
            f" Run 'deskhand model get {model.name}', or name a GGUF file with --model."
        )
    while True:
        try:
            _fetch(models, model, can_ask)
        except HubRefusedError as refusal:
            other = None if models.chosen() else instead_of(model)
            if other is None:
                raise
            notice(str(refusal))
            notice(f"{other.title} can stand in. 'deskhand model use' goes back to BotPsy.")
            model = other
        else:
            return model


def ensure_speech_model(services: Services, may_download: bool) -> Path:
    """The file of the model for dictation, fetched if it is missing."""
    models, model = services.models, speech_model(services.settings.load().speech_model)
    if not (may_download or models.library.has(model)):
        raise ModelError(
            f"{model.title} is not on this computer, and --no-download forbids fetching it."
            f" Run 'deskhand model get {model.name}'."
        )
    _fetch(models, model, can_ask())
    return models.library.path(model)


def _resolve(models: Models, name: str) -> Model:
    return SPEECH.get(name.strip().lower()) or models.library.resolve(name)


def _mention_server(models: Models) -> None:
    if server := models.remote.server():
        notice(f"Requests go to the model server at {server.address}. {models.fallback_note()}")


def _fetch(models: Models, model: Model, can_ask: bool = False) -> None:
    """A model that is here is used as it is: only `get` brings an embedder that it lacks."""
    if not models.library.has(model):
        _download(models, model, can_ask)


def _download(models: Models, model: Model, can_ask: bool = False) -> None:
    first = models.library.missing(model)[0]
    size = format_size(first.size) if first.notice else download_size(first)
    offer = f"{first.title} ({size}) from huggingface.co"
    if first.notice:
        notice(first.notice)
    if not can_ask:
        notice(f"Downloading {offer}.")
    elif not confirm(f"Download {offer}?", default=True):
        raise ModelError("No model was downloaded. 'deskhand model list' shows the choices.")
    with progress_bar() as draw:
        setback = models.library.fetch(
            model, lambda p: draw(f"{p.title}: {p.stage}", p.done, p.total), threading.Event()
        )
    if setback:
        notice(f"{setback} 'deskhand model get {model.name}' tries again.")
