"""Opening the window and the quick box."""

import gc
from collections.abc import Callable
from typing import Any

import typer

from deskhand.paths import Paths
from deskhand_tools.errors import ToolError


def open_window(model: str, hidden: bool) -> None:
    start_app(model, "hidden" if hidden else "open")


def quick(context: typer.Context) -> None:
    """Show or hide the quick box. Bind this to a key where the desktop has no global shortcuts."""
    start_app(context.obj or "", "quick")


def start_app(model: str, word: str, on_start: Callable[[Any], object] = lambda _: None) -> None:
    """`on_start` is given the application, for a benchmark to work it."""
    gc.disable()  # Collecting among the imports only slows the start. The app switches it on again.
    try:
        from deskhand.desktop.single_instance import tell

        if tell(Paths.from_environment().home, word):  # Before the slow imports.
            return
        from deskhand.bootstrap import Services
        from deskhand.ui.launch import launch
    except ImportError as error:
        raise ToolError(f"The window cannot open, because a library is missing: {error}") from error
    launch(Services(model=model), word, on_start)
