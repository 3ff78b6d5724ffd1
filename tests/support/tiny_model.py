"""Tiny models with random weights, which run on the real llama.cpp and say only noise."""

import json
from itertools import pairwise

import gguf
import numpy as np
from gguf.vocab import bytes_to_unicode

WIDTH, FEED_FORWARD, HEADS, HEAD = 64, 96, 2, 32
CONTROL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
MARKERS = ["<think>", "</think>", "<tool_call>", "</tool_call>"]
MARKERS += ["<tool_response>", "</tool_response>"]
WORDS = ["function", "parameter", "alarm", "when", "user", "assistant", "type", "string", "name"]
WORDS += ["description", "properties", "required", "object", "event", " the", ' "', '",', '"}']

QWEN_TEMPLATE = r"""
{%- set asked = namespace(last=0) %}
{%- for message in messages %}
  {%- if message.role == "user" %}{% set asked.last = loop.index %}{% endif %}
{%- endfor %}
{%- for message in messages %}
  {%- set body = message.content | trim %}
  {%- if message.role == "system" %}
    {{- "<|im_start|>system\n" }}
    {%- for tool in tools %}{{ tool | tojson ~ "\n" }}{% endfor %}
    {{- body ~ "<|im_end|>\n" }}
  {%- elif message.role == "tool" %}
    {{- "<|im_start|>user\n<tool_response>\n" ~ body ~ "\n</tool_response><|im_end|>\n" }}
  {%- else %}
    {{- "<|im_start|>" ~ message.role ~ "\n" }}
    {%- if loop.index > asked.last %}
      {{- "<think>\n" ~ message.reasoning_content ~ "\n</think>\n\n" }}
    {%- endif %}
    {{- body }}
    {%- for call in message.tool_calls %}
      {{- ("\n\n" if body else "") if loop.first else "\n" }}
      {{- "<tool_call>\n<function=" ~ call.function.name ~ ">\n" }}
      {%- for key, value in call.function.arguments.items() %}
        {{- "<parameter=" ~ key ~ ">\n" ~ value ~ "\n</parameter>\n" }}
      {%- endfor %}
      {{- "</function>\n</tool_call>" }}
    {%- endfor %}
    {{- "<|im_end|>\n" }}
  {%- endif %}
{%- endfor %}
{%- if add_generation_prompt %}
  {{- "<|im_start|>assistant\n<think>\n" ~ ("" if enable_thinking else "\n</think>\n\n") }}
{%- endif %}
"""

PLAIN_TEMPLATE = (
    r"{% for it in messages %}{{ '<|im_start|>%s\n%s<|im_end|>\n' % (it.role, it.content) }}"
    r"{% endfor %}{{ '<|im_start|>assistant\n' if add_generation_prompt }}"
)

# Like SmolLM3's, it puts the date and the mode first, and writes no call of a message.
SMOLLM3_TEMPLATE = r"""
{%- set quick = "/no_think" in messages[0].content %}
{{- "<|im_start|>system\n" ~ strftime_now("%d %B") ~ messages[0].content }}
{%- for tool in xml_tools %}{{ tool }} {% endfor %}
{%- for it in messages[1:] %}
  {{- "<|im_end|>\n<|im_start|>" ~ ("user" if it.role == "tool" else it.role) ~ "\n" }}
  {{- "<think>\n\n</think>\n" if quick and it.role == "assistant" }}
  {%- generation %}{{ it.content }}{% endgeneration %}
{%- endfor %}
{{- "<|im_end|>\n" }}
{%- if add_generation_prompt %}
  {{- "<|im_start|>assistant\n" ~ ("<think>\n\n</think>\n" if quick) }}
{%- endif %}
"""
HERMES_TEMPLATE = (
    '{{ tools | tojson }} <tool_call>{"name": NAME, "arguments": VALUES}' + PLAIN_TEMPLATE
)
LLAMA3_TEMPLATE = (
    '{# <|start_header_id|>ipython #}{{ tools | tojson }} {"name": NAME, "parameters": VALUES}'
    + PLAIN_TEMPLATE
)


