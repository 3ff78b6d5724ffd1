"""What differs between CalDAV (RFC 4791) and CardDAV (RFC 6352)."""

from dataclasses import dataclass

NAMESPACES = {
    "d": "DAV:",
    "c": "urn:ietf:params:xml:ns:caldav",
    "r": "urn:ietf:params:xml:ns:carddav",
    "a": "http://apple.com/ns/ical/",
}


@dataclass(frozen=True)
class Protocol:
    """One of the two. Its XML names have the prefixes of `NAMESPACES`.

    Attributes:
        name: Its well-known address (RFC 6764), and the kind of its accounts.
        service: What the user calls such an account.
        collection: The type of resource that holds its items.
        data: The property that holds an item's text.
    """

    name: str
    title: str
    service: str
    collection: str
    data: str
    media_type: str
    suffix: str

    @property
    def home(self) -> str:
        return f"{self.collection}-home-set"

    @property
    def multiget(self) -> str:
        return f"{self.collection}-multiget"


CALDAV = Protocol(
    "caldav", "CalDAV", "calendar", "c:calendar", "c:calendar-data", "text/calendar", ".ics"
)
CARDDAV = Protocol(
    "carddav", "CardDAV", "contacts", "r:addressbook", "r:address-data", "text/vcard", ".vcf"
)
