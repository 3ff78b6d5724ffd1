"""The tool that answers invitations. It loads its code, and icalendar, on first use."""

from typing import Literal

from sqlalchemy import exists, select

from deskhand_tools.accounts import store
from deskhand_tools.calendar import CALDAV
from deskhand_tools.core import examples
from deskhand_tools.core.result import Proposal, Result
from deskhand_tools.core.tool import Effect, EventRef, Verb, tool
from deskhand_tools.core.workspace import Context
from deskhand_tools.mail import MAIL
from deskhand_tools.storage.tables.calendar import EventRow
from deskhand_tools.storage.tables.mail import MessageRow

EXAMPLES = examples.beside(__name__)
NEWEST_EVENTS = 200
ANSWERS = {
    "accept": "accept,accepted,accepting,yes,confirm,count me in,be there,will attend,will come,"
    "am going,i'm going,i'm in,am coming,i'm coming,sign me up",
    "tentative": "tentative,tentatively,maybe,might,perhaps,possibly,probably,provisional,"
    "provisionally,not sure,unsure",
    "decline": "decline,declined,declining,no,reject,refuse,turn down,down,can't,cannot,won't,"
    "not going,not coming,not attend,count me out,regrets,pass",
}


def _can_be_invited(ctx: Context) -> bool:
    """Whether invitations can arrive. It seldom changes, so the model's prompt stays cached."""
    if any(account.kind in (MAIL, CALDAV) for account in store.list_all(ctx)):
        return True
    newest = select(EventRow.id).order_by(EventRow.id.desc()).limit(NEWEST_EVENTS)
    imported = exists().where(EventRow.id.in_(newest), EventRow.text.contains("ORGANIZER"))
    return bool(ctx.db.scalar(select(exists(select(MessageRow.id)) | imported)))


@tool(
    Effect.LOCAL,
    Verb.UPDATE,
    icon="calendar-check",
    examples=EXAMPLES,
    available=_can_be_invited,
    cues={"answer": ANSWERS},
)
def answer_invitation(
    ctx: Context,
    event: EventRef,
    answer: Literal["accept", "tentative", "decline"],
    *,
    scope: Literal["", "one", "all"] = "",
) -> Result | Proposal:
    """Accept or decline a meeting invitation.

    Args:
        event: Which invitation.
        answer: The user's answer.
        scope: How much of a repeating event.
    """
    from deskhand_tools.calendar.scheduling.meeting import Answer
    from deskhand_tools.meetings import answering

    given = {"accept": Answer.ACCEPTED, "tentative": Answer.TENTATIVE, "decline": Answer.DECLINED}
    return answering.answer(ctx, event, given[answer], scope)


TOOLS = (answer_invitation,)
