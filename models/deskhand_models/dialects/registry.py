"""The dialects by name, and telling which one a GGUF file speaks."""

from pathlib import Path

from deskhand_models.catalog import DialectName, Model, own_model
from deskhand_models.dialects.base import OPEN_THINK, Dialect
from deskhand_models.dialects.hermes import Hermes
from deskhand_models.dialects.llama3 import Llama3
from deskhand_models.dialects.qwen import Qwen
from deskhand_models.dialects.smollm2 import SmolLM2
from deskhand_models.dialects.smollm3 import SmolLM3
from deskhand_models.errors import ModelError
from deskhand_models.header import read_texts

# The first that recognises a file is taken, so a special case precedes the general one.
DIALECTS: dict[DialectName, Dialect] = {
    "qwen3.5": Qwen(),
    "smollm3": SmolLM3(),
    "hermes": Hermes(),
    "llama3": Llama3(),
    "smollm2": SmolLM2(),
}


def describe_file(path: Path, size: int) -> Model:
    header = read_texts(path)
    # Hermes' own files keep the template that knows tools under a second name.
    template = header.get("tokenizer.chat_template.tool_use") or header.get(
        "tokenizer.chat_template", ""
    )
    for name, dialect in DIALECTS.items():
        if dialect.recognises(header, template):
            return own_model(path, size, name, thinking=OPEN_THINK in template)
    raise ModelError(
        f"Deskhand cannot read the tool calls of {path.name}: its chat template writes them in no "
        "format that Deskhand knows (Qwen, Hermes, Llama 3, SmolLM). Choose another model, or run "
        "this one on a model server."
    )
