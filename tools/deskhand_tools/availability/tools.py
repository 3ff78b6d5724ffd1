"""The tool that finds a time with other people."""

from deskhand_tools.calendar.queries import availability
from deskhand_tools.core import examples
from deskhand_tools.core.result import Result
from deskhand_tools.core.tool import Effect, Length, Person, Time, Verb, tool
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError

EXAMPLES = examples.beside(__name__)


@tool(
    Effect.READ,
    Verb.READ,
    icon="users",
    examples=EXAMPLES,
    available=lambda ctx: bool(availability.servers(ctx)),
)
def find_shared_time(ctx: Context, people: Person, when: Time = "", length: Length = "") -> Result:
    """Find a time when other people are free too.

    Args:
        people: Who else has to be free.
        when: The time, day or period.
        length: How long is needed.
    """
    if not people:
        raise QuestionError("Who else has to be free?", "people")
    return availability.find(ctx, when, length, people)


TOOLS = (find_shared_time,)
