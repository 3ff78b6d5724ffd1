"""Letting Stop reach work that waits on something outside, however deep in a call it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

from deskhand_tools.errors import ToolError

_STOP: ContextVar[Event | None] = ContextVar("stop", default=None)


class CallStoppedError(ToolError):
    """The user stopped a call while it waited."""


@contextmanager
def stopped_by(stop: Event) -> Iterator[None]:
    """Have the calls in this block give up once the event is set. Do not yield inside it."""
    token = _STOP.set(stop)
    try:
        yield
    finally:
        _STOP.reset(token)


def is_stopped() -> bool:
    stop = _STOP.get()
    return stop is not None and stop.is_set()
