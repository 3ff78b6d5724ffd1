"""Cut text into tokens that remember where they came from."""

import re
from typing import NamedTuple

from deskhand_tools.when.parser.vocabulary import (
    NUMBER_WORDS,
    SMALL_ORDINALS,
    TENS,
    UNITS,
    WEEKDAYS,
    canonical,
    words,
)


class Token(NamedTuple):
    word: str  # A word in the grammar's spelling, or a kind such as "#int".
    text: str  # As typed, in lower case, without a possessive ending.
    start: int
    end: int
    possessive: bool = False


_SCANNER = re.compile(
    r"""
      (?P<iso> (?: \d{4}-\d\d-\d\d (?: t\d\d(?::?\d\d){0,2} | [ ]\d\d:\d\d(?::\d\d|(?![-:])) )
                 | \d{8}t\d{4}(?:\d\d)? )
               (?:\.\d+)? (?: z\b | \+\d\d(?::?\d\d)? | -(?:0\d|1[0-2]):?[03]0(?![:\d]) )? (?!\d) )
    | (?P<duration> p(?=t?\d)(?:\d{1,6}[ymwd])*(?:t(?:\d{1,6}[hms])+)?\b )
    | (?P<other> [\w.+-]{1,64}@[^\W\d][\w-]*\.[\w.]+ | https?://\S+
               | [$€£\#]\d[\d.,]* | \d[\d.]{0,9}% | \(\d{3}\)[\d -]{7,9} | \+\d[\d -]{6,}\d
               | \d{3}[-.]\d{3,4}[-.]\d{4} | \d{3}-\d{3}[1-46-9] )
    | (?P<comma> \d{1,3},\d\d?(?=[ -]?(?:[smhd]|secs?|mins?|hrs?|wks?|(?:second|minute|hour|day|week
                                       |month|year)s?)\b) )
    | (?P<thousands> \d{1,3}(?:,\d{3})+\b )
    | (?P<date> \d{1,4}(?P<mark>[/.-])\d{1,2}(?P=mark)(?:\d{4}|\d\d?)(?![\d:])
              | \d{4}-(?:0\d|1[0-2])\b(?!-) | \d{4}-w\d\d(?:-\d)?\b | (?:19|20)\d{6}\b )
    | (?P<slash> \d\d?[/⁄]\d\d?(?![\d/]) )
    | (?P<time> \d\d?:\d\d(?::\d\d)?(?!\d) | (?:1[3-9]|2[0-3])h[0-5]\d\b )
    | (?P<decimal> \d{1,6}\.\d{1,3}(?!\d) | (?<![\w.])\.\d{1,2}(?!\d) )
    | (?P<nth> \d\d?(?:[ ](?=\w\w[ ]of\b))?(?:st|nd|rd|th)\b )
    | (?P<zone> [a-z]{2,10}/[a-z_]+(?:[/-][a-z_]+)* )
    | (?P<meridiem> [ap]\.\ ?m\b\.? | [ap]\ m\b | (?<=\d)[ap]\b )
    | (?P<oclock> o['’\ ]?\ ?clock\b )
    | (?P<word> (?-i:b4)\b
              | (?:2(?=da?y\b|nite\b|night\b|mo[rz]|mr[wo]\b))?[^\W\d_½¼¾⅓⅔]+(?:['’][^\W\d_]+)? )
    | (?P<int> \d+ )
    | (?P<symbol> -[->] | \S )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_AREAS = re.compile(
    r"(africa|america|antarctica|arctic|asia|atlantic|australia|canada|etc|europe|indian|pacific"
    r"|us)/"
)
_GLUED_BEFORE = frozenset((*TENS, "mid", "all", "half", "bi", "a", "and", "quarter", "past"))
_GLUED_AFTER = frozenset((*UNITS, *TENS, "fifteen", "and", "ish", "end", "time"))
_ONLY_POSSESSIVE = frozenset(
    words("todays tonights tonites tomorrows tomorows tommorows tomoros tmrws tmrs tmws yesterdays")
)
_LONGEST_NUMBER = 6


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    for found in _SCANNER.finditer(text):
        tokens.extend(_tokens_of(found))
    kept = [token for at, token in enumerate(tokens) if not _is_spelling(tokens, at)]
    return _plain_ranges(_with_possessives(kept))


def is_number(token: Token) -> bool:
    return token.word in NUMBER_WORDS or token.word in ("#int", "#decimal")


def is_ordinal(token: Token) -> bool:
    return token.word == "#nth" or token.text in (*SMALL_ORDINALS, "thirtieth")


def _tokens_of(found: re.Match[str]) -> list[Token]:
    kind, text, (start, end) = found.lastgroup, found[0].lower(), found.span()
    if kind == "zone" and not _AREAS.match(text):  # "mon/wed/fri"
        return [
            Token(canonical(piece[0].lower()), piece[0].lower(), *piece.span())
            for piece in re.compile(r"\w+|.").finditer(found.string, start, end)
        ]
    if kind in ("word", "symbol"):
        stem = re.sub(r"['’]s$", "", text)
        stem = stem[:-1] if stem in _ONLY_POSSESSIVE else stem
        return [Token(canonical(stem), stem, start, end, possessive=stem != text)]
    if kind == "time":
        text = text.replace("h", ":")
    if kind == "slash":
        text = text.replace("⁄", "/")
    if kind == "comma":  # Before a unit, a comma between digits is a decimal mark.
        kind, text = "decimal", text.replace(",", ".")
    if kind == "int" and len(text) > _LONGEST_NUMBER:
        kind = "other"
    word = {"meridiem": f"{text[0]}m", "oclock": "oclock"}.get(kind or "", f"#{kind}")
    return [Token(word, text, start, end)]


def _is_spelling(tokens: list[Token], at: int) -> bool:
    """Whether a mark belongs to a word: "twenty-five", "20-minute", "Oct. 3", "hours' time"."""
    mark = tokens[at]
    if mark.word not in ("-", ".", "'", "’") or at == 0 or tokens[at - 1].end != mark.start:
        return False
    before = tokens[at - 1]
    if mark.word != "-":
        shortened = before.word.isalpha() and len(before.text) < len(before.word)
        return shortened or mark.word != "."
    if at + 1 == len(tokens) or tokens[at + 1].start != mark.end:
        return False
    return before.word in _GLUED_BEFORE or tokens[at + 1].word in _GLUED_AFTER


def _with_possessives(tokens: list[Token]) -> list[Token]:
    """Read "next Fridays" as "next Friday's"."""
    for at, token in enumerate(tokens[1:], 1):
        if token.word[:-1] in WEEKDAYS and tokens[at - 1].word in ("this", "next", "last"):
            tokens[at] = token._replace(word=token.word[:-1], possessive=True)
    return tokens


def _plain_ranges(tokens: list[Token]) -> list[Token]:
    """Respell "between A and B" and ISO 8601's "A/B" as "from A to B"."""
    for at, token in enumerate(tokens):
        if token.word == "between":
            ahead = range(at + 2, min(at + 10, len(tokens)))
            joint = next((i for i in ahead if tokens[i].word in ("and", "to", "-")), None)
            if joint is not None:
                tokens[at] = token._replace(word="from")
                tokens[joint] = tokens[joint]._replace(word="to")
        elif token.word == "/" and at and tokens[at - 1].word in ("#iso", "#date"):
            tokens[at] = token._replace(word="to")
        elif token.text == "~" and _joins_figures(tokens, at):
            tokens[at] = token._replace(word="-")
    return tokens


def _joins_figures(tokens: list[Token], at: int) -> bool:
    """Whether a tilde makes a range, as in "3 ~ 5pm" or "3~5pm", but not in "June 3 ~5pm"."""
    if not 0 < at < len(tokens) - 1:
        return False
    before, mark, after = tokens[at - 1 : at + 2]
    is_even = mark.start - before.end == after.start - mark.end
    return is_even and (before.word[0] == "#" or before.word in ("am", "pm"))
