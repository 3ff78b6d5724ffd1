"""The tools for the briefing, the time and help."""

from deskhand_tools.answers import abilities, briefing, clock
from deskhand_tools.core import examples
from deskhand_tools.core.result import Result
from deskhand_tools.core.tool import Effect, Place, Time, Verb, tool
from deskhand_tools.core.workspace import Context

EXAMPLES = examples.beside(__name__)


@tool(Effect.READ, Verb.READ, icon="sun", examples=EXAMPLES)
def brief_day(ctx: Context, when: Time = "") -> Result:
    """Give a briefing: a day's events, tasks and mail together.

    Args:
        when: The day.
    """
    return Result(briefing.card(ctx, when))


@tool(Effect.READ, Verb.READ, icon="clock", examples=EXAMPLES)
def tell_time(ctx: Context, place: Place = "", when: Time = "") -> Result:
    """Tell the time or date anywhere, or the days until a date.

    Args:
        place: The city or country.
        when: The date or time asked about.
    """
    return Result(clock.card(ctx, place, when))


@tool(Effect.READ, Verb.READ, icon="question", examples=EXAMPLES)
def show_help(ctx: Context) -> Result:
    """Show what Deskhand can do."""
    return Result(abilities.card(ctx))


TOOLS = (brief_day, tell_time, show_help)
