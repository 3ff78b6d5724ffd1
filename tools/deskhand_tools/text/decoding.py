"""Turning bytes into text. The libraries are imported on use, to keep commands quick to start."""

import codecs

from deskhand_tools.errors import ToolError

UNDECLARED_CHARSETS = ["utf_8", "utf_16", "cp1252"]
WESTERN_NOTE = "Not UTF-8, so read as Windows-1252. If letters look wrong, save it as UTF-8."


class NotTextError(ToolError):
    """Bytes that declare no character set, and are in none of those that are tried."""


def decode_declared(data: bytes, charset: str | None) -> str:
    """The text in the named character set, as browsers read that name. Bad bytes become U+FFFD.

    A missing or unknown name declares nothing, so it is left to `decode_undeclared`.
    """
    import webencodings

    encoding = webencodings.lookup(charset) if charset and charset.isascii() else None
    return webencodings.decode(data, encoding)[0] if encoding else decode_undeclared(data)


def decode_undeclared(data: bytes, warnings: list[str] | None = None) -> str:
    """The text of UTF-8, UTF-16 with a byte order mark, or Windows-1252. Else `NotTextError`.

    Windows-1252 cannot be told from its siblings, so reading it adds a note to `warnings`, once.
    """
    from charset_normalizer import from_bytes

    # With so small a sample the first character set that fits wins. Judging how much the text
    # looks like prose would refuse or misread a short line, a table or a row of emoji.
    match = from_bytes(
        data,
        cp_isolation=UNDECLARED_CHARSETS,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise NotTextError("It is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    if match.encoding == "cp1252" and warnings is not None and WESTERN_NOTE not in warnings:
        warnings.append(WESTERN_NOTE)
    return str(match)


def byte_lines(data: bytes) -> list[bytes]:
    """A file's lines, to be decoded one by one so that a bad byte spoils no other line."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Its line ends are two bytes.
        data = decode_declared(data, "utf-16").encode()
    return data.replace(b"\r\r\n", b"\n").splitlines()
