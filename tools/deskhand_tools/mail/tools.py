"""Tools."""

TOOLS = ()
