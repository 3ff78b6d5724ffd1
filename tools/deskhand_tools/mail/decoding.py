"""Turning a message's bytes into text, whichever way its sender labelled them."""

import codecs
import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header

# Mail programs name the smaller character set and send the larger.
SUPERSETS = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
}
WESTERN = ("ascii", "iso8859-1", "cp1252", "utf-8")
ALIASES = {"windows-874": "cp874", "iso-8859-8-i": "iso-8859-8", "x-sjis": "cp932"}
NOT_CHARSETS = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined")
WORD = r"=\?[^?\s]{1,60}\?[bq]\?[^?]{0,2000}\?="
ENCODED_WORDS = re.compile(rf"{WORD}(?:\s*{WORD})*", re.I)


def text(data: bytes, charset: str | None) -> str:
    """A Western, missing or unknown label is so often wrong that valid UTF-8 overrules it."""
    codec = _codec(charset or "ascii")
    if codec not in WESTERN:
        with suppress(LookupError):  # Such as "base64", which is a codec but no character set.
            return storable(data.decode(codec, "replace"))
    try:
        return storable(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        damaged = data.decode("utf-8", "replace")
        some_is_utf8 = codec == "utf-8" and not damaged.replace("\ufffd", "").isascii()
        return storable(damaged if some_is_utf8 else data.decode("cp1252", "replace"))


def header(value: str) -> str:
    """Decodes RFC 2047 words a run at a time, since a character may be split between two."""

    def decode(run: re.Match[str]) -> str:
        try:
            return "".join(
                part if isinstance(part, str) else text(part, charset)
                for part, charset in decode_header(run[0])
            )
        except (HeaderParseError, ValueError):
            return run[0]

    return ENCODED_WORDS.sub(decode, value)


def storable(value: str) -> str:
    return value.encode(errors="replace").decode().replace("\0", "")


def _codec(charset: str) -> str:
    label = charset.lower().partition("*")[0]
    try:
        name = codecs.lookup(ALIASES.get(label, label)).name
    except (LookupError, ValueError):
        return "ascii"
    return "ascii" if name in NOT_CHARSETS else SUPERSETS.get(name, name)
