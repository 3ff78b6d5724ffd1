"""Rules for numbers and ordinals, in digits or spelled out."""

from deskhand_tools.when.parser.grammar import Context, alias, rule, table
from deskhand_tools.when.parser.vocabulary import SMALL_NUMBERS, SMALL_ORDINALS, TENS

table("ones", {word: n for n, word in enumerate(SMALL_NUMBERS[1:10], 1)})
table("tens", {word: 10 * n for n, word in enumerate(TENS, 2)})
table("spelled", {word: n for n, word in enumerate(SMALL_NUMBERS)})
table("ordinal", {word: n for n, word in enumerate(SMALL_ORDINALS, 1)} | {"thirtieth": 30})
table("ones_ordinal", {word: n for n, word in enumerate(SMALL_ORDINALS[:9], 1)})
table("fraction", {"a? half": 0.5, "a? quarter": 0.25, "three|3 quarter": 0.75})
table("fraction", {"one half": 0.5, "one quarter": 0.25})
table(
    "amount",
    {"a|one third of a": 1 / 3, "two thirds of a": 2 / 3, "a dozen": 12, "half a dozen": 6},
)
table("amount", {"a": 1, "a? couple of?": 2, "a? few": 3, "several": 3})
alias("number", "<spelled>")
alias("amount", "<number>", "<fraction> of? a?")


@rule("spelled", "<tens> <ones>?", "<tens> and <ones>")
@rule("ordinal", "<tens> <ones:ones_ordinal>")
def _compound(c: Context, tens: int, ones: int = 0) -> int:
    return tens + ones


@rule("number", "<digits:#int>")
@rule("ordinal", "<digits:#nth>")
def _digits(c: Context, digits: str) -> int:
    return int(digits.rstrip("stndrh"))


@rule("number", "a|one? hundred and? <rest:spelled>?", "<ones> hundred and? <rest:spelled>?")
def _hundreds(c: Context, ones: int = 1, rest: int = 0) -> int:
    return 100 * ones + rest


@rule("figure_fraction", "<text:#slash>")
def _slashed(c: Context, text: str) -> float | None:
    return {"1/2": 0.5, "1/4": 0.25, "3/4": 0.75, "1/3": 1 / 3, "2/3": 2 / 3}.get(text)


@rule("amount", "<text:#decimal>", "<text:#thousands>")
def _decimal(c: Context, text: str) -> float:
    return float(text.replace(",", ""))


@rule("amount", "<number> point <tenths:ones> <hundredths:ones>?")
def _spoken_decimal(c: Context, number: int, tenths: int, hundredths: int = 0) -> float:
    return number + tenths / 10 + hundredths / 100


@rule("amount", "<number> and <fraction>", "<number> -? <fraction:figure_fraction>")
def _mixed(c: Context, number: int, fraction: float) -> float:
    return number + fraction


table("figure_fraction", {"½": 0.5, "¼": 0.25, "¾": 0.75, "⅓": 1 / 3, "⅔": 2 / 3})
alias("fraction", "a? <figure_fraction>")
