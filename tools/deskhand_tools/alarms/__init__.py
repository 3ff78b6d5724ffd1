"""The alarms."""

from deskhand_tools.feature import Feature

FEATURE = Feature(
    "alarms", tools=f"{__name__}.tools:TOOLS", operations=f"{__name__}.operations:OPERATIONS"
)
