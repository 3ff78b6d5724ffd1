"""The models that Deskhand knows by name, and how each is to be run."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

DialectName = Literal["qwen3.5", "smollm3", "hermes", "llama3", "smollm2"]

INTENDED_USE = (
    "BotPsy is made by Tether AI Research for research and education. It is not intended for "
    "safety-critical decisions, or for matters of money, health or personal information. "
    "It makes mistakes, so check each result."
)


@dataclass(frozen=True)
class Sampling:
    """How tokens are drawn. A temperature of 0 always takes the likeliest."""

    temperature: float = 0.0
    top_p: float = 1.0
    top_k: int = 20
    presence_penalty: float = 0.0


@dataclass(frozen=True)
class Profile:
    """How the app works with a model.

    Attributes:
        careful: Whether a model that can reason does so, unless the user has chosen.
        examples: The most worked examples like the request that follow it.
        margin: It may call only the tools that the classifier scores within this of its best.
            None leaves every tool open, and so does a missing embedder.
        tight_grammar: Its grammar admits only ids that were shown, and no parameter whose value
            could have no source. A server would have to read its tools anew for each request.
        greedy: With no reasoning, it always takes the likeliest token.
    """

    careful: bool = True
    examples: int = 3
    margin: float | None = None
    tight_grammar: bool = True
    greedy: bool = False


@dataclass(frozen=True)
class Source:
    """A repository of safetensors. `files` are those needed beside the settings and tokenizer."""

    repo: str
    quantisation: Literal["F16", "Q8_0", "Q4_K_M"] = "Q8_0"
    files: tuple[str, ...] = ("model.safetensors",)


@dataclass(frozen=True)
class Model:
    """A catalog entry, or a GGUF file of the user's own.

    Attributes:
        size: Bytes to download, roughly, with the embedder. The hub has the last word.
        size_if_converted: The same, when the hub refuses `repo` and `source` comes instead.
        dialect: The format of its calls. None for a model that does not chat.
        repo: The repository of its ready-made file, which is called `file` there.
        source: What it is converted from, if there is no such repository or the hub refuses it.
        format: "ggml" is whisper.cpp's.
        context_size: Tokens of prompt and reply together.
        thinking_budget: Tokens of reasoning, after which it is closed and the answer begins.
        answer_budget: Tokens of prose and calls.
        local_path: Set for a file of the user's own, which is never downloaded or removed.
    """

    name: str
    title: str
    size: int
    size_if_converted: int = 0
    repo: str = ""
    file: str = ""
    source: Source | None = None
    format: Literal["gguf", "ggml"] = "gguf"
    dialect: DialectName | None = None
    summary: str = ""
    sampling: Sampling = Sampling()
    context_size: int = 4096
    thinking: bool = False
    thinking_budget: int = 2048
    answer_budget: int = 512
    profile: Profile = Profile()
    notice: str = ""
    local_path: Path | None = None


EMBEDDER = Model(
    name="e5-small-v2",
    title="E5-small-v2",
    size=134_200_000,
    source=Source("intfloat/e5-small-v2", "F16"),
    summary="A helper that finds examples to guide the model in use.",
    context_size=256,
)

_BOTPSY = Model(
    name="botpsy-q8",
    title="BotPsy-0.8B",
    size=810_000_000 + EMBEDDER.size,
    repo="qvac/BotPsy-0.8B-GGUFs",
    dialect="qwen3.5",
    summary="Trained to call tools. Recommended.",
    file="botpsy-0.8b-q8_0.gguf",
    sampling=Sampling(temperature=0.3, top_p=0.95, top_k=20, presence_penalty=1.5),
    context_size=16384,
    thinking=True,
    answer_budget=1024,
    notice=INTENDED_USE,
)

_SMOLLM3 = Model(
    name="smollm3-3b",
    title="SmolLM3-3B",
    size=1_915_000_000 + EMBEDDER.size,
    size_if_converted=6_170_000_000 + EMBEDDER.size,
    repo="ggml-org/SmolLM3-3B-GGUF",
    file="SmolLM3-Q4_K_M.gguf",
    source=Source(
        "HuggingFaceTB/SmolLM3-3B",
        "Q4_K_M",
        ("chat_template.jinja", *(f"model-0000{n}-of-00002.safetensors" for n in (1, 2))),
    ),
    dialect="smollm3",
    summary="The best choice when BotPsy cannot be had. Slower, and needs 6 GB of memory.",
    sampling=Sampling(temperature=0.6, top_p=0.95),
    context_size=16384,
    thinking=True,
    answer_budget=1024,
    # It reasons for minutes on a small processor.
    profile=Profile(careful=False, margin=0.2, greedy=True),
    notice="If the hub refuses the ready-made SmolLM3, 6.3 GB are downloaded and converted.",
)

_SMOLLM2 = Model(
    name="smollm2-1.7b",
    title="SmolLM2-1.7B",
    size=3_425_000_000 + EMBEDDER.size,
    source=Source("HuggingFaceTB/SmolLM2-1.7B-Instruct"),
    dialect="smollm2",
    summary="Less sure than SmolLM3, but needs only 4 GB of memory. Takes 1.9 GB of disk.",
    profile=Profile(examples=2, margin=0.1),
)

CATALOG: dict[str, Model] = {
    model.name: model
    for model in (
        _BOTPSY,
        replace(
            _BOTPSY,
            name="botpsy-q4",
            title="BotPsy-0.8B Compact",
            size=530_000_000 + EMBEDDER.size,
            summary="BotPsy in less memory, at lower precision.",
            file="botpsy-0.8b-q4_k_m-imat.gguf",
        ),
        replace(
            _BOTPSY,
            name="botpsy-bf16",
            title="BotPsy-0.8B Full",
            size=1_520_000_000 + EMBEDDER.size,
            summary="BotPsy at full precision, in twice the memory.",
            file="botpsy-0.8b-bf16.gguf",
        ),
        _SMOLLM3,
        _SMOLLM2,
        replace(
            _SMOLLM2,
            name="smollm2-360m",
            title="SmolLM2-360M",
            size=726_000_000 + EMBEDDER.size,
            source=Source("HuggingFaceTB/SmolLM2-360M-Instruct"),
            summary="Quick, and often wrong. Takes 0.5 GB of disk once converted.",
        ),
    )
}

DEFAULT = _BOTPSY.name

# The models for when BotPsy cannot be had, best score first, each with the bytes of memory that
# the computer must report. That is less than it is sold with, and has to hold the desktop too.
FALLBACKS: dict[str, int] = {
    "smollm3-3b": 5_900_000_000,  # 3 to 4 GB in use: weights, their repacked copy, and the cache.
    "smollm2-1.7b": 3_500_000_000,  # 1.8 GB of weights, and up to 0.8 GB of cache.
    "smollm2-360m": 1_500_000_000,
}


def _whisper(size: str, ready_made: int, safetensors: int, summary: str) -> Model:
    return Model(
        name=f"whisper-{size}",
        title=f"Whisper {size}",
        size=ready_made,
        size_if_converted=safetensors,
        repo="ggerganov/whisper.cpp",
        file=f"ggml-{size}-q8_0.bin",
        source=Source(
            f"openai/whisper-{size}", files=("preprocessor_config.json", "model.safetensors")
        ),
        format="ggml",
        summary=summary,
    )


# The models for dictation. They do not chat, so they are apart from the catalog.
SPEECH: dict[str, Model] = {
    model.name: model
    for model in (
        _whisper("tiny", 43_500_000, 154_000_000, "For a slow computer. Mishears more."),
        _whisper("base", 81_800_000, 293_000_000, "Quick on two cores. Recommended."),
        _whisper("small", 264_500_000, 970_000_000, "Hears best, and takes three times as long."),
    )
}


def speech_model(chosen: str) -> Model:
    """The speech model that the setting names, or else the default."""
    return SPEECH.get(chosen, SPEECH["whisper-base"])


def own_model(path: Path, size: int, dialect: DialectName, thinking: bool) -> Model:
    """A user's file as a model: with its family's settings, or else SmolLM3's, and no aids."""
    family = next((it for it in CATALOG.values() if it.dialect == dialect), _SMOLLM3)
    return Model(
        name=str(path),
        title=path.name,
        size=size,
        dialect=dialect,
        sampling=family.sampling,
        context_size=max(family.context_size, 8192),
        thinking=thinking,
        answer_budget=family.answer_budget,
        profile=replace(family.profile, margin=None),
        local_path=path,
    )


def served_model(name: str, context_size: int | None = None) -> Model:
    """A server's model, with BotPsy's settings and no aids, whatever it is called."""
    return Model(
        name=name,
        title=name,
        size=0,
        sampling=_BOTPSY.sampling,
        context_size=context_size or _BOTPSY.context_size,
        thinking=True,
        answer_budget=_BOTPSY.answer_budget,
        profile=Profile(tight_grammar=False),
    )


def download_size(model: Model) -> str:
    """What fetching it costs, with the worse case if there is one."""
    usual, worse = format_size(model.size), model.size_if_converted
    return f"{usual}, or {format_size(worse)} if it has to be converted here" if worse else usual


def format_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 995e6 else f"{max(size / 1e6, 1):.0f} MB"
