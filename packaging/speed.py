"""Times a build's llama.cpp: `PYTHON_OF_ITS_VENV packaging/speed.py MODEL.gguf`.

Only llama.cpp runs, so two builds can be compared. DESKHAND_THREADS sets the threads.
"""

import os
import statistics
import sys
import time
from pathlib import Path

from deskhand_models.local.backends import cpu_features, llama_cpp
from deskhand_models.local.weights import Weights, default_threads

READ, WRITTEN, ROUNDS = 128, 32, 3


def tokens_per_second(context: object, batches: list[list[int]]) -> float:
    began = time.perf_counter()
    for tokens in batches:
        held = (llama_cpp.llama_token * len(tokens))(*tokens)
        if llama_cpp.llama_decode(context, llama_cpp.llama_batch_get_one(held, len(tokens))):
            sys.exit("speed: llama.cpp could not run the model.")
    return sum(map(len, batches)) / (time.perf_counter() - began)


def main() -> None:
    weights = Weights(Path(sys.argv[1]))
    threads = int(os.environ.get("DESKHAND_THREADS") or default_threads())
    context = weights.new_context(threads, n_ctx=1024)
    tokens = weights.tokenize("Wake me at seven, and move the dentist to Friday. " * READ)
    tokens_per_second(context, [tokens[:1]])  # Brings the weights into memory.
    reading, writing = [], []
    for _ in range(ROUNDS):
        llama_cpp.llama_memory_clear(llama_cpp.llama_get_memory(context), True)
        reading.append(tokens_per_second(context, [tokens[:READ]]))
        writing.append(tokens_per_second(context, [[it] for it in tokens[:WRITTEN]]))
    print(
        f"{sys.platform}: {weights.name} reads {statistics.median(reading):.1f} and writes"
        f" {statistics.median(writing):.1f} tokens a second (threads: {threads};"
        f" {' '.join(cpu_features())})"
    )


if __name__ == "__main__":
    main()
