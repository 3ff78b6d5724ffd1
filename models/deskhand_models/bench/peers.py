"""The usual ways to run a GGUF, given the same work as our engine.

A peer cannot be steered for free, so it writes one filler token as often as the reply has tokens.
Later steps of the turn get that filler back as the reply, so its cache hits as it would in use.
"""

import json
import os
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import httpx2

from deskhand_models.bench.replay import Step
from deskhand_models.catalog import Model
from deskhand_models.dialects.registry import DIALECTS
from deskhand_models.errors import ModelError
from deskhand_models.local.backends import llama_cpp
from deskhand_models.messages import Message

# Digits are tokens of their own, so a run of them is read back as it was written.
FILLER = "7"
# One slot, a checkpoint wherever one may go, no copies of old prompts, and our own attention.
_TUNED = {
    "--parallel": "1",
    "--checkpoint-min-step": "0",
    "--cache-ram": "0",
    "--flash-attn": "off",
}
_START_SECONDS = 120
_STEP_SECONDS = 1800

Json = dict[str, Any]


class Peer(ABC):
    def __init__(self, model: Model, filler: int) -> None:
        assert model.dialect
        self._model = model
        self._dialect = DIALECTS[model.dialect]
        self._options = asdict(model.sampling) | {"logit_bias": {filler: 100.0}, "stream": True}

    def play(self, turn: Sequence[Step]) -> tuple[float, float]:
        """The seconds to the turn's first token, and to its end."""
        started, arrivals = time.perf_counter(), list[float]()
        for number, step in enumerate(turn):
            chat = self._dialect.variables(step.request.prefix, _filled(step, turn[:number]))
            written = 0
            for chunk in self._stream(chat, step):
                delta = chunk["choices"][0]["delta"] if chunk.get("choices") else {}
                if text := delta.get("content") or delta.get("reasoning_content"):
                    arrivals.append(time.perf_counter() - started)
                    written += text.count(FILLER)
            if written != len(step.reply):
                raise ModelError(
                    f"A peer wrote {written} tokens where {len(step.reply)} were asked for."
                )
        return arrivals[0], time.perf_counter() - started

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _stream(self, chat: Json, step: Step) -> Iterator[Json]: ...


class Binding(Peer):
    """`Llama.create_chat_completion`, as it comes."""

    def __init__(self, model: Model, filler: int, path: Path, threads: int) -> None:
        super().__init__(model, filler)
        self._llama: Any = llama_cpp.Llama(
            str(path),
            n_ctx=model.context_size,
            n_threads=threads,
            n_threads_batch=threads,
            verbose=False,
        )

    def close(self) -> None:
        self._llama.close()

    def _stream(self, chat: Json, step: Step) -> Iterator[Json]:
        from llama_cpp.llama_chat_format import Jinja2ChatFormatter

        # The method has no way to pass a variable to the template.
        setting = f"{{%- set enable_thinking = {step.request.thinking} %}}"
        template = setting + self._llama.metadata["tokenizer.chat_template"]
        self._llama.chat_handler = Jinja2ChatFormatter(template, "<|im_end|>", "").to_chat_handler()
        yield from self._llama.create_chat_completion(
            **chat, **self._options, max_tokens=len(step.reply)
        )


class Server(Peer):
    """A `llama-server` of our own, on a free loopback port."""

    def __init__(
        self, model: Model, filler: int, path: Path, threads: int, command: Sequence[str]
    ) -> None:
        super().__init__(model, filler)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        options = {"--model": path, "--threads": threads, "--ctx-size": model.context_size}
        options |= {"--host": "127.0.0.1", "--port": port}
        self._process = subprocess.Popen(
            [*command, "--jinja", *(str(word) for pair in options.items() for word in pair)],
            # Our own setting for OpenMP must not reach a peer.
            env={name: value for name, value in os.environ.items() if name != "GOMP_SPINCOUNT"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._client = httpx2.Client(
            base_url=f"http://127.0.0.1:{port}",
            timeout=_STEP_SECONDS,
            trust_env=False,
            # The server drops a connection after a stream, racing the next request on it.
            headers={"Connection": "close"},
        )
        try:
            self._wait_until_ready(" ".join(command))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._client.close()
        self._process.kill()
        self._process.wait()

    def _wait_until_ready(self, command: str) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                if self._client.get("/health").is_success:
                    return
            except httpx2.TransportError:
                pass  # It is not listening yet.
            time.sleep(0.1)
        raise ModelError(f"'{command}' did not start. Run it by hand to see why.")

    def _stream(self, chat: Json, step: Step) -> Iterator[Json]:
        body = chat | self._options | {"max_tokens": len(step.reply)}
        body["chat_template_kwargs"] = {"enable_thinking": step.request.thinking}
        try:
            with self._client.stream("POST", "/v1/chat/completions", json=body) as response:
                for line in response.raise_for_status().iter_lines():
                    if line.startswith("data: {"):
                        yield json.loads(line.removeprefix("data: "))
        except httpx2.HTTPError as error:
            raise ModelError(f"llama-server failed: {error}") from error


def tuned_options(program: Path) -> list[str]:
    """The best settings, so far as this build of the server knows them."""
    usage = subprocess.run([program, "--help"], capture_output=True, timeout=_START_SECONDS).stdout
    return [word for pair in _TUNED.items() if pair[0].encode() in usage for word in pair]


def _filled(step: Step, earlier: Sequence[Step]) -> list[Message]:
    """The step's messages, with this turn's replies as the peer wrote them.

    The last token of each stood for the marker that ends a reply, which the template adds.
    """
    messages = list(step.request.messages)
    for before in earlier:
        place, filler = len(before.request.messages), FILLER * (len(before.reply) - 1)
        reply = Message("assistant")
        thinks = before.request.thinking
        messages[place] = (
            replace(reply, reasoning=filler) if thinks else replace(reply, text=filler)
        )
    return messages
