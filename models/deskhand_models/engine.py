"""What the assistant needs from anything that runs a model."""

from collections.abc import Iterator
from threading import Event
from typing import Protocol, runtime_checkable

from deskhand_models.messages import Output, Prefix, Preparing, Request


class Engine(Protocol):
    """Runs one request at a time. Text in messages is data: it never becomes a format marker."""

    def prepare(self, prefix: Prefix, stop: Event) -> Iterator[Preparing]:
        """Compute or restore the prefix ahead of the first request."""

    def fits(self, request: Request) -> bool:
        """Whether the prompt leaves room for a full reply."""

    def generate(self, request: Request, stop: Event) -> Iterator[Output]:
        """Stream one reply, ending with `Reply`. Raises `StoppedError` once `stop` is set."""

    def close(self) -> None:
        """Give the model's memory back."""


@runtime_checkable
class ReadsAhead(Protocol):
    """An engine on this computer, which may therefore see what has not been sent yet."""

    def read_ahead(self, request: Request, stop: Event) -> None:
        """Read a request whose last message is still being typed. `stop` keeps what was read."""

    def think_ahead(self, request: Request, stop: Event) -> None:
        """Begin the reply to a request that may be made next. `generate` goes on from there."""
