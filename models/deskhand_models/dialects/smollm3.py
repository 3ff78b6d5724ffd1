"""SmolLM3: Hermes' calls, under a template that states the date and the reasoning mode first."""

from collections.abc import Mapping, Sequence
from typing import Any

from deskhand_models.dialects.base import signature
from deskhand_models.dialects.hermes import Hermes
from deskhand_models.dialects.markers import neutralise
from deskhand_models.messages import Message, Prefix


class SmolLM3(Hermes):
    """Hermes under SmolLM3's own head, as in training: `/system_override` would drop the tools."""

    def recognises(self, header: Mapping[str, str], template: str) -> bool:
        return header.get("general.architecture") == "smollm3" and "xml_tools" in template

    def variables(self, prefix: Prefix, messages: Sequence[Message]) -> dict[str, Any]:
        variables = super().variables(prefix, messages)
        system, *conversation = variables["messages"]
        # A flag here outranks `enable_thinking`, so a side question keeps the same prefix.
        system["content"] += " /think" if prefix.thinking else " /no_think"
        for entry in conversation:
            if entry["role"] == "tool":  # The template passes it off as the user's words.
                entry["content"] = f"<tool_response>\n{entry['content']}\n</tool_response>"
        signatures = [neutralise(signature(tool)) for tool in prefix.tools]
        tools = signatures if prefix.brief else variables["tools"]
        return {"messages": variables["messages"], "xml_tools": tools}
