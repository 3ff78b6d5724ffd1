"""Connected accounts. Passwords are never stored here."""

from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from deskhand_tools.storage.tables.base import Base


class AccountRow(Base):
    """`config` holds what the kind needs to reach its server; `problem` is the last failure."""

    __tablename__ = "accounts"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    name: Mapped[str]
    user: Mapped[str]
    secret_key: Mapped[str]
    config: Mapped[dict[str, Any]]
    last_sync: Mapped[datetime | None]
    problem: Mapped[str] = mapped_column(default="")
