"""The structure of a message in Internet format: its parts, headers and parameters.

This uses the email package's older, lenient policy: the newer one raises on many real headers.
"""

import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from itertools import count
from typing import Any

from deskhand_tools.errors import ToolError
from deskhand_tools.text.decoding import NotTextError, decode_declared
from deskhand_tools.text.plain import one_line, storable

MAX_BYTES = 100_000_000
MAX_PARTS = 1000
MAX_DEPTH = 30
MAX_HEADERS = 5000
MAX_HEADER = 50_000
MAX_CONTENT_HEADER = 4000  # The email package takes quadratic time over its parameters.
MAIL_HEADERS = ("from", "to", "subject", "date", "message-id")
WORD = r"=\?[^?\s]{1,60}\?[bq]\?[^?]{0,2000}\?="
ENCODED_WORDS = re.compile(rf"{WORD}(?:\s*{WORD})*", re.I)
BLANK_LINE = re.compile(rb"\n\r?\n|\r\r|\Z")
FIELD = re.compile(rb"([!-9;-~]+)[ \t]*:")
KNOWN_FIELD = re.compile(
    rb"(?i)(?:from|to|b?cc|reply-to|subject|date|message-id|in-reply-to|references|received"
    rb"|status|mime-version|(?:content|list|x)-[\w-]+)[ \t]*:"
)


class UnreadableError(ToolError):
    """Bytes that cannot be read as mail. The message is the reason, as the end of a sentence."""


class _Verbatim(Compat32):
    def header_fetch_parse(self, name: str, value: str) -> str:
        """The value unfolded, with bytes outside ASCII read as text instead of lost."""
        value = value[: MAX_CONTENT_HEADER if name.lower().startswith("content-") else MAX_HEADER]
        if not value.isascii():
            value = text(value.encode("utf-8", "surrogateescape"), None)
        return re.sub(r"[\r\n\0]", "", value).strip()


def read(content: bytes) -> Message:
    """The tree of parts. Raises `UnreadableError` if it is no mail, or is past a limit."""
    if len(content) > MAX_BYTES:
        raise UnreadableError(f"it is over {MAX_BYTES // 10**6} MB")
    made = count()

    def new_part(**options: Any) -> Message:
        if next(made) > MAX_PARTS:
            raise UnreadableError(f"it has over {MAX_PARTS:,} parts")
        return Message(**options)

    mended = _mend_headers(content.removeprefix(b"\xef\xbb\xbf").lstrip())
    try:
        message = BytesParser(new_part, policy=_Verbatim()).parsebytes(mended)
    except RecursionError:
        raise UnreadableError(f"its parts are nested over {MAX_DEPTH} deep") from None
    except (ValueError, TypeError):
        raise UnreadableError("its Content-Type line is damaged") from None
    if not is_mail(message):
        raise UnreadableError("it has no From, To, Subject or Date line")
    if len(message) > MAX_HEADERS:
        raise UnreadableError(f"it has over {MAX_HEADERS:,} header lines")
    if any(depth > MAX_DEPTH for _, depth in walk(message)):
        raise UnreadableError(f"its parts are nested over {MAX_DEPTH} deep")
    return message


def is_mail(message: Message) -> bool:
    return any(name in message for name in MAIL_HEADERS)


def children(part: Message) -> list[Message]:
    inner = part.get_payload() if part.is_multipart() else []
    return [child for child in inner if isinstance(child, Message)]


def walk(part: Message, depth: int = 0) -> Iterator[tuple[Message, int]]:
    """The part and all that it holds, each with how deep it is."""
    yield part, depth
    for child in children(part):
        yield from walk(child, depth + 1)


def payload(part: Message) -> bytes:
    """The content without its transfer encoding. A part that holds others has none."""
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def text(data: bytes, charset: str | None) -> str:
    """Bytes as text. Those that are in no known character set show as U+FFFD."""
    try:
        return storable(decode_declared(data, charset))
    except NotTextError:
        return storable(data.decode(errors="replace"))


def header(message: Message, name: str) -> str:
    return decode_words(message.get(name, ""))


def decode_words(value: str) -> str:
    """One line, with RFC 2047 words decoded a run at a time: two may share a character."""

    def decode(run: re.Match[str]) -> str:
        try:
            return "".join(
                part if isinstance(part, str) else text(part, (charset or "").partition("*")[0])
                for part, charset in decode_header(run[0])
            )
        except (HeaderParseError, ValueError):
            return run[0]

    return one_line(ENCODED_WORDS.sub(decode, value))


def parameter(part: Message, name: str, of: str = "content-type") -> str:
    try:
        value = part.get_param(name, "", of)
    except (ValueError, TypeError):  # Continuations that are numbered wrongly.
        return ""
    if isinstance(value, tuple):
        return text(value[2].encode("latin-1", "replace"), value[0])
    return value


def file_name(part: Message) -> str:
    name = parameter(part, "filename", "content-disposition") or parameter(part, "name")
    return decode_words(name)[:200]


def _mend_headers(content: bytes) -> bytes:
    """The message without stray lines among its headers, at which the parser would start the body.

    A line is stray only if a known header follows it, since some mail has no blank line at all.
    """
    blank = BLANK_LINE.search(content, 0, MAX_HEADERS * 200)
    end = blank.start() if blank else 0
    lines = content[:end].splitlines(keepends=True)
    known = (number for number, line in enumerate(lines, 1) if KNOWN_FIELD.match(line))
    last = max(known, default=0)
    kept: list[bytes] = []
    for line in lines[:last]:
        if field := FIELD.match(line):
            kept.append(field[1] + b":" + line[field.end() :])
        elif kept and line.startswith((b" ", b"\t")):
            kept.append(line)
        elif kept and kept[-1].rstrip().endswith((b";", b",")):
            kept.append(b" " + line)  # A list that was folded without the space.
    return b"".join((*kept, *lines[last:], content[end:]))
