"""The alarms."""

from deskhand_tools.core.feature import Feature

FEATURE = Feature(
    "alarms",
    tools=f"{__name__}.tools:TOOLS",
    finders=f"{__name__}.finder:FINDERS",
    briefers=f"{__name__}.briefing:BRIEFERS",
    completables=f"{__name__}.completing:COMPLETABLES",
    operations=f"{__name__}.operations:OPERATIONS",
    importers=f"{__name__}.formats:IMPORTERS",
    exporters=f"{__name__}.exporting:EXPORTERS",
)
