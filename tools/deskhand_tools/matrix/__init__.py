"""Instant messages over Matrix. matrix-nio is an optional extra, so it is imported late."""

from deskhand_tools.core.feature import Feature

FEATURE = Feature(
    "messages",
    tools=f"{__name__}.tools:TOOLS",
    operations=f"{__name__}.operations:OPERATIONS",
    exporters=f"{__name__}.exporting:EXPORTERS",
)
