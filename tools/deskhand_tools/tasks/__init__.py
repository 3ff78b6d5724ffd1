"""Tasks: things to do, in lists, stored as iCalendar to-dos."""

from deskhand_tools.core.feature import Feature

FEATURE = Feature(
    "tasks",
    tools=f"{__name__}.tools:TOOLS",
    finders=f"{__name__}.finding:FINDERS",
    operations=f"{__name__}.operations:OPERATIONS",
    dav_kinds=f"{__name__}.synced:KINDS",
    importers=f"{__name__}.formats:IMPORTERS",
    exporters=f"{__name__}.exporting:EXPORTERS",
    briefers=f"{__name__}.briefing:BRIEFERS",
)
