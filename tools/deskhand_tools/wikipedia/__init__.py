"""Looking things up in Wikipedia: offline on a Kiwix server, or online."""

from deskhand_tools.core.feature import Feature

FEATURE = Feature(
    "facts", tools=f"{__name__}.tools:TOOLS", operations=f"{__name__}.operations:OPERATIONS"
)