def vocabulary():
    """Every byte and a few words, in the alphabet of byte-level BPE, with their merges."""
    alphabet = bytes_to_unicode()
    tokens, merges = dict.fromkeys(alphabet.values()), {}
    for word in WORDS:
        spelled = "".join(alphabet[byte] for byte in word.encode())
        for start, longer in pairwise(spelled[:end] for end in range(1, len(spelled) + 1)):
            tokens[longer] = merges[f"{start} {longer[-1]}"] = None
    return list(tokens), list(merges)


def write_tiny_model(path, template=QWEN_TEMPLATE, seed=1):
    """A Qwen3.5 GGUF, as BotPsy is: one recurrent layer and one of attention."""
    words, merges = vocabulary()
    out = gguf.GGUFWriter(path, "qwen35")
    for key, value in {
        "block_count": 2,
        "full_attention_interval": 2,
        "context_length": 32768,
        "embedding_length": WIDTH,
        "feed_forward_length": FEED_FORWARD,
        "attention.head_count": HEADS,
        "attention.head_count_kv": 1,
        "attention.key_length": HEAD,
        "attention.value_length": HEAD,
        "rope.dimension_count": 16,
        "ssm.conv_kernel": 4,
        "ssm.inner_size": WIDTH,
        "ssm.state_size": HEAD,
        "ssm.time_step_rank": HEADS,
        "ssm.group_count": HEADS,
    }.items():
        out.add_uint32(f"qwen35.{key}", value)
    out.add_layer_norm_rms_eps(1e-6)
    out.add_rope_dimension_sections([4, 2, 2, 0])
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("qwen35")
    tokens = [*CONTROL, *MARKERS, *words]
    kinds = dict.fromkeys(CONTROL, gguf.TokenType.CONTROL)
    kinds |= dict.fromkeys(MARKERS, gguf.TokenType.USER_DEFINED)
    out.add_token_list(tokens)
    out.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    out.add_token_merges(merges)
    out.add_eos_token_id(tokens.index("<|im_end|>"))
    out.add_add_bos_token(False)
    out.add_chat_template(template)
    for name, values in random_weights(qwen_shapes(len(tokens)), seed).items():
        out.add_tensor(name, values)
    out.add_tensor("blk.0.ssm_a", np.full(HEADS, -0.01, np.float32))  # Forgets slowly.
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    return path


def qwen_shapes(token_count):
    shapes = {
        "token_embd": (token_count, WIDTH),
        "output": (token_count, WIDTH),
        "output_norm": (WIDTH,),
        "blk.0.attn_qkv": (3 * WIDTH, WIDTH),
        "blk.0.ssm_conv1d": (3 * WIDTH, 4),
        "blk.0.ssm_norm": (HEAD,),
        "blk.1.attn_q": (2 * WIDTH, WIDTH),
    }
    for shape, names in [
        ((WIDTH, WIDTH), ["0.attn_gate", "0.ssm_out", "1.attn_output"]),
        ((HEADS, WIDTH), ["0.ssm_alpha", "0.ssm_beta"]),
        ((HEAD, WIDTH), ["1.attn_k", "1.attn_v"]),
        ((HEAD,), ["1.attn_q_norm", "1.attn_k_norm"]),
        ((WIDTH,), [f"{n}.{norm}_norm" for n in "01" for norm in ("attn", "post_attention")]),
        ((FEED_FORWARD, WIDTH), [f"{n}.ffn_{part}" for n in "01" for part in ("gate", "up")]),
        ((WIDTH, FEED_FORWARD), ["0.ffn_down", "1.ffn_down"]),
    ]:
        shapes |= {f"blk.{name}": shape for name in names}
    return {f"{name}.weight": it for name, it in shapes.items()} | {"blk.0.ssm_dt.bias": (HEADS,)}


