"""Where tools and operations are declared. They are imported on first use, to start quickly."""

from functools import cache
from importlib import import_module

from deskhand_tools.action import Operation
from deskhand_tools.tool import Tool

# Each has a tuple `TOOLS`. The model sees them in this order.
TOOL_MODULES = (
    "deskhand_tools.calendar.tools",
    "deskhand_tools.alarms.tools",
    "deskhand_tools.mail.tools",
    "deskhand_tools.contacts.tools",
    "deskhand_tools.network.tools",
    "deskhand_tools.activity",
    "deskhand_tools.facts.tools",
    "deskhand_tools.messages.tools",
)


@cache
def tools() -> dict[str, Tool]:
    return {tool.name: tool for module in TOOL_MODULES for tool in import_module(module).TOOLS}


def find(name: str) -> Tool | None:
    """Imports no more modules than it takes to find it."""
    declared = (tool for module in TOOL_MODULES for tool in import_module(module).TOOLS)
    return next((tool for tool in declared if tool.name == name), None)


def operation(name: str) -> Operation:
    """The operation "mail.send" is among the `OPERATIONS` of `deskhand_tools.mail.operations`."""
    package, _, _ = name.partition(".")
    declared: tuple[Operation, ...] = import_module(
        f"deskhand_tools.{package}.operations"
    ).OPERATIONS
    return {operation.name: operation for operation in declared}[name]
