"""The `deskhand` command: finds the subcommand, and turns failures into one line."""

import gc
import io
import logging
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from deskhand import crash_report, logs
from deskhand.cli.completion import COMPLETE_VARIABLE, ModelOption, register_shells
from deskhand.cli.output import notice
from deskhand.paths import Paths
from deskhand_models.errors import ModelError, StoppedError
from deskhand_tools.errors import ExpectedError

# Each command is a function or a Typer app in a module of this package. Its summary stands here,
# so that help and completion can list them all without importing any.
COMMANDS = {
    "ask": ("assistant:ask", "Carry out one request."),
    "chat": ("assistant:chat", "Hold a conversation, one request a line."),
    "transcribe": ("transcribe:transcribe", "Print the words in a WAV recording."),
    "open": ("window:open_files", "Open the window, and import files in it."),
    "quick": ("window:quick", "Show or hide the quick box."),
    "quit": ("window:quit_app", "Quit the running Deskhand."),
    "add": ("entry:add", "Make an event, a task or a timer from one line, with no model."),
    "brief": ("entry:brief", "Show a day's events, tasks, birthdays, invitations and unread mail."),
    "call": ("actions:call", "Run one tool, with no model."),
    "tools": ("actions:tools", "List the tools and their parameters."),
    "pending": ("actions:pending", "List the actions that wait for approval."),
    "approve": ("actions:approve", "Carry out a waiting action."),
    "reject": ("actions:reject", "Drop a waiting action."),
    "undo": ("actions:undo", "Take back the last change, or the one named."),
    "redo": ("actions:redo", "Bring back what was last undone."),
    "activity": ("actions:activity", "Show what changed, when, and at whose request."),
    "when": ("when:when", "Show how a time phrase is read."),
    "import": ("files:import_files", "Import calendars, tasks, contacts, mail or alarms."),
    "export": ("files:export", "Write everything to a folder, or print it as JSON."),
    "backup": ("files:backup", "Save the database and settings in one file."),
    "restore": ("files:restore", "Replace all data and settings from a backup."),
    "account": ("accounts.manage:app", "Connect, list and remove accounts."),
    "sync": ("accounts.manage:sync", "Fetch from every account, and deliver what was approved."),
    "conflicts": (
        "accounts.conflicts:app",
        "Settle what changed both here and on a server.",
    ),
    "outbox": ("accounts.outbox:app", "See to what was approved but is not yet delivered."),
    "mail": ("mail:app", "Save, open and attach files, and set your signature."),
    "model": ("models.manage:app", "List, fetch, choose and remove models."),
    "server": ("models.server:app", "Let another computer run the model."),
    "facts": ("facts:app", "Choose where facts are looked up."),
    "mcp": ("own_tools:app", "Give the assistant your own tools, from MCP servers."),
    "eval": ("models.evaluate:evaluate", "Score a model on scenarios."),
    "bench": ("models.bench:bench", "Measure the speed of a model on this computer."),
    "system-timer": ("system_timer:app", "Have alarms ring while Deskhand is closed."),
    "doctor": ("doctor:doctor", "Check this installation, and say how to mend it."),
    "completion": ("completion:completion", "Print the completion script for a shell."),
}
INTERRUPTED = 130
# More objects than the imports of any quick command make, so that none stops to collect them.
OBJECTS_PER_COLLECTION = 300_000
LONG_RUNNING = {"chat", "eval", "bench"}  # Their memory must stay flat, so they collect as usual.


class LazyCommands(TyperGroup):
    """Lists each command by its summary, and loads only the one that is asked for."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name, (_, summary) in COMMANDS.items():
            self.commands[name] = TyperCommand(name, short_help=summary)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in COMMANDS:
            self.commands[args[0]] = load(args[0])
        return super().resolve_command(ctx, args)


def start(
    context: typer.Context,
    model: ModelOption = "",
    server: Annotated[str, typer.Option(help="The URL of an OpenAI-compatible server.")] = "",
    hidden: Annotated[bool, typer.Option("--hidden", help="Start in the tray.")] = False,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A private assistant for calendar, tasks, mail and alarms. With no command, the window."""
    context.obj = model
    if server:
        os.environ["DESKHAND_SERVER"] = server
    if show_version:
        from importlib.metadata import version

        print(f"deskhand {version('deskhand')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        import_module("deskhand.cli.window").start_app(model, "hidden" if hidden else "open")


def load(name: str) -> Any:
    module, _, attribute = COMMANDS[name][0].partition(":")
    command = getattr(import_module(f"deskhand.cli.{module}"), attribute)
    holder = _new_app()
    if isinstance(command, typer.Typer):
        holder.add_typer(command, name=name)
    else:
        holder.command(name)(command)
    return typer.main.get_group(holder).commands[name]


def build() -> typer.Typer:
    if os.environ.get(COMPLETE_VARIABLE):
        register_shells()
    app = _new_app()
    app.callback(cls=LazyCommands, invoke_without_command=True)(start)
    return app


def run(arguments: list[str]) -> int:
    try:
        status = build()(
            arguments, prog_name="deskhand", complete_var=COMPLETE_VARIABLE, standalone_mode=False
        )
    except (ExpectedError, ModelError) as error:
        return _fail(error.for_command_line())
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
    if LONG_RUNNING.isdisjoint(sys.argv):
        gc.set_threshold(OBJECTS_PER_COLLECTION)
    # Pydantic would read every installed package's metadata, in search of plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    paths = Paths.from_environment()
    logs.start(paths.log)
    if {"--probe", "--serve"}.isdisjoint(sys.argv):  # A child's crash is its parent's to report.
        crash_report.install(paths.crash)
    status = run(sys.argv[1:])
    gc.freeze()  # Or Python would walk every object several times more on its way out.
    sys.exit(status)


def _new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def _fail(message: str, status: int = 1) -> int:
    notice("deskhand: " + " ".join(message.split()))
    return status
