"""Converting safetensors to GGUF: SmolLM2, SmolLM3, and the BERT embedder."""

import json
import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType, TokenType
from numpy.typing import NDArray

from deskhand_models.fetching.quantise import kind_for, quantise
from deskhand_models.fetching.safetensors import Tensor, read_tensors
from deskhand_models.progress import Report

Json = dict[str, Any]

# Few enough for the work on them to stay in the processor's cache.
_ROWS_AT_ONCE = 64
_PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}


@dataclass(frozen=True)
class _Planned:
    """A tensor to write. `rotary_head` is the rows per attention head, if they are reordered."""

    source: Tensor
    name: str
    kind: GGMLQuantizationType
    rotary_head: int = 0

    def byte_shape(self) -> tuple[int, ...]:
        return gguf.quant_shape_to_byte_shape(self.source.shape, self.kind)


def convert(
    title: str, sources: dict[str, Path], quantisation: str, target: Path, report: Report
) -> None:
    """Write a GGUF file. `sources` maps the repository's file names to the downloaded files."""
    config, tokenizer, settings = (
        json.loads(sources[f"{name}.json"].read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    out = gguf.GGUFWriter(target, config["model_type"])
    out.add_name(title)
    _describe_shape(out, config)
    out.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantisation}"])
    shards = (path for name, path in sources.items() if name.endswith(".safetensors"))
    tensors = [tensor for shard in shards for tensor in read_tensors(shard)]
    if config["model_type"] == "bert":
        _describe_bert(out, config, tokenizer)
        plan = _plan_bert(tensors, config)
    else:
        _describe_llama(out, config, tokenizer)
        template = sources.get("chat_template.jinja")
        out.add_chat_template(
            template.read_text("utf-8") if template else settings["chat_template"]
        )
        plan = _plan_llama(tensors, config, quantisation)
    _write(out, plan, report)


def _describe_shape(out: gguf.GGUFWriter, config: Json) -> None:
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])


def _vocabulary(tokenizer: Json) -> tuple[list[str], list[TokenType]]:
    """The tokens and their types. Replies may spell an added token that is not special."""
    added = tokenizer["added_tokens"]
    ids = tokenizer["model"]["vocab"] | {it["content"]: it["id"] for it in added}
    kinds = {
        it["content"]: TokenType.CONTROL if it["special"] else TokenType.USER_DEFINED
        for it in added
    }
    tokens = sorted(ids, key=ids.__getitem__)
    return tokens, [kinds.get(token, TokenType.NORMAL) for token in tokens]


def _describe_llama(out: gguf.GGUFWriter, config: Json, tokenizer: Json) -> None:
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    tokens, kinds = _vocabulary(tokenizer)
    merges = tokenizer["model"]["merges"]
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"]])
    out.add_token_list(tokens)
    out.add_token_types(kinds)
    out.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)


def _describe_bert(out: gguf.GGUFWriter, config: Json, tokenizer: Json) -> None:
    out.add_layer_norm_eps(config["layer_norm_eps"])
    out.add_causal_attention(False)
    out.add_pooling_type(gguf.PoolingType.MEAN)
    tokens, kinds = _vocabulary(tokenizer)
    out.add_tokenizer_model("bert")
    out.add_token_list(list(map(_word_piece, tokens, kinds)))
    out.add_token_types(kinds)
    out.add_token_type_count(config["type_vocab_size"])
    out.add_bos_token_id(tokens.index("[CLS]"))
    out.add_sep_token_id(tokens.index("[SEP]"))
    out.add_unk_token_id(tokens.index("[UNK]"))
    out.add_pad_token_id(tokens.index("[PAD]"))
    out.add_mask_token_id(tokens.index("[MASK]"))


def _word_piece(token: str, kind: TokenType) -> str:
    """Respell a token: BERT marks pieces that continue a word, llama.cpp those that begin."""
    if kind is TokenType.CONTROL:
        return token
    return token[2:] if token.startswith("##") else f"▁{token}"


def _named(tensors: list[Tensor], arch: gguf.MODEL_ARCH, config: Json) -> dict[str, Tensor]:
    """The tensors by llama.cpp's names, without those it has no use for."""
    names = gguf.get_tensor_name_map(arch, config["num_hidden_layers"])
    return {
        name: tensor
        for tensor in tensors
        if (name := names.get_name(tensor.name, try_suffixes=(".weight", ".bias")))
    }


def _plan_llama(tensors: list[Tensor], config: Json, quantisation: str) -> list[_Planned]:
    head = config["hidden_size"] // config["num_attention_heads"]
    return [
        _Planned(
            tensor,
            name,
            kind_for(name, tensor.shape, quantisation, config["num_hidden_layers"]),
            head if name.endswith(("attn_q.weight", "attn_k.weight")) else 0,
        )
        for name, tensor in _named(tensors, gguf.MODEL_ARCH.LLAMA, config).items()
    ]


def _plan_bert(tensors: list[Tensor], config: Json) -> list[_Planned]:
    plan = []
    encoder = [tensor for tensor in tensors if not tensor.name.startswith("pooler.")]
    for name, tensor in _named(encoder, gguf.MODEL_ARCH.BERT, config).items():
        halved = len(tensor.shape) == 2 and name.startswith(("blk.", "token_embd."))
        kind = GGMLQuantizationType.F16 if halved else GGMLQuantizationType.F32
        plan.append(_Planned(tensor, name, kind))
    return plan


def _write(out: gguf.GGUFWriter, plan: list[_Planned], report: Report) -> None:
    """Write the tensors, with one in memory at a time, already quantised."""
    sizes = [math.prod(tensor.byte_shape()) for tensor in plan]
    for tensor, size in zip(plan, sizes, strict=True):
        out.add_tensor_info(tensor.name, tensor.byte_shape(), np.dtype(np.uint8), size, tensor.kind)
    try:
        out.write_header_to_file()
        out.write_kv_data_to_file()
        out.write_ti_data_to_file()
        for index, tensor in enumerate(plan):
            report("converting", sum(sizes[:index]), sum(sizes))
            out.write_tensor_data(_quantised(tensor))
        report("converting", sum(sizes), sum(sizes))
    finally:
        out.close()


def _quantised(tensor: _Planned) -> NDArray[np.uint8]:
    source = tensor.source
    if len(source.shape) == 1:
        return source.rows(0, source.shape[0]).view(np.uint8)
    step = tensor.rotary_head or _ROWS_AT_ONCE
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        blocks = pool.map(partial(_quantised_rows, tensor, step), range(0, source.shape[0], step))
        return np.concatenate(list(blocks))


def _quantised_rows(tensor: _Planned, count: int, start: int) -> NDArray[np.uint8]:
    rows = tensor.source.rows(start, start + count)
    if tensor.rotary_head:
        # Transformers rotates a head's first half against its second; llama.cpp, neighbours.
        rows = rows.reshape(2, count // 2, -1).swapaxes(0, 1).reshape(rows.shape)
    return quantise(rows, tensor.kind)
