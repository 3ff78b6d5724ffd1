"""Converting Whisper's safetensors to whisper.cpp's own format, which is older than GGUF.

A file holds the sizes, the mel filters, the vocabulary and the tensors, in that order.
"""

import json
import struct
from pathlib import Path

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from gguf.vocab import bytes_to_unicode

from deskhand_models.fetching.safetensors import Tensor, read_tensors
from deskhand_models.progress import Report

_MAGIC = 0x67676D6C
_MOSTLY_Q8_0 = 1000 * gguf.GGML_QUANT_VERSION + 7
_ROWS_AT_ONCE = 1024
_SIZES = (
    "vocab_size",
    *("max_source_positions", "d_model", "encoder_attention_heads", "encoder_layers"),
    *("max_target_positions", "d_model", "decoder_attention_heads", "decoder_layers"),
    "num_mel_bins",
)
# Parts of the hub's tensor names, and whisper.cpp's for them. They are replaced in this order.
_NAMES = {
    "model.": "",
    "layers": "blocks",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "final_layer_norm": "mlp_ln",
    "_layer_norm": "_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
}


def convert_whisper(sources: dict[str, Path], target: Path, report: Report) -> None:
    """Write the model in Q8_0. `sources` maps the repository's file names to the files."""
    config, tokenizer, features = (
        json.loads(sources[f"{name}.json"].read_bytes())
        for name in ("config", "tokenizer", "preprocessor_config")
    )
    filters = np.array(features["mel_filters"], "<f4")
    # The output projection is left out, since it is the token embedding again.
    tensors = [it for it in read_tensors(sources["model.safetensors"]) if "proj_out" not in it.name]
    total = sources["model.safetensors"].stat().st_size
    with target.open("wb") as out:
        out.write(_integers(_MAGIC, *(config[key] for key in _SIZES), _MOSTLY_Q8_0))
        out.write(_integers(*filters.shape) + filters.tobytes())
        out.write(_vocabulary(tokenizer["model"]["vocab"]))
        for tensor in sorted(tensors, key=lambda it: it.offset):
            report("converting", tensor.offset, total)
            name, shape, kind = _plan(tensor)
            out.write(_integers(len(shape), len(name), kind, *reversed(shape)) + name.encode())
            for start in range(0, tensor.shape[0], _ROWS_AT_ONCE):
                out.write(gguf.quantize(tensor.rows(start, start + _ROWS_AT_ONCE), kind).tobytes())


def _integers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def _vocabulary(ids: dict[str, int]) -> bytes:
    """The tokens as bytes, which the tokenizer spells with a printable letter each."""
    byte_of = {letter: byte for byte, letter in bytes_to_unicode().items()}
    tokens = [bytes(byte_of[letter] for letter in it) for it in sorted(ids, key=ids.__getitem__)]
    return _integers(len(tokens)) + b"".join(_integers(len(token)) + token for token in tokens)


def _plan(tensor: Tensor) -> tuple[str, tuple[int, ...], Kind]:
    """The name, shape and storage that whisper.cpp expects of a tensor."""
    name, shape = tensor.name, tensor.shape
    for theirs, ours in _NAMES.items():
        name = name.replace(theirs, ours)
    if ".conv" in name:
        return (name, (*shape, 1), Kind.F32) if len(shape) == 1 else (name, shape, Kind.F16)
    return name, shape, Kind.Q8_0 if len(shape) == 2 and name.endswith(".weight") else Kind.F32
