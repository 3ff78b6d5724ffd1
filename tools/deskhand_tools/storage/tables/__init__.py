"""The tables. Importing any of them declares all, because the journal needs the whole schema."""

from deskhand_tools.storage.tables import (
    accounts,
    alarms,
    calendar,
    chat,
    contacts,
    core,
    mail,
    outbox,
    sync,
    tasks,
)

__all__ = [
    "accounts",
    "alarms",
    "calendar",
    "chat",
    "contacts",
    "core",
    "mail",
    "outbox",
    "sync",
    "tasks",
]
