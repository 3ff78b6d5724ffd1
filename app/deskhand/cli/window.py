"""Opening the window and the quick box."""

import typer

from deskhand.paths import Paths
from deskhand_tools.errors import ToolError


def open_window(model: str, hidden: bool) -> None:
    _launch(model, "hidden" if hidden else "open")


def quick(context: typer.Context) -> None:
    """Show or hide the quick box. Bind this to a key where the desktop has no global shortcuts."""
    _launch(context.obj or "", "quick")


def _launch(model: str, word: str) -> None:
    try:
        from deskhand.desktop.single_instance import tell

        if tell(Paths.from_environment().home, word):  # Before the slow imports.
            return
        from deskhand.bootstrap import Services
        from deskhand.ui.launch import launch
    except ImportError as error:
        raise ToolError(f"The window cannot open, because a library is missing: {error}") from error
    launch(Services(model=model), word)
