"""Using the time while the user reads and types, so that little is left to do after Enter."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from deskhand.agent import prompt
from deskhand.agent.conversation import Conversation
from deskhand.inference.models import Models
from deskhand_models.engine import ReadsAhead
from deskhand_models.errors import ModelError
from deskhand_models.messages import Message, Request
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.errors import StorageError, ToolError

MOST_CHARACTERS = 2000


def read_ahead(
    toolbox: Toolbox, models: Models, conversation: Conversation, typed: str, stop: Event
) -> None:
    """Have a loaded local model read the conversation and the words typed so far.

    Any trouble is left for the request itself to report.
    """
    with models.held(), suppress(ModelError, StorageError, ToolError):
        engine = models.loaded()
        if not isinstance(engine, ReadsAhead):
            return
        history = (message for turn in conversation.memory.turns for message in turn)
        request = Message("user", typed.lstrip()[:MOST_CHARACTERS])
        thinking = models.thinks(models.current())
        prefix = prompt.prefix_for(toolbox.offered(), models.current(), thinking)
        engine.read_ahead(Request(prefix, (*history, request), thinking=thinking), stop)


@contextmanager
def reading_ahead(toolbox: Toolbox, models: Models, conversation: Conversation) -> Iterator[None]:
    """Read the conversation on another thread, for as long as the block waits for the user."""
    stop = Event()
    reader = Thread(target=read_ahead, args=(toolbox, models, conversation, "", stop))
    reader.start()
    try:
        yield
    finally:
        stop.set()
        reader.join()
