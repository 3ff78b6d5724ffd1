"""Other people's meetings: invitations, answering them, and the news that follows by mail.

What the user's own changes send is in `calendar.scheduling`, since any edit may need it.
"""

from deskhand_tools.mail import ListeningFeature

FEATURE = ListeningFeature(
    "meetings",
    tools=f"{__name__}.tools:TOOLS",
    briefers=f"{__name__}.briefing:BRIEFERS",
    on_calendar_part=f"{__name__}.following:on_arrival",
)
