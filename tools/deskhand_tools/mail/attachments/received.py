"""The attachments of stored mail. The original of a large mail is fetched when first needed."""

from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import NotFoundError, ToolError
from deskhand_tools.mail import messages
from deskhand_tools.mail.attachments.file import File, safe_name
from deskhand_tools.mail.messages import Message
from deskhand_tools.mail.mime import extracting, structure
from deskhand_tools.text.files import MEGABYTE

TOO_LARGE = (
    f"That mail is over {structure.MAX_BYTES // MEGABYTE} MB, which is more than Deskhand reads."
    " Open it in your webmail."
)


class NotFetchedError(ToolError):
    def __init__(self) -> None:
        super().__init__("That mail's attachments are still on the server.")


def names(message: Message) -> list[str]:
    return list(map(safe_name, message.attachments))


def position(message: Message, named: str) -> int:
    """The index of the attachment with that name, or else with that number, counted from 1."""
    listed = names(message)
    if named in listed:
        return listed.index(named)
    if named in (numbers := [str(number + 1) for number in range(len(listed))]):
        return numbers.index(named)
    raise NotFoundError(
        f"That mail has no attachment {named!r}.",
        command_hint=f"See 'deskhand mail attachments {message.ref}'.",
    )


def files(ctx: Context, message: Message, index: int | None = None) -> list[File]:
    """All attachments, or the one at that index. Raises `NotFetchedError` if they are not here."""
    if not message.attachments:
        return []
    if (content := messages.source(ctx, message.id)) is None:
        raise ToolError(TOO_LARGE) if message.size > structure.MAX_BYTES else NotFetchedError()
    attached = extracting.attached(content)
    return list(map(extracting.file, attached if index is None else attached[index : index + 1]))


def fetched(workspace: Workspace, ref: str, index: int | None = None) -> list[File]:
    """As `files`, from the server if need be."""
    fetch(workspace, ref)
    with workspace.reading() as ctx:
        return files(ctx, messages.get(ctx, ref), index)


def fetch(workspace: Workspace, ref: str) -> None:
    """Bring the mail's original to this computer, unless it is here."""
    with workspace.reading() as ctx:
        message = messages.get(ctx, ref)
        if messages.source(ctx, message.id) is not None:
            return
    if message.size > structure.MAX_BYTES:
        raise ToolError(TOO_LARGE)
    from deskhand_tools.mail.imap import originals

    originals.fetch(workspace, message.id)
