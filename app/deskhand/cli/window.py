"""Opening the window and the quick box, and quitting."""

import gc
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from deskhand.desktop.locations import local_path
from deskhand.paths import Paths
from deskhand_tools.errors import ToolError


def open_files(
    context: typer.Context,
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE]...", help="Paths or file: URLs.")
    ] = None,
) -> None:
    """Open the window, or raise it, and import the files as if they were dropped on it."""
    start_app(context.obj or "", "open", files=[local_path(file) for file in files or ()])


def quick(context: typer.Context) -> None:
    """Show or hide the quick box. Bind this to a key where the desktop has no global shortcuts."""
    start_app(context.obj or "", "quick")


def quit_app() -> None:
    """Quit the running Deskhand, if there is one, without its warning about alarms."""
    from deskhand.desktop.single_instance import tell

    tell(Paths.from_environment().home, "quit")


def start_app(
    model: str,
    word: str,
    on_start: Callable[[Any], object] = lambda _: None,
    files: Sequence[Path] = (),
) -> None:
    """Run the app, or hand over to the running one. `on_start` is for benchmarks."""
    gc.disable()  # Collecting among the imports only slows the start. The app takes it over later.
    try:
        from deskhand.desktop.single_instance import tell

        if tell(Paths.from_environment().home, word, files):  # Before the slow imports.
            return
        from deskhand.bootstrap import Services
        from deskhand.ui.launch import launch
    except ImportError as error:
        raise ToolError(f"The window cannot open, because a library is missing: {error}") from error
    launch(Services(model=model), word, on_start, files)
