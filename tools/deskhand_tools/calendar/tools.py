"""The calendar's tools. Those that write load their code, and icalendar, on first use."""

from typing import Literal

from deskhand_tools.calendar.queries import availability, listing
from deskhand_tools.core import examples
from deskhand_tools.core.result import Kind, Proposal, Result
from deskhand_tools.core.tool import (
    Effect,
    EventRef,
    Lead,
    Length,
    Name,
    Person,
    Place,
    Prose,
    Reach,
    Time,
    Title,
    Verb,
    tool,
)
from deskhand_tools.core.workspace import Context

EXAMPLES = examples.beside(__name__)
REACH = {
    "one": "just this,just that,just the,only,once,single,this time,this one,that one,one off",
    "following": "from now,from here,onward,onwards,following,future,going forward,remaining,rest,"
    "any more,anymore,no more,no longer,starting,quit",
    "all": "all,every,each,series,whole,entire,altogether,for good,permanently,always,recurring,"
    "repeating,quit",
}
INVITING = {
    "": "invite,invites,inviting,invitation,invitations,invitee,invitees,attendee,attendees,guest,"
    "guests,participant,participants,include,including,loop,join,joining,ask,bring,add,send,along,"
    "with,w"
}
CLEARING = {"": "clear,wipe,empty,clean,free,events,meetings,appointments,plans,schedule,whatever"}
LAST = {
    "last": "my last,our last,i last,we last,last time,the last,was last,long since,days since,"
    "weeks since,been since,long ago,most recent,most recently,my previous,my latest"
}


@tool(Effect.READ, Verb.READ, icon="calendar-blank", examples=EXAMPLES, cues={"which": LAST})
def list_events(
    ctx: Context, when: Time = "", query: EventRef = "", which: Literal["", "last"] = ""
) -> Result:
    """Show what is on the calendar, or look up an event.

    Args:
        when: The day or period.
        query: Words from the event's name.
        which: Only the last time.
    """
    return Result(listing.answer(ctx, when, query, last=bool(which)))


def _pasted(request: str) -> dict[str, str]:
    """A request of several lines may hold a booking, with more than the model copies from it."""
    return {"booking": request} if "\n" in request.strip() else {}


@tool(
    Effect.LOCAL,
    Verb.CREATE,
    icon="calendar-blank",
    examples=EXAMPLES,
    kind=Kind.EVENT,
    implied=_pasted,
    cues={"invite": INVITING},
)
def create_event(
    ctx: Context,
    title: Title,
    when: Time,
    location: Place = "",
    remind: Lead = "",
    calendar: Name = "",
    invite: Person = "",
    *,
    length: str = "",
    notes: Prose = "",
    attendees: str = "",
    booking: str = "",
) -> Result | Proposal:
    """Add an event, meeting or appointment to the calendar.

    Args:
        title: What it is.
        when: Day, time, length and any repeat, in the user's words.
        location: Where it is.
        remind: How long before to remind.
        calendar: A calendar's name, if one was given.
        invite: Who to invite, if asked to.
        length: How long it lasts. With a period as `when`, the first free time is taken.
        notes: Text to keep with it.
        attendees: Names or addresses, with commas between. They are not looked up.
        booking: A confirmation's text, or a message's id, to fill in what is left empty.
    """
    from deskhand_tools.calendar.changes import requests

    extras = {"calendar": calendar, "invite": invite, "length": length, "notes": notes}
    extras |= {"attendees": attendees, "booking": booking}
    return requests.create(ctx, title, when, location, remind, extras)


@tool(
    Effect.LOCAL,
    Verb.UPDATE,
    icon="calendar-blank",
    examples=EXAMPLES,
    cues={"scope": REACH, "invite": INVITING},
)
def change_event(
    ctx: Context,
    event: EventRef,
    when: Time = "",
    title: Title = "",
    location: Place = "",
    remind: Lead = "",
    scope: Reach = "",
    invite: Person = "",
    *,
    notes: Prose = "",
    attendees: str = "",
    calendar: str = "",
) -> Result | Proposal:
    """Move, rename or change an event that is on the calendar.

    Args:
        event: Which event.
        when: The new time or length, or how much earlier or later.
        title: The new name.
        location: The new place.
        remind: How long before to remind.
        scope: How much of a repeating event.
        invite: Who else to invite.
        notes: The new notes, or "none".
        attendees: The new attendees, with commas between, or "none".
        calendar: The calendar to move it to.
    """
    from deskhand_tools.calendar.changes import requests

    extras = {"notes": notes, "attendees": attendees, "calendar": calendar, "invite": invite}
    return requests.change(ctx, event, when, title, location, remind, scope, extras)


@tool(
    Effect.LOCAL,
    Verb.DELETE,
    icon="calendar-blank",
    examples=EXAMPLES,
    cues={"scope": REACH, "event": CLEARING},
)
def delete_events(
    ctx: Context, event: EventRef = "", when: Time = "", scope: Reach = ""
) -> Result | Proposal:
    """Cancel or delete events from the calendar.

    Args:
        event: Which event.
        when: Its day, or the period to clear.
        scope: How much of a repeating event.
    """
    from deskhand_tools.calendar.changes import clearing

    return clearing.clear(ctx, event, when, scope)


@tool(Effect.READ, Verb.READ, icon="calendar-blank", examples=EXAMPLES)
def find_free_time(
    ctx: Context, when: Time = "", length: Length = "", *, people: str = ""
) -> Result:
    """Find free time, or check whether a time is free.

    Args:
        when: The time, day or period.
        length: How long is needed.
        people: Who else has to be free, with commas between.
    """
    return availability.find(ctx, when, length, people)


TOOLS = (list_events, create_event, change_event, delete_events, find_free_time)
