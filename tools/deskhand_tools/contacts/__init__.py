"""The contacts."""

from deskhand_tools.core.feature import Feature

FEATURE = Feature(
    "contacts",
    tools=f"{__name__}.tools:TOOLS",
    importers=f"{__name__}.formats:IMPORTERS",
    exporters=f"{__name__}.exporting:EXPORTERS",
    briefers=f"{__name__}.briefing:BRIEFERS",
)
