"""Commands for what only the user may do with mail: files on disk, and the signature."""

import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from deskhand.bootstrap import Services
from deskhand.cli.accounts.passwords import PasswordStdin, offer_passwords
from deskhand.cli.approval import perform
from deskhand.cli.output import AsJson, show, show_json
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.mail import drafts, signature
from deskhand_tools.mail.attachments import disk, received
from deskhand_tools.mail.attachments.file import File
from deskhand_tools.mail.messages import Message
from deskhand_tools.mail.search import finding

T = TypeVar("T")
MessageWords = Annotated[
    str, typer.Argument(metavar="MESSAGE", help="Its ref, such as m12, or its sender or subject.")
]
DraftWords = Annotated[
    str, typer.Argument(metavar="DRAFT", help="Its ref, such as d3, or its recipient or subject.")
]
Which = Annotated[str, typer.Argument(metavar="[NAME]", help="An attachment's name or number.")]
NONE_ATTACHED = "That mail has no attachments."

app = typer.Typer(help="Save, open and attach files, and set your signature.")


@app.command()
def attachments(message: MessageWords, as_json: AsJson = False) -> None:
    """List a message's attachments."""
    with closing(Services()) as services:
        names = received.names(_named(services, finding.to_answer, message))
    if as_json:
        show_json([{"number": number, "name": name} for number, name in enumerate(names, 1)])
    else:
        show("\n".join(f"{at:>3}  {name}" for at, name in enumerate(names, 1)) or NONE_ATTACHED)


@app.command()
def save(
    message: MessageWords,
    name: Which = "",
    to: Annotated[Path, typer.Option(help="The folder to save in.")] = Path(),
    password_stdin: PasswordStdin = False,
) -> None:
    """Save one attachment, or all. No file is replaced."""
    with closing(Services()) as services:
        offer_passwords(services, password_stdin)
        files = _files(services, _named(services, finding.to_answer, message), name)
    for file in files:
        show(str(disk.save_in(to, file)))


@app.command("open")
def open_attachment(
    message: MessageWords, name: Which = "", password_stdin: PasswordStdin = False
) -> None:
    """Open an attachment in this computer's program for it."""
    with closing(Services()) as services:
        offer_passwords(services, password_stdin)
        found = _named(services, finding.to_answer, message)
        if not name and len(found.attachments) > 1:
            raise ToolError(f"Name one of its attachments: {', '.join(received.names(found))}.")
        path = disk.copy_to_open(services.paths.opened, *_files(services, found, name))
    if typer.launch(str(path)):
        raise ToolError(f"No program could open it. A copy is at {path}.")
    show(f"Opened {path.name}")


@app.command()
def attach(draft: DraftWords, files: Annotated[list[Path], typer.Argument()]) -> None:
    """Attach files to a draft."""
    with closing(Services()) as services:
        ref = _named(services, finding.draft_ref, draft)
        with services.workspace.reading() as ctx:
            beside = drafts.get(ctx, ref).attachments
        work = partial(drafts.attach, ref=ref, picked=disk.read(files, beside))
        perform(services.toolbox, "change_draft", work)


@app.command()
def detach(draft: DraftWords, name: str) -> None:
    """Take an attachment off a draft."""
    with closing(Services()) as services:
        work = partial(drafts.detach, ref=_named(services, finding.draft_ref, draft), name=name)
        perform(services.toolbox, "change_draft", work)


@app.command("signature")
def set_signature(
    text: Annotated[
        str | None, typer.Argument(help='The new one; "" for none, or - to read standard input.')
    ] = None,
) -> None:
    """Show or set the signature that new mail gets."""
    settings = Services().settings
    if text is not None:
        text = sys.stdin.read(2 * signature.MAX_LENGTH) if text == "-" else text
        try:
            changed = replace(settings.load().preferences, signature=signature.tidied(text))
        except ValueError as error:
            raise ToolError(f"Not changed: {error}.") from None
        settings.update(preferences=changed)
    show(settings.load().preferences.signature or "You have no signature.")


def _named(services: Services, find: Callable[[Context, str], T], words: str) -> T:
    """What the words name. A command cannot ask, so a question becomes an error with the refs."""
    with services.workspace.reading() as ctx:
        try:
            return find(ctx, words)
        except QuestionError as question:
            choices = "; ".join(f"{ref} ({label})" for label, ref in question.choices)
            raise ToolError(f"{question} Give one of these: {choices}.") from None


def _files(services: Services, message: Message, name: str) -> list[File]:
    if not message.attachments:
        raise ToolError(NONE_ATTACHED)
    index = received.position(message, name) if name else None
    return received.fetched(services.workspace, message.ref, index)
