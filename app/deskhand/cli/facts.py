"""Commands for the source that facts are looked up in."""

from dataclasses import replace
from typing import Annotated

import typer

from deskhand.bootstrap import Services
from deskhand.cli.output import AsJson, show, show_json
from deskhand_tools.wikipedia.source import WIKIPEDIA, Source

OFF = "No source of facts is connected, so nothing is looked up."

app = typer.Typer(help="Connect Wikipedia, offline or online, for looking up facts.")
connect = typer.Typer(help="Connect a source, in place of any other.")
app.add_typer(connect, name="connect")


@connect.command()
def kiwix(
    url: Annotated[str, typer.Argument(help="Such as http://192.168.1.20:8080.")],
    book: Annotated[str, typer.Option(help="Default: its largest English Wikipedia.")] = "",
    as_json: AsJson = False,
) -> None:
    """Use a Kiwix server. The words you look up go to it."""
    from deskhand_tools.wikipedia.connecting import to_kiwix

    source, _ = to_kiwix(url, book)
    _report(_save(source), as_json)


@connect.command()
def wikipedia(
    url: Annotated[str, typer.Option(help="Another edition, or a mirror.")] = WIKIPEDIA,
    contact: Annotated[
        str, typer.Option(help="Your email or website. Raises the rate limit.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Use Wikipedia online. The words you look up go to it, over the internet."""
    from deskhand_tools.wikipedia.connecting import to_wikipedia

    _report(_save(to_wikipedia(Services().paths.home, url, contact)), as_json)


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show what is connected, and what it is told. Nothing is sent."""
    _report(Services().settings.load().preferences.facts, as_json)


@app.command()
def disconnect(as_json: AsJson = False) -> None:
    """Stop looking things up."""
    _report(_save(None), as_json)


def _save(source: Source | None) -> Source | None:
    settings = Services().settings
    settings.update(preferences=replace(settings.load().preferences, facts=source))
    return source


def _report(source: Source | None, as_json: bool) -> None:
    if as_json:
        keys = ("kind", "url", "book", "title", "online") if source else ()
        show_json({"connected": bool(source)} | {key: getattr(source, key) for key in keys})
    elif source:
        book = f" ({source.book})" if source.book else ""
        show(f"Connected: {source.title}{book} at {source.url}\n{source.disclosure()}")
    else:
        show(OFF)
