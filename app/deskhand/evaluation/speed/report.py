"""The benchmark's results as JSON, as Markdown tables and as a chart."""

import math
import platform
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from statistics import median
from typing import Any
from xml.sax.saxutils import escape

from deskhand.evaluation.speed.player import Player
from deskhand.evaluation.speed.run import CARD, CONTENDERS, FIRST_TOKEN, WHOLE, Entry, Results
from deskhand_models.local import backends

TITLES = {FIRST_TOKEN: "First token", CARD: "First card", WHOLE: "Whole request"}
COLOURS = dict(
    zip(CONTENDERS, "#8a8f98 #2458d3 #6fa0ff #a9c6ff #d9822b #b3403a".split(), strict=True)
)
BAR, GAP, LEFT, PLOT = 18, 26, 150, 480


def as_json(player: Player, results: Results) -> dict[str, Any]:
    return {
        "model": player.model.title,
        "machine": machine(player),
        "load_seconds": results.load,
        "timings": [
            asdict(entry) | {"median": median(samples), "samples": samples}
            for entry, samples in results.samples.items()
        ],
        "tokens_per_second": results.rates,
        "bare_tokens_per_second": results.bare_rates,
        "stop_seconds": results.stops,
    }


def machine(player: Player) -> str:
    engine = player.engine
    device = ", ".join(backends.gpus()) if engine.weights.on_gpu else _processor()
    return (
        f"{device}, {engine.context.threads} threads, {platform.system()},"
        f" llama-cpp-python {backends.llama_cpp.__version__}"
    )


def as_text(player: Player, results: Results) -> str:
    medians = results.medians()
    lines = [f"{player.model.title} on {machine(player)}. Median seconds.", ""]
    for measure in TITLES:
        lines += [*_table(measure, medians), ""]
    lines.append(f"Loading the model: {results.load:.2f} s")
    if results.rates:
        rate, bare = median(results.rates), median(results.bare_rates)
        lines.append(f"Writing: {rate:.1f} tokens a second, {rate / bare:.0%} of the bare rate")
    if stops := results.stops:
        lines.append(f"Stop: {median(stops) * 1000:.0f} ms, at worst {max(stops) * 1000:.0f} ms")
    return "\n".join(lines)


def as_chart(title: str, results: Results) -> str:
    """The first case's times, with reasoning if that was timed, on a logarithmic scale."""
    medians = results.medians()
    case, reasoning = next(iter(medians)).case, any(entry.reasoning for entry in medians)
    shown = [
        it for entry, it in medians.items() if (entry.case, entry.reasoning) == (case, reasoning)
    ]
    low = math.floor(math.log10(min(shown) / 1.5))
    span = math.log10(max(shown)) - low
    heading = f"{_label(case, reasoning)}: seconds on a log scale, {title}"
    parts, y = [_text(12, 24, heading, "bold")], 30
    for measure in (FIRST_TOKEN, WHOLE):
        parts.append(_text(12, (y := y + GAP) - 6, TITLES[measure], "bold"))
        for contender in CONTENDERS:
            if seconds := medians.get(Entry(measure, case, reasoning, contender)):
                width = round(PLOT * (math.log10(seconds) - low) / span)
                bar = f'x="{LEFT}" y="{y}" width="{width}" height="{BAR - 4}" rx="2"'
                parts += [
                    _text(12, y + 11, contender),
                    f'<rect {bar} fill="{COLOURS[contender]}"/>',
                ]
                parts.append(_text(LEFT + width + 6, y + 11, _number(seconds)))
                y += BAR
    size = f'width="{LEFT + PLOT + 60}" height="{y + 12}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join((head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"))


def _table(measure: str, medians: dict[Entry, float]) -> Iterator[str]:
    entries = [entry for entry in medians if entry.measure == measure]
    columns = [name for name in CONTENDERS if any(it.contender == name for it in entries)]
    rows = [[TITLES[measure], *columns]]
    for case, reasoning in dict.fromkeys((it.case, it.reasoning) for it in entries):
        found = (medians.get(Entry(measure, case, reasoning, name)) for name in columns)
        rows.append([_label(case, reasoning), *("" if it is None else _number(it) for it in found)])
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    for row in rows:
        yield f"| {' | '.join(map(str.ljust, row, widths))} |"


def _label(case: str, reasoning: bool) -> str:
    return case.capitalize() + (", reasoning" if reasoning else "")


def _number(seconds: float) -> str:
    return f"{seconds:.2f}" if seconds < 10 else f"{seconds:.1f}"


def _text(x: int, y: int, words: str, weight: str = "normal") -> str:
    return f'<text x="{x}" y="{y}" font-weight="{weight}">{escape(words)}</text>'


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
