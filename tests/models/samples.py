"""Tools and requests that the tests of this package share."""

from threading import Event

from deskhand_models.messages import Constraint, Message, Prefix, Request, ToolSpec

TEXT = {"type": "string", "maxLength": 12}


def tool(name, /, required=(), **properties):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return ToolSpec(name, f"Does {name}.", schema)


TOOLS = (
    tool("set_alarm", ["when"], label=TEXT, when=TEXT, snoozes={"type": "integer"}),
    tool("set_wifi", ["on"], on={"type": "boolean"}),
    tool("list_alarms", kind={"type": "string", "enum": ["alarm", "timer"]}, label=TEXT),
    tool("network_status"),
)
PREFIX = Prefix("Help with the day.", TOOLS)
ONE_CALL = Constraint(may_decline=False, may_speak=False, max_calls=1)
# Leaves a single choice, so the last logits of a step are those right after the prompt.
ONE_CHOICE = Constraint(TOOLS[1:2], may_decline=False, may_speak=False, max_calls=1)
FAMILIES = ["botpsy-q8", "smollm2-360m", "smollm3-3b"]


def request(*messages, prefix=PREFIX, constraint=ONE_CALL, thinking=False):
    listed = tuple(Message("user", it) if isinstance(it, str) else it for it in messages)
    return Request(prefix, listed, constraint, thinking)


def run(engine, *messages, **options):
    return list(engine.generate(request(*messages, **options), Event()))
