"""Letting Stop reach work that waits on something outside, however deep in a call it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

from deskhand_tools.errors import ToolError

_STOPS: ContextVar[tuple[Event, ...]] = ContextVar("stops", default=())


class CallStoppedError(ToolError):
    """The user stopped a call while it waited."""


@contextmanager
def stopped_by(*stops: Event) -> Iterator[None]:
    """Have the calls in this block give up once any event is set. Do not yield inside it."""
    token = _STOPS.set(stops)
    try:
        yield
    finally:
        _STOPS.reset(token)


def is_stopped() -> bool:
    return any(stop.is_set() for stop in _STOPS.get())
