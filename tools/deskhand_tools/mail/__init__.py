"""Mail: the searchable local copy, drafts, and what is sent or changed after approval."""

from deskhand_tools.core.feature import Feature

FEATURE = Feature(
    "mail",
    tools=f"{__name__}.tools:TOOLS",
    operations=f"{__name__}.operations:OPERATIONS",
    importers=f"{__name__}.files.formats:IMPORTERS",
    exporters=f"{__name__}.files.exporting:EXPORTERS",
)
