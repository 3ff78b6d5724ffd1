"""Reading the tensors of a safetensors file a few rows at a time, BF16 included."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}


@dataclass(frozen=True)
class Tensor:
    path: Path
    name: str
    kind: str
    shape: tuple[int, ...]
    offset: int

    def rows(self, start: int, end: int) -> NDArray[np.float32]:
        stored = np.dtype(_STORED_AS[self.kind])
        width = math.prod(self.shape[1:])
        count = min(end, self.shape[0]) - start
        at = self.offset + start * width * stored.itemsize
        values = np.fromfile(self.path, stored, count * width, offset=at)
        if self.kind == "BF16":  # The upper half of a float32.
            values = (values.astype(np.uint32) << 16).view(np.float32)
        return values.astype(np.float32, copy=False).reshape(count, *self.shape[1:])


def read_tensors(path: Path) -> list[Tensor]:
    """The tensors of floating-point numbers."""
    with SafetensorsLocal(path) as tensors:
        return [
            Tensor(path, name, it.dtype, it.shape, it.data_range.offset)
            for name, it in tensors.items()
            if it.dtype in _STORED_AS
        ]
