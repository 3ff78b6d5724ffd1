"""The app's icon in each system's format. Runs in the build's environment, which has Qt."""

import struct
from pathlib import Path

SIZES = (16, 24, 32, 48, 64, 128, 256, 512, 1024)
_ICNS_KINDS = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}


def write_all(svg: Path, folder: Path) -> None:
    pictures = {size: _render(svg, size, folder / f"{size}.png") for size in SIZES}
    (folder / "deskhand.svg").write_bytes(svg.read_bytes())
    (folder / "deskhand.ico").write_bytes(ico({n: it for n, it in pictures.items() if n <= 256}))
    (folder / "deskhand.icns").write_bytes(icns(pictures))


def ico(pictures: dict[int, bytes]) -> bytes:
    """Qt writes only one size into such a file, and the system picks among several."""
    head, offset = struct.pack("<HHH", 0, 1, len(pictures)), 6 + 16 * len(pictures)
    for size, png in pictures.items():
        head += struct.pack("<BBBBHHII", size % 256, size % 256, 0, 0, 1, 32, len(png), offset)
        offset += len(png)
    return head + b"".join(pictures.values())


def icns(pictures: dict[int, bytes]) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return kind + struct.pack(">I", len(data) + 8) + data

    return chunk(b"icns", b"".join(chunk(kind, pictures[n]) for kind, n in _ICNS_KINDS.items()))


def _render(svg: Path, size: int, target: Path) -> bytes:
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(size, size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(svg)).render(painter)
    image.save(str(target))
    return target.read_bytes()
