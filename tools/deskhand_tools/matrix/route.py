"""How an approved Matrix message travels, as its outbox entry stores it."""

from dataclasses import dataclass
from typing import Self

from deskhand_tools.outbox.channel import Entry


@dataclass(frozen=True)
class Route:
    """What the preview promised, and where the message has been tried.

    Attributes:
        encrypted: The preview promised encryption.
        accepts: The room whose invitation the preview said would be accepted.
        room: Where it may have arrived already. A transaction id holds for one room and `device`.
        repeats: It takes the place of an attempt that may have arrived, and has that one's id.
    """

    encrypted: bool
    accepts: str = ""
    room: str = ""
    device: str = ""
    repeats: bool = False

    @classmethod
    def of(cls, entry: Entry) -> Self:
        return cls(**entry.details["route"])
