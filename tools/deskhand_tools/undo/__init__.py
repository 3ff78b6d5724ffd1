"""Undo, as a tool for the model."""

from deskhand_tools.core.feature import Feature

FEATURE = Feature("undo", tools=f"{__name__}.tools:TOOLS")
