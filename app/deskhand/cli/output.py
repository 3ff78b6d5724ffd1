"""Printing and prompting, for every command."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deskhand.visible import printable, reveal

if TYPE_CHECKING:
    from deskhand_tools.core.approval import Pending

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and never prompt.")]
WHO = "command line"


def show(text: str) -> None:
    print(printable(text), flush=True)


def show_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def notice(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str, default: bool = False) -> bool:
    return typer.confirm(question, default=default, err=True)


def confirm_action(pending: Pending) -> bool:
    notice(reveal(pending.preview.text()))
    return confirm(f"{pending.preview.verb}?")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """A callback for a label, the amount done and the total. It draws only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda label, done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("")
        yield lambda label, done, total: bar.update(
            task, description=escape(printable(label)), completed=done, total=total or None
        )
