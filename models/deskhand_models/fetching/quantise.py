"""Choosing how each tensor is stored, and storing it so with ggml's own routines.

llama.cpp's whole-file quantiser would need a 16-bit GGUF first, and can be neither watched nor
cancelled.
"""

import ctypes

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from numpy.typing import NDArray

from deskhand_models.local.backends import ggml_base

_WEIGHTS_PER_K_BLOCK = gguf.QK_K

_quantize_chunk = ggml_base.ggml_quantize_chunk
_quantize_chunk.restype = ctypes.c_size_t
_quantize_chunk.argtypes = (
    *(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p),  # The kind, the source, the result.
    *(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64),  # The start, the rows, their width.
    ctypes.c_void_p,  # An importance matrix.
)


def kind_for(name: str, shape: tuple[int, ...], quantisation: str, layers: int) -> Kind:
    """How a chat model's tensor is stored. Q4_K_M spends 6 bits where llama.cpp's mix does."""
    if len(shape) == 1:
        return Kind.F32
    if quantisation == "Q8_0" or shape[1] % _WEIGHTS_PER_K_BLOCK:
        return Kind.Q8_0
    if not name.startswith("blk."):
        return Kind.Q6_K
    layer, edge = int(name.split(".")[1]), layers // 8
    delicate = not edge <= layer < 7 * layers // 8 or (layer - edge) % 3 == 2
    return Kind.Q6_K if delicate and name.split(".")[2] in ("attn_v", "ffn_down") else Kind.Q4_K


def quantise(rows: NDArray[np.float32], kind: Kind) -> NDArray[np.uint8]:
    rows = np.ascontiguousarray(rows, np.float32)
    result = np.empty(gguf.quant_shape_to_byte_shape(rows.shape, kind), np.uint8)
    _quantize_chunk(kind, rows.ctypes.data, result.ctypes.data, 0, *rows.shape, None)
    return result
