"""Folding text for search, so that what people type finds what was written, in any script.

Stored indexes hold folded text, so a change to the result needs a migration that rebuilds them.
"""

import re
import unicodedata
from collections.abc import Callable

# Letters that Unicode does not take apart, and the ones that are typed in their place.
PLAIN_LETTERS = {
    **dict(zip("øłıđðħŧŋĸəɛɔɓɗƙ", "oliddhtnkeeobdk", strict=True)),
    "æ": "ae",
    "œ": "oe",
    "þ": "th",
    **dict.fromkeys("ʻʼ", "'"),
    "\u0640": "",  # The tatweel only stretches an Arabic word.
    "\u0671": "\u0627",  # Alef wasla.
    "\u0629": "\u0647",  # Teh marbuta, typed as heh.
    "\u06a9": "\u0643",  # Persian and Arabic keyboards differ in their kaf and yeh.
    **dict.fromkeys("\u06cc\u0649", "\u064a"),
    **{chr(katakana): chr(katakana - 0x60) for katakana in range(0x30A1, 0x30F7)},
}
# Accents, Hebrew, Arabic and Syriac points, and variation selectors. The marks of other scripts,
# such as Indic vowel signs and Japanese voicing marks, tell one word from another.
OPTIONAL_MARKS = re.compile(
    "[\u0300-\u074a\u08d3-\u08ff\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe00-\ufe2f"
    "\U000e0100-\U000e01ef]"
)
SKIN_TONES = re.compile("[\U0001f3fb-\U0001f3ff]")
# Emoji among the letters and punctuation, which Unicode would turn into those.
SIGNS = "©®‼⁉™ℹ〰〽"
EMOJI = (
    SIGNS + "\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2934\u2935\u2b00-\u2bff\U0001f000-\U0001faff"
)
FLAG = "[\U0001f1e6-\U0001f1ff]{2}"
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no spaces between words, and Korean
# puts none between a noun and its particle.
UNSPACED = (
    "\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u3007\u3040-\u31ff\u3400-\u9fff\uac00-\ud7ff"
    "\U00020000-\U000323af"
)
ASCII_WORD = re.compile("[a-z0-9]+")
WORD = re.compile(f"{FLAG}|[{EMOJI}]|[{UNSPACED}]+|[^ {EMOJI}{UNSPACED}]+")
TERM = re.compile(f"{FLAG}|[{EMOJI}{UNSPACED}]|[^ {EMOJI}{UNSPACED}]+")
IS_EMOJI = re.compile(f"[{EMOJI}]")
IS_UNSPACED = re.compile(f"[{UNSPACED}]")


def fold(text: str) -> str:
    """The text without case, accents, width or invisible marks. Punctuation and emoji stay."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text.translate(_FOLDED))


def words(text: str) -> list[str]:
    """The folded words. An emoji is one, and so is a whole run of a script without spaces."""
    return _split(text, WORD)


def terms(text: str) -> list[str]:
    """The words for a full-text index: each letter of a script without spaces stands alone.

    Searching for the terms of a word as a phrase then finds it in the middle of a sentence.
    """
    return _split(text, TERM)


def is_emoji(word: str) -> bool:
    return bool(IS_EMOJI.match(word))


def is_unspaced(word: str) -> bool:
    """Whether the word is in a script where it may be part of a longer run of letters."""
    return bool(IS_UNSPACED.match(word))


def _split(text: str, pattern: re.Pattern[str]) -> list[str]:
    folded = fold(text)
    if folded.isascii():
        return ASCII_WORD.findall(folded)
    return pattern.findall(folded.translate(_WORD_CHARACTERS))


def _fold_character(character: str) -> str:
    if character in SIGNS:
        return character
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return "".join(map(_plain, apart))


def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.decimal(character))
    is_optional = category.startswith("M") and OPTIONAL_MARKS.match(character)
    if is_optional or category == "Cf" or SKIN_TONES.match(character):
        return ""
    return PLAIN_LETTERS.get(character, character)


def _word_character(character: str) -> str:
    is_kept = unicodedata.category(character)[0] in "LMN" or is_emoji(character)
    return character if is_kept else " "


class _Table(dict[int, str]):
    """A table for `str.translate` that works out each character when it is first met."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        self[code] = self._convert(chr(code))
        return self[code]


_FOLDED = _Table(_fold_character)
_WORD_CHARACTERS = _Table(_word_character)
