"""Calendars and their events.

An *item* is all that is stored under one UID. Each VEVENT in it is an *entry*: the *master*, and
an *override* for each changed occurrence. A *slot* is the time, on the master's own clock, that
the series gives an occurrence; it names the occurrence wherever that has been moved to.
"""

from deskhand_tools.core.feature import Feature

CALDAV, SUBSCRIPTION = "caldav", "subscription"  # The kinds of its accounts.

FEATURE = Feature(
    "calendar",
    tools=f"{__name__}.tools:TOOLS",
    finders=f"{__name__}.finder:FINDERS",
    operations=f"{__name__}.operations:OPERATIONS",
    account_providers=f"{__name__}.caldav.providers:PROVIDERS",
    dav_kinds=f"{__name__}.caldav.events:KINDS",
    importers=f"{__name__}.formats:IMPORTERS",
    exporters=f"{__name__}.exporting:EXPORTERS",
    briefers=f"{__name__}.queries.briefing:BRIEFERS",
)
