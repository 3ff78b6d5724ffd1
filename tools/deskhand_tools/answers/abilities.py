"""What Deskhand can do, from what its tools declare."""

import re

from deskhand_tools.core.feature import declared
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.tool import Tool
from deskhand_tools.core.workspace import Context

USER = re.compile(r"\bthe user('s)?")


def card(ctx: Context) -> Card:
    items, waiting = [], []
    for feature in ctx.workspace.features:
        tools: list[Tool] = list(declared([feature], "tools"))
        offered = [tool for tool in tools if tool.available is None or tool.available(ctx)]
        name = feature.name.capitalize()
        if offered:
            items.append(Item(name, body=" ".join(map(_ability, offered))))
        if len(offered) < len(tools):
            waiting.append(name)
    more = f"Connect an account or a source in Settings for more: {', '.join(waiting)}."
    notes = (more,) if waiting else ()
    return Card("Ask in your own words. I can help with", tuple(items), notes, is_answer=True)


def _ability(tool: Tool) -> str:
    """The first sentence of its description, said to the user. The rest guides the model."""
    sentence = tool.description.partition(". ")[0].removesuffix(".")
    return USER.sub(lambda found: "your" if found[1] else "you", sentence) + "."
