"""One run of the benchmark. Contenders take turns, so that a slow spell hits them all."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from statistics import median

from deskhand.evaluation.speed.player import Played, Player, Typing
from deskhand.evaluation.speed.transcripts import CASES, FREE_TEXT, ONE_STEP, PROSE
from deskhand_models.bench import peers
from deskhand_models.local.weights import extra_buffers_are_safe

FLOOR, OURS, TYPED, PAUSED = "Floor", "Deskhand", "Deskhand, typed", "Deskhand, paused"
TUNED, BINDING = "llama-server, tuned", "Plain binding"
CONTENDERS = FLOOR, OURS, TYPED, PAUSED, TUNED, BINDING
FIRST_TOKEN, CARD, WHOLE = "first_token", "first_card", "whole"
# Early in a long request, the prompt is being read. Late in a short one, the reply is written.
STOPS = ((PROSE, 0.3), (PROSE, 0.7), (PROSE, 1.1), (ONE_STEP.request, 1.5))


@dataclass(frozen=True)
class Entry:
    measure: str
    case: str
    reasoning: bool
    contender: str


@dataclass
class Results:
    """What was measured: times in seconds, and rates in tokens a second."""

    load: float = 0.0
    samples: dict[Entry, list[float]] = field(default_factory=lambda: defaultdict(list))
    rates: list[float] = field(default_factory=list)
    bare_rates: list[float] = field(default_factory=list)
    stops: list[float] = field(default_factory=list)

    def medians(self) -> dict[Entry, float]:
        return {entry: median(values) for entry, values in self.samples.items()}


@dataclass
class BenchmarkRun:
    """Takes every measurement. `tell` hears what is being timed."""

    player: Player
    tell: Callable[[str], None]
    results: Results = field(default_factory=Results)

    def run(self, runs: int, reasoning: bool, binding: bool, server: Path | None) -> Results:
        started = time.perf_counter()
        self.player.models.engine()
        self.results.load = time.perf_counter() - started
        self.tell("Warming up. The first time, reading the tool list takes a minute or so.")
        warm_up = self.player.play([ONE_STEP])
        modes = (False, True) if reasoning and self.player.model.thinking else (False,)
        with ExitStack() as stack:
            rivals = self._start_peers(stack, binding, server)
            for peer in rivals.values():
                peer.play(warm_up.steps)
            for number in range(1, runs + 1):
                for thinking, case in product(modes, CASES):
                    self.tell(f"Run {number} of {runs}: {case}{', reasoning' if thinking else ''}")
                    self._time_case(case, thinking, rivals)
                # It is so far behind that more runs would add minutes and tell nothing.
                rivals.pop(BINDING, None)
        self._time_free_text()
        stops = (self.player.time_to_stop(text, after) for text, after in STOPS)
        self.results.stops = [seconds for seconds in stops if seconds is not None]
        return self.results

    def _start_peers(
        self, stack: ExitStack, binding: bool, server: Path | None
    ) -> dict[str, peers.Peer]:
        player, started = self.player, dict[str, peers.Peer]()
        path = player.models.library.path(player.model)
        filler = player.engine.weights.tokenize(peers.FILLER)[0]
        shared = player.model, filler, path, player.engine.context.threads
        if server:
            peer = peers.Server(*shared, [str(server), *peers.tuned_options(server)])
            started[TUNED] = stack.enter_context(closing(peer))
        if binding and not extra_buffers_are_safe():
            self.tell("The plain binding is left out: it may crash in this build's AMX code.")
        elif binding:
            started[BINDING] = stack.enter_context(closing(peers.Binding(*shared)))
        return started

    def _time_case(self, case: str, thinking: bool, rivals: Mapping[str, peers.Peer]) -> None:
        def note(contender: str, **seconds: float | None) -> None:
            for measure, value in seconds.items():
                if value is not None:
                    self.results.samples[Entry(measure, case, thinking, contender)].append(value)

        def play(contender: str, typing: Typing) -> Played:
            played = self.player.play(CASES[case], thinking, typing)
            note(contender, first_token=played.first_token, first_card=played.card)
            note(contender, whole=played.whole)
            return played

        ours = play(OURS, Typing.NONE)
        note(FLOOR, first_token=self.player.engine.floor(ours.steps[0]))
        for name, peer in rivals.items():
            if ours.before:
                peer.play(ours.before)
            first_token, whole = peer.play(ours.steps)
            note(name, first_token=first_token, whole=whole)
        if CASES[case] == (ONE_STEP,):  # Typing saves about the same whatever follows.
            play(TYPED, Typing.STEADY)
            play(PAUSED, Typing.PAUSED)

    def _time_free_text(self) -> None:
        (step,) = self.player.play([FREE_TEXT]).steps
        seconds = step.choices[-1] - step.choices[0]
        self.results.rates.append((len(step.choices) - 1) / seconds)
        self.results.bare_rates.append(self.player.engine.bare_rate(step))
