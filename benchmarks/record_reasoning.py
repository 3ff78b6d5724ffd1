"""Records the reasoning that `deskhand bench` plays, from a real model.

Run it with `python -m benchmarks.record_reasoning smollm3-3b` after changing a transcript.
"""

import json
import sys
from collections.abc import Iterable
from contextlib import closing
from threading import Event

from deskhand.agent.conversation import Conversation
from deskhand.evaluation.speed import transcripts
from deskhand.evaluation.speed.player import Player
from deskhand.evaluation.speed.transcripts import Turn
from deskhand.paths import Paths
from deskhand_models.messages import Message, ReasoningDelta, Request

TOKENS = transcripts.REASONING_TOKENS + 5  # Another model's tokens may be longer.


class Recorder(Player):
    """Plays the calls with no reasoning, and then lets the model reason before each."""

    def record(self, turns: Iterable[Turn]) -> dict[str, list[str]]:
        self.models.thinking, conversation, recorded = "careful", Conversation(), {}
        with self.toolbox() as toolbox:
            for turn in turns:
                self.engine.skips = True
                requests = [it.request for it in self.turn(toolbox, conversation, turn).steps]
                self.engine.skips = False
                recorded[turn.request] = list(map(self._reasoning, requests))
        return recorded

    def _replies(self, turn: Turn) -> list[Message]:
        return turn.replies()

    def _reasoning(self, request: Request) -> str:
        text = ""
        for output in self.engine.generate(request, Event()):
            text += output.text if isinstance(output, ReasoningDelta) else ""
            if len(self.engine.weights.tokenize(text)) >= TOKENS:
                break
        return text


def main() -> None:
    conversations = transcripts.EARLIER, [transcripts.ONE_STEP], [transcripts.THREE_STEPS]
    recorded: dict[str, list[str]] = {}
    with closing(Recorder(Paths.from_environment(), sys.argv[1], gpu=False)) as recorder:
        for turns in conversations:
            recorded |= recorder.record(turns)
    transcripts.REASONING_FILE.write_text(json.dumps(recorded, indent=2) + "\n")


if __name__ == "__main__":
    main()
