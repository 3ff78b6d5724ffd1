"""A model that says what a test tells it to, for testing what surrounds the model."""

import re
from collections import deque

from deskhand_models.errors import StoppedError
from deskhand_models.messages import Call, Message, ReasoningDelta, Reply


class ScriptedEngine:
    """Once the script has run out, it ends each turn with an empty reply.

    `wanted` answers the guard's question: the tools that the user's own words ask for.
    """

    def __init__(self):
        self.script = deque()
        self.requests = []
        self.wanted = ()
        self.room = 100_000

    def will_call(self, tool, /, reasoning="", **arguments):
        return self.will_reply(Message("assistant", "", reasoning, (Call(tool, arguments),)))

    def will_say(self, text, reasoning=""):
        return self.will_reply(Message("assistant", text, reasoning))

    def will_reply(self, reply):
        """A message, an exception to raise, or a function of the request and the stop event."""
        self.script.append(reply)
        return self

    def prepare(self, prefix, stop):
        yield from ()

    def fits(self, request):
        return sum(len(message.text) for message in request.messages) <= self.room

    def generate(self, request, stop):
        self.requests.append(request)
        if is_guard_question(request):
            yield Reply(Message("assistant", calls=tuple(map(Call, self.wanted))))
            return
        reply = self.script.popleft() if self.script else Message("assistant")
        if isinstance(reply, Exception):
            raise reply
        if callable(reply):
            reply = reply(request, stop)
        for word in re.findall(r"\S+\s*", reply.reasoning):
            yield ReasoningDelta(word)
        if stop.is_set():
            raise StoppedError
        yield Reply(reply)

    def close(self):
        pass


def is_guard_question(request):
    tools = request.constraint and request.constraint.tools
    return bool(tools) and not any(tool.parameters["properties"] for tool in tools)


def use_scripted_model(services):
    """Put a scripted engine where the default model would be."""
    engine = ScriptedEngine()
    services.models.engine = lambda: engine
    services.models.is_installed = services.models.is_loaded = lambda: True
    return engine
