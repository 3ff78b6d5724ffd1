"""What events and tasks share as kinds of synced item: their text is iCalendar."""

from collections.abc import Sequence

from deskhand_tools.dav.items import Resource
from deskhand_tools.dav.kind import ItemKind
from deskhand_tools.dav.protocols import CALDAV
from deskhand_tools.text.addresses import Party


class IcalendarKind(ItemKind):
    protocol = CALDAV

    def digest(self, text: str) -> str:
        from deskhand_tools.calendar.caldav import content

        return content.digest(text)

    def for_server(self, text: str, replaced: Resource | None) -> str:
        from deskhand_tools.calendar.caldav import content

        return content.for_server(text, replaced)

    def title(self, text: str | None) -> str:
        from deskhand_tools.calendar.caldav import content

        return content.title(text)

    def people(self, text: str | None) -> Sequence[Party]:
        from deskhand_tools.calendar.caldav import content

        return content.people(text)
