"""How soon a five-second request is text, and with `--names`, what the hints do for spelling.

    python -m benchmarks.dictation [--model NAME] [--runs N] [--names [RECORDINGS...]]

It needs espeak-ng, and for the time an idle machine. The exit status is 1 if the target is missed.
Each folder of RECORDINGS holds 00.wav, 01.wav and so on: NAMED and then PLAIN, in another voice.
"""

import argparse
import itertools
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil

from deskhand.bootstrap import Services
from deskhand.cli.models.manage import ensure_speech_model
from deskhand.dictation import spelling
from deskhand.dictation.audio import RATE
from deskhand.dictation.recogniser import Recogniser
from deskhand.dictation.transcription import transcribe
from deskhand.dictation.wav import read_wav
from deskhand_models.catalog import SPEECH, speech_model
from deskhand_tools.core.activity import Origin
from tests.support import speech

TARGET_SECONDS = 2
# It has a name to be spelled, so that it is heard twice, which is the slower case.
TIMED = "Put lunch with Kathryn Smyth in my calendar for Friday at one."
NAMED = {
    "Send a message to {}.": "Oluwaseun Adeyemi",
    "What is the address of {}?": "Gwendolyn Pryce",
    "Coffee with {} on Monday at ten.": "Shreya Venkatesan",
    "Did {} write today?": "Bartholomew Kjellberg",
    "Remind me to call {} tonight.": "Jaymes Leigh",
    "When is the birthday of {}?": "Marguerite Thibodeaux",
    "Invite {} to lunch on Friday.": "Dmitriy Zielinski",
    "Tell {} that I will be late.": "Aleesha Kowalczyk",
    "Move the {} to Wednesday.": "Grafana migration",
    "Cancel the {} next week.": "Vinyasa class",
    "What time is the {}?": "Halvorsen deposition",
    "Where is the {} on Saturday?": "Ceilidh rehearsal",
}
PLAIN = (
    "Wake me at a quarter past six.",
    "Start a timer for twenty minutes.",
    "What do I have on Thursday afternoon?",
    "Add milk and butter to my shopping list.",
    "Show my unread mail.",
    "Am I free tomorrow at three?",
    "Turn off the alarm on Sunday.",
    "Remind me to pay the rent on the first of March.",
)
FIRST = """Adam Alan Amy Anna Ben Carl Chloe Dan Dawn Eli Emma Finn Grace Hana Ian Iris Jack Jo Kai
Kim Leo Lily Mark May Mia Nina Noah Omar Paul Pia Ray Rosa Sam Sue Tia Tim Tom Una Will Zoe"""
LAST = """Abbott Baker Chen Clark Day Diaz Evans Fox Gray Hall Ito Jones Khan Lee Lopez March Miller
Moore Novak Owens Park Patel Quinn Reed Rossi Shaw Silva Stone Tan Turner Ueda Vance Ward Weber
White Wood Young Zhang Butler Lister Rentz Sandy Morrow Freeman Mailer Wake Timms Sixsmith Noon
Ash"""


def report_time(services: Services, model: Path, scratch: Path, runs: int) -> bool:
    said = speech.spoken(TIMED)
    samples = np.pad(said, (0, max(0, 5 * RATE - len(said))))
    file = speech.write(scratch / "request.wav", samples)
    contact = {"name": "Kathryn Smyth", "email": "kathryn@example.com"}
    services.toolbox.call("add_contact", contact, Origin("command line"))
    in_window, by_command = [], []
    for _ in range(runs):
        with closing(Recogniser(model)) as child:
            spellings = spelling.of_user(services)
            time.sleep(len(samples) / RATE)  # The user speaks while the model loads.
            (process,) = psutil.Process().children()
            start, used = time.perf_counter(), sum(process.cpu_times()[:2])
            text = transcribe(samples, child, spellings)
            in_window.append((time.perf_counter() - start, sum(process.cpu_times()[:2]) - used))
            memory = process.memory_info().rss
        start, used = time.perf_counter(), sum(os.times()[2:4])
        subprocess.check_output([sys.executable, "-m", "deskhand", "transcribe", file])
        by_command.append((time.perf_counter() - start, sum(os.times()[2:4]) - used))
    print(f"{len(samples) / RATE:.1f} s of speech, {memory / 1e6:.0f} MB in the child: {text}")
    slowest = 0.0
    for name, times in ("From its end to the text", in_window), ("deskhand transcribe", by_command):
        wall, cpu = map(statistics.median, zip(*times, strict=True))
        print(f"{name:<26}{wall:.2f} s, {cpu:.2f} s of CPU")
        slowest = max(slowest, wall)
    return slowest <= TARGET_SECONDS


def report_names(model: Path, folders: list[Path]) -> None:
    terms = [*map(" ".join, itertools.product(FIRST.split(), LAST.split())), *NAMED.values()]
    random.Random(0).shuffle(terms)
    books = spelling.Spellings(()), spelling.Spellings(terms)
    sentences = [*(frame.format(name) for frame, name in NAMED.items()), *PLAIN]
    clips = [read_wav(it / f"{n:02}.wav") for it in folders for n in range(len(sentences))]
    spelled, wanted, changed, plain = np.zeros(2, int), 0, 0, 0
    with closing(Recogniser(model)) as child:
        names = itertools.cycle((*NAMED.values(), *[""] * len(PLAIN)))
        for samples, name in zip(clips or map(speech.spoken, sentences), names, strict=False):
            texts = [transcribe(samples, child, book) for book in books]
            print(*dict.fromkeys(texts), sep="  ->  ")
            spelled += [len(_words(name) & _words(text)) for text in texts]
            wanted += len(_words(name))
            plain += not name
            changed += not name and texts[0] != texts[1]
        noises = [transcribe(noise, child, books[1]) for noise in speech.noises().values()]
    print(f"Of {wanted} words of names and titles, {spelled[0]} are right with no hints,")
    print(f"and {spelled[1]} with hints from {len(terms):,} names and titles.")
    print(f"Requests with no name that the hints changed: {changed} of {plain}.")
    print(f"Noises that gave any text: {sum(map(bool, noises))} of {len(noises)}.")


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", choices=SPEECH, default=speech_model("").name)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--names", nargs="*", type=Path, metavar="RECORDINGS")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(DESKHAND_HOME=scratch, PYTHONPYCACHEPREFIX=f"{scratch}/bytecode")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installation has its bytecode.
        with closing(Services()) as services:
            services.settings.update(speech_model=options.model)
            model = ensure_speech_model(services, may_download=True)
            print(SPEECH[options.model].title)
            if options.names is not None:
                report_names(model, options.names)
            elif not report_time(services, model, Path(scratch), options.runs):
                sys.exit(1)


if __name__ == "__main__":
    main()
