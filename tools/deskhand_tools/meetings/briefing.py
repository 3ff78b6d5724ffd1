"""The invitations to answer, for the briefing."""

from datetime import date

from deskhand_tools.core.briefing import MAX_ROWS, Part
from deskhand_tools.core.workspace import Context
from deskhand_tools.meetings import invitations
from deskhand_tools.text.phrasing import count


def _invitations(ctx: Context, day: date) -> Part:
    """All that wait, whatever their day, since the organisers wait too."""
    rows = invitations.waiting(ctx)
    summary = f"{count(len(rows), 'invitation')} to answer"
    return Part("Invitations", summary, tuple(rows[:MAX_ROWS]), len(rows[MAX_ROWS:]))


BRIEFERS = (_invitations,)