def random_weights(shapes, seed):
    random = np.random.default_rng(seed)
    return {
        name: random.normal(len(shape) == 1, 0.12, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def tiny_smollm_files(kind="llama", added=CONTROL):
    """A repository like SmolLM2's, as file names and their bytes, to be converted."""
    words, merges = vocabulary()
    tokens = [*added, *words]
    layer = {f"self_attn.{part}_proj": (WIDTH, WIDTH) for part in "qkvo"}
    layer |= {f"mlp.{part}_proj": (FEED_FORWARD, WIDTH) for part in ("gate", "up")}
    layer |= {"mlp.down_proj": (WIDTH, FEED_FORWARD)}
    layer |= {"input_layernorm": (WIDTH,), "post_attention_layernorm": (WIDTH,)}
    shapes = {f"model.layers.0.{name}.weight": shape for name, shape in layer.items()}
    shapes |= {"model.embed_tokens.weight": (len(tokens), WIDTH), "model.norm.weight": (WIDTH,)}
    config = {"model_type": kind, "num_key_value_heads": HEADS, "rms_norm_eps": 1e-5}
    config |= {"rope_theta": 10000, "bos_token_id": 1, "eos_token_id": 2}
    return repository(config, tokens, added, merges, shapes)


def tiny_smollm3_files():
    """A repository like SmolLM3's: two shards, and the template in a file of its own."""
    files = tiny_smollm_files("smollm3", [*CONTROL, *MARKERS])
    shards = files.pop("model.safetensors"), safetensors({})
    files |= {f"model-0000{n}-of-00002.safetensors": it for n, it in enumerate(shards, 1)}
    return files | {
        "tokenizer_config.json": b"{}",
        "chat_template.jinja": SMOLLM3_TEMPLATE.encode(),
    }


def tiny_embedder_files():
    """A repository like the embedder's."""
    special, letters = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"], "abcdefghijklmnopqrstuvwxyz"
    tokens = [*special, *letters, *(f"##{letter}" for letter in letters)]
    layer = {f"attention.self.{part}": (WIDTH, WIDTH) for part in ("query", "key", "value")}
    layer |= {"attention.output.dense": (WIDTH, WIDTH), "attention.output.LayerNorm": (WIDTH,)}
    layer |= {"intermediate.dense": (FEED_FORWARD, WIDTH), "output.dense": (WIDTH, FEED_FORWARD)}
    layer |= {"output.LayerNorm": (WIDTH,)}
    biased = {f"encoder.layer.0.{name}": shape for name, shape in layer.items()}
    biased["embeddings.LayerNorm"] = (WIDTH,)
    shapes = {f"{name}.weight": shape for name, shape in biased.items()}
    shapes |= {f"{name}.bias": shape[:1] for name, shape in biased.items()}
    for name, count in {"word": len(tokens), "position": 8192, "token_type": 2}.items():
        shapes[f"embeddings.{name}_embeddings.weight"] = (count, WIDTH)
    config = {"model_type": "bert", "layer_norm_eps": 1e-12, "type_vocab_size": 2}
    return repository(config, tokens, special, [], shapes)


def repository(config, tokens, special, merges, shapes):
    config |= {"num_hidden_layers": 1, "max_position_embeddings": 8192, "hidden_size": WIDTH}
    config |= {"intermediate_size": FEED_FORWARD, "num_attention_heads": HEADS}
    tokenizer = {
        "added_tokens": [
            {"id": tokens.index(it), "content": it, "special": it not in MARKERS} for it in special
        ],
        "model": {"vocab": {token: at for at, token in enumerate(tokens)}, "merges": merges},
    }
    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": json.dumps({"chat_template": PLAIN_TEMPLATE}).encode(),
        "model.safetensors": safetensors(random_weights(shapes, seed=2)),
    }


def safetensors(weights):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in weights.items():
        halves = (values.view(np.uint32) >> 16).astype("<u2").tobytes()
        span = [len(data), len(data) + len(halves)]
        header[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": span}
        data += halves
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data
