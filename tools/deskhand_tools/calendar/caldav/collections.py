"""Stopped calendars, for the callers that do not use `deskhand_tools.dav` yet."""

from deskhand_tools.core.result import Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav import collections
from deskhand_tools.dav.collections import Stopped, stopped

__all__ = ["Stopped", "confirm_empty", "stopped"]


def confirm_empty(ctx: Context, calendar: int | str, keep_copy: bool = False) -> Result:
    return collections.confirm_empty(ctx, calendar, keep_copy)
