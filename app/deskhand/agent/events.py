"""What happens during a turn. The window, the quick box and the command line only render these."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass

from deskhand_models.messages import Call, Preparing, ReasoningDelta
from deskhand_tools.core.approval import Pending
from deskhand_tools.core.result import Card


@dataclass(frozen=True)
class Asked:
    """The user's request, which opens every turn."""

    text: str


@dataclass(frozen=True)
class Loading:
    """The model is being read into memory."""

    title: str


@dataclass(frozen=True)
class ToolFinished:
    """`change_id` is the line in the activity log that the card's Undo takes back."""

    call: Call
    card: Card
    change_id: int | None = None


@dataclass(frozen=True)
class ToolFailed:
    """A call that failed or was refused. It is not for showing: what the user needs follows."""

    call: Call
    message: str


@dataclass(frozen=True)
class ApprovalNeeded:
    """The turn waits for an `Answer`. No answer is a no.

    A call `is_held` if the checks doubt it, rather than because its kind always needs approval.
    """

    call: Call
    pending: Pending
    is_held: bool = False


@dataclass(frozen=True)
class Declined:
    call: Call
    pending: Pending


@dataclass(frozen=True)
class LeftPending:
    call: Call
    pending: Pending


@dataclass(frozen=True)
class Question:
    """Sending one of the choices as the next request answers it, and so do the user's own words."""

    text: str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Said:
    """A reply. `note` is what code says beside the model's words, such as that nothing changed."""

    text: str
    note: str = ""


@dataclass(frozen=True)
class TookOver:
    """The model server is away, so the model on this computer carries out the request."""

    text: str


@dataclass(frozen=True)
class Failed:
    """The turn ended because the model or the database failed."""

    message: str
    command_hint: str = ""


@dataclass(frozen=True)
class Stopped:
    pass


@dataclass(frozen=True)
class Approved:
    """`edits` holds the preview's fields that the user changed in the dialog, by key."""

    action_id: int
    edits: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Later:
    """Leave the action waiting, and go on with the request."""


# What a saved conversation keeps.
Entry = (
    Asked
    | ToolFinished
    | ToolFailed
    | Declined
    | LeftPending
    | Question
    | Said
    | TookOver
    | Failed
    | Stopped
)
Event = Entry | Loading | Preparing | ReasoningDelta | ApprovalNeeded
Answer = Approved | Later | None
Turn = Generator[Event, Answer, None]


def driven(turn: Turn, answer: Callable[[ApprovalNeeded], Answer]) -> Iterator[Event]:
    """The turn's events, for a caller that can answer approvals on the spot."""
    reply: Answer = None
    while True:
        try:
            event = turn.send(reply)
        except StopIteration:
            return
        yield event
        reply = answer(event) if isinstance(event, ApprovalNeeded) else None


def card_of(event: Event) -> Card | None:
    if isinstance(event, Declined | LeftPending):
        return event.pending.card
    return event.card if isinstance(event, ToolFinished) else None


def shown(event: Event) -> str:
    """What the user reads of an event, as plain text."""
    match event:
        case ToolFinished(card=card):
            return card.text()
        case Declined(pending=pending):
            return _waiting(pending, f"Not done: {pending.preview.title}")
        case LeftPending(pending=pending):
            return _waiting(
                pending, f"Waiting for approval ({pending.id}): {pending.preview.text()}"
            )
        case Question(text=text, choices=choices):
            return "\n".join((text, *(f"{n}. {choice}" for n, choice in enumerate(choices, 1))))
        case Said(text=text, note=note):
            return f"{text}\n{note}".strip()
        case TookOver(text=text):
            return text
        case Failed(message=message, command_hint=hint):
            return f"{message} {hint}".strip()
        case Stopped():
            return "Stopped."
    return ""


def _waiting(pending: Pending, text: str) -> str:
    return f"{pending.card.text()}\n{text}" if pending.card else text
