"""The `deskhand` command: finds the subcommand, and turns failures into one line."""

import io
import logging
import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from deskhand import logs
from deskhand.cli.output import notice
from deskhand.paths import Paths
from deskhand_models.errors import ModelError, StoppedError
from deskhand_tools.errors import StorageError, ToolError

# Each command is a function or a Typer app in a module of this package.
COMMANDS = {
    "ask": "assistant:ask",
    "chat": "assistant:chat",
    "quick": "window:quick",
    "call": "actions:call",
    "tools": "actions:tools",
    "pending": "actions:pending",
    "approve": "actions:approve",
    "reject": "actions:reject",
    "undo": "actions:undo",
    "redo": "actions:redo",
    "activity": "actions:activity",
    "when": "when:when",
    "import": "files:import_files",
    "export": "files:export",
    "backup": "files:backup",
    "restore": "files:restore",
    "account": "accounts:app",
    "sync": "accounts:sync",
    "conflicts": "conflicts:app",
    "outbox": "outbox:app",
    "model": "models:app",
    "eval": "evaluate:evaluate",
}
INTERRUPTED = 130


def start(
    context: typer.Context,
    model: Annotated[str, typer.Option(help="A catalog name, or the path of a GGUF file.")] = "",
    hidden: Annotated[bool, typer.Option("--hidden", help="Start in the tray.")] = False,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A private assistant for your calendar, mail and alarms. With no command, opens the window."""
    context.obj = model
    if show_version:
        print(f"deskhand {version('deskhand')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        import_module("deskhand.cli.window").open_window(model, hidden)


def build(arguments: list[str]) -> typer.Typer:
    """Load only the command that is asked for, and all of them for help or a mistake."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(start)
    for name in arguments[:1] if set(arguments[:1]) <= set(COMMANDS) else COMMANDS:
        module, _, attribute = COMMANDS[name].partition(":")
        command = getattr(import_module(f"deskhand.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def run(arguments: list[str]) -> int:
    try:
        status = build(arguments)(arguments, prog_name="deskhand", standalone_mode=False)
    except (ToolError, StorageError, ModelError) as error:
        return _fail(str(error))
    except (KeyboardInterrupt, StoppedError, typer.Abort):
        return _fail("Stopped.", INTERRUPTED)
    except BrokenPipeError:
        return 1
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except Exception as error:
        if usage := getattr(error, "format_message", None):  # Typer does not export this class.
            return _fail(usage(), 2)
        logging.getLogger(__name__).exception("A command crashed")
        where = Paths.from_environment().log
        return _fail(f"An internal error ({type(error).__name__}) was logged in {where}.")
    return status if isinstance(status, int) else 0


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    logs.start(Paths.from_environment().log)
    sys.exit(run(sys.argv[1:]))


def _fail(message: str, status: int = 1) -> int:
    notice("deskhand: " + " ".join(message.split()))
    return status
