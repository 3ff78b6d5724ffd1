"""The alarms."""

from deskhand_tools.core.feature import Feature

FEATURE = Feature(
    "alarms", tools=f"{__name__}.tools:TOOLS", operations=f"{__name__}.operations:OPERATIONS"
)
