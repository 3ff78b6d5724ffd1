"""The rooms of the local copy, and which of them is the direct room with someone."""

from dataclasses import asdict, dataclass, field

from sqlalchemy import delete, select

from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.chat import RoomRow


@dataclass
class Room:
    """A room as the last sync left it. Delivery asks the server again before relying on it.

    Attributes:
        heroes: Some other members. Servers name them only for a room without a name.
        direct_with: Whom the account, or an invitation, marks it as a direct chat with.
        inviter: Set while the account is only invited.
        successor: The room that has replaced it.
        active: When it last had a message, in milliseconds since 1970.
        id: Of its row; zero until it is stored.
    """

    account_id: int
    room_id: str
    name: str = ""
    joined: int = 0
    invited: int = 0
    heroes: list[str] = field(default_factory=list)
    direct_with: str = ""
    inviter: str = ""
    encrypted: bool = False
    join_rule: str = "invite"
    history: str = "shared"
    successor: str = ""
    active: int = 0
    id: int = 0

    @property
    def partner(self) -> str:
        """The one other person, if this is a private chat of two."""
        if self.join_rule != "invite" or self.history == "world_readable" or self.successor:
            return ""
        if self.inviter:
            return self.direct_with
        if self.joined + self.invited != 2:
            return ""
        return self.direct_with if self.name else next(iter(self.heroes), self.direct_with)


def list_all(ctx: Context, account_id: int | None = None) -> list[Room]:
    rows = ctx.db.scalars(select(RoomRow).order_by(RoomRow.id))
    return [of_row(row) for row in rows if account_id in (None, row.account_id)]


def direct(ctx: Context, matrix_id: str, account_id: int | None = None) -> list[Room]:
    """The direct chats with someone: joined before invited, encrypted before plain, then latest."""
    found = (room for room in list_all(ctx, account_id) if room.partner == matrix_id)
    return sorted(found, key=lambda room: (bool(room.inviter), not room.encrypted, -room.active))


def get(ctx: Context, account_id: int, room_id: str) -> Room:
    """The stored room, or a blank one."""
    row = _row(ctx, account_id, room_id)
    return of_row(row) if row else Room(account_id, room_id)


def put(ctx: Context, room: Room) -> int:
    """Store the room, and return the id of its row."""
    facts = asdict(room)
    del facts["id"]
    place = {name: facts.pop(name) for name in ("account_id", "room_id")}
    row = _row(ctx, room.account_id, room.room_id) or RoomRow(**place)
    row.facts = facts
    ctx.db.add(row)
    ctx.db.flush()
    return row.id


def discard(ctx: Context, **which: object) -> None:
    """Delete rooms, with their messages."""
    ctx.db.execute(delete(RoomRow).filter_by(**which))


def of_row(row: RoomRow) -> Room:
    return Room(row.account_id, row.room_id, **row.facts, id=row.id)


def _row(ctx: Context, account_id: int, room_id: str) -> RoomRow | None:
    return ctx.db.scalar(select(RoomRow).filter_by(account_id=account_id, room_id=room_id))
