"""The invitations that wait for an answer, in the mail or in the calendar."""

from dataclasses import dataclass, replace

from deskhand_tools.calendar import cards, rows
from deskhand_tools.calendar.identity import account_addresses, own_addresses
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.recurrence.plan import DUSK
from deskhand_tools.calendar.rows import Occurrence
from deskhand_tools.calendar.scheduling import mailing
from deskhand_tools.calendar.scheduling.meeting import Answer, Meeting
from deskhand_tools.core.result import Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.meetings import following, mailed, stored
from deskhand_tools.meetings.mailed import Mailed
from deskhand_tools.storage.tables.calendar import CalendarRow, EventRow
from deskhand_tools.text.addresses import Party


@dataclass(frozen=True)
class Invitation:
    """Its occurrence has the message's ref until the meeting is in the calendar."""

    occurrence: Occurrence
    organiser: Party

    def item(self, ctx: Context) -> Item:
        sender = cards.brief(self.organiser.name or self.organiser.address)
        return replace(cards.item(ctx, self.occurrence, f"from {sender}"), untrusted=True)


def waiting(ctx: Context) -> list[Item]:
    """A row for each unanswered invitation that is still to come, the soonest first."""
    return [one.item(ctx) for one in unanswered(ctx)]


def unanswered(ctx: Context) -> list[Invitation]:
    found = (*_in_calendar(ctx), *in_mail(ctx))
    return sorted(found, key=lambda one: agenda.order(one.occurrence))


def in_mail(ctx: Context) -> list[Invitation]:
    """Those that the calendar does not have yet."""
    known, own, found = mailed.recent(ctx), account_addresses(ctx), []
    threads: dict[tuple[str, str], list[Mailed]] = {}
    for news in known:
        assert news.organiser
        threads.setdefault((news.uid, news.organiser.address.lower()), []).append(news)
    for (uid, organiser), thread in threads.items():
        requests = [one for one in thread if one.method != "CANCEL"]
        if not requests or organiser in own or stored.by_uid(ctx, uid):
            continue
        news = max(reversed(requests), key=lambda one: one.is_from(ctx, organiser))
        version = latest(ctx, news, thread)
        one = stored.occurrence(ctx, version)
        is_open = one and not agenda.is_over(ctx, one)
        if (
            one
            and news.organiser
            and is_open
            and not mailing.has_declined(ctx, uid, version.sequence)
        ):
            found.append(Invitation(replace(one, ref=news.message.ref), news.organiser))
    return found


def latest(ctx: Context, news: Mailed, known: list[Mailed]) -> Meeting:
    """The meeting in a mail, with all that its organiser's other mails say of it."""
    version = news.meeting()
    for other in known:
        organiser = other.organiser.address.lower() if other.organiser else ""
        is_same = other.uid == news.uid and version.is_organised_by({organiser})
        if is_same and other.message.id != news.message.id and other.is_from(ctx, organiser):
            version = following.merged(version, other, frozenset())
    return version


def _in_calendar(ctx: Context) -> list[Invitation]:
    addresses, found = own_addresses(ctx), []
    theirs = EventRow.foreign.is_(True) & CalendarRow.read_only.is_(False)
    conditions = (rows.near(ctx.now, DUSK), theirs)
    for copy in stored.where(ctx, *conditions, EventRow.text.icontains("ORGANIZER")):
        if Answer.NONE not in copy.text.replace("\r\n ", "").upper():
            continue
        version, own = copy.meeting(), addresses[copy.calendar_id]
        if version.organiser and not version.is_organised_by(own):
            ref = _first_unanswered(ctx, copy, version, own)
            found += [Invitation(ref, version.organiser)] if ref else []
    return found


def _first_unanswered(
    ctx: Context, copy: stored.Copy, version: Meeting, own: frozenset[str]
) -> Occurrence | None:
    plan = version.plan
    open_entries = {
        version.entry(at) for at in version.events if version.answer(at, own) is Answer.NONE
    }
    instances = plan.instances(ctx.zone, rows.in_utc(ctx.now), DUSK, open_entries.__contains__)
    if not open_entries or (instance := next(instances, None)) is None:
        return None
    (item,) = rows.stored(ctx, EventRow.id == copy.id)
    return item.occurrence(instance, ctx.zone)
