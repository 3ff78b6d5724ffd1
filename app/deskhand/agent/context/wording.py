"""A request taken apart: its clauses, its time phrases and the words that remain."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, takewhile

from deskhand.agent.context import vocabulary
from deskhand.agent.context.times import POSSESSIVE, Stated, apart, stated
from deskhand_tools import when
from deskhand_tools.core.tool import Tool
from deskhand_tools.text import matching
from deskhand_tools.when import Kind, ParseContext, Relative, Span

JOINT = re.compile(r"(?i)(?:(?:[,;.?!]\s|\n|\b(?:and|then|but|also|plus)\b|(?<=\s)[n&+]\s)\s*)+")
DETERMINED = re.compile(r"(?i)(?:\b(?:the|my|our)|\w['’]s) +([^\W\d]\S*(?: [^\W\d]\S*)?)")
BESIDE = re.compile(r"(?i)\b(before|after) (?:the |my |our |\w+['’]s\b)")
NOTICE = (" reminder", " alert", " notice", " warning")
CORRECTING = frozenset("actually i make mean meant no rather sorry that wait".split())
AMENDED = re.compile(rf"(?i)\b(?:{'|'.join(CORRECTING)}),? (\d\d?(?::\d\d)?)\b(\W*$)?")
SPARING = re.compile(
    r"(?i)\b(?:keep|leave|except|apart from|other than|never mind|no|(?<!\w )not(?! \w+ing\b| able)"
    r"|don['’]?t(?! let| forget| need| want))\b(.*)"
)
# English has only so many words that point, count or pick, so these three lists are closed.
POINTING = frozenset("it its that this there one him his her them those these same again".split())
SEVERAL = frozenset("all both each every everything rest them these those two three four".split())
PLACES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1}
PLACES |= {"1st": 0, "2nd": 1, "3rd": 2, "4th": 3, "top": 0, "earlier": 0, "later": -1}


@dataclass(frozen=True)
class Mention:
    """A time phrase of the request, and the number of the clause that it stands in."""

    time: Stated
    clause: int
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.time.text

    @property
    def is_possessive(self) -> bool:
        """Such a phrase says which thing is meant, and is never a new time."""
        return bool(POSSESSIVE.search(self.text)) and not self.time.relative


@dataclass(frozen=True)
class Wording:
    """The words of one request.

    Attributes:
        text: The turns that it is spread over, a line each.
        follows_up: Whether it leans on the turn before, though it may have no word that points.
    """

    text: str
    setting: ParseContext
    follows_up: bool = False

    @cached_property
    def words(self) -> set[str]:
        return set(matching.words(self.untimed()))

    @cached_property
    def clauses(self) -> list[str]:
        return [self.text[start:end] for start, end in self._bounds]

    @cached_property
    def orders(self) -> list[int]:
        """The clauses that may ask for something: not a denial or quoted text."""
        return [
            number
            for number, (start, _) in enumerate(self._bounds)
            if start <= self._quote and not SPARING.match(self.clauses[number].strip())
        ]

    @cached_property
    def mentions(self) -> list[Mention]:
        """A distance from an event runs on through the words that name the event."""
        found: list[Mention] = []
        for span in self._spans:
            if found and span.start < found[-1].end:
                continue
            clause = max(at for at, (start, _) in enumerate(self._bounds) if start <= span.start)
            end = self._with_subject(span, self._bounds[clause][1])
            time = stated(self.text[span.start : end], self.setting)
            if span.kind is Kind.SHIFT:
                time = Stated(time.text, amount=time.amount)
            elif span.kind is Kind.RELATIVE and not time.relative:
                time = replace(stated(span.text, self.setting), text=time.text)
            elif (
                span.kind is Kind.LENGTH
                and time.amount
                and self.text.lower().startswith(NOTICE, end)
            ):
                time = Stated(time.text, amount=time.amount, relative=Relative(-time.amount))
            found += (Mention(it, clause, span.start, end) for it in apart(time, self.setting))
        return found

    @property
    def places(self) -> list[int]:
        """The places in a list that it picks. The "first" of "first, do this" is none."""
        pairs = pairwise(("", *matching.words(self.untimed()), ""))
        picked = (
            word
            for pair in pairs
            for word in pair
            if pair[0] in ("the", "my") or pair[1] in ("one", "ones")
        )
        return [PLACES[word] for word in dict.fromkeys(picked) if word in PLACES]

    @cached_property
    def listed(self) -> list[str]:
        """The things of an enumeration, as in "add tea, oat milk and jam to the list"."""
        names = set(self.names())
        first, *later = (self.untimed(at).split() for at in range(len(self.clauses)))

        def leading(words: Iterable[str]) -> list[str]:
            return list(takewhile(lambda it: names.issuperset(matching.words(it)), words))

        runs = [leading(reversed(first))[::-1], *map(leading, later)]
        is_joined = "and" in self.joint_before(len(later))
        return [" ".join(run) for run in runs] if is_joined and all(runs) else []

    def joint_before(self, clause: int) -> str:
        """The marks and words, such as ", and", between a clause and the one before it."""
        is_inner = 0 < clause < len(self._bounds)
        return self.text[self._bounds[clause - 1][1] : self._bounds[clause][0]] if is_inner else ""

    def joins_names(self, clause: int) -> bool:
        """Whether the clause only goes on from the one before, as in "with Kim and Jo at 3"."""
        edges = (*self.clauses[clause - 1].split()[-1:], *self.clauses[clause].split()[:1])
        return bool(clause) and set(self.names()).issuperset(matching.words(" ".join(edges)))

    def corrects(self, earlier: Mention, mention: Mention) -> bool:
        """Whether the words before a time only take back the earlier one, as "no wait" does."""
        between = set(matching.words(self.text[earlier.end : mention.start])) - {"it", "say"}
        if between and between <= CORRECTING:
            return True
        words = set(matching.words(self.untimed(mention.clause)))
        before = set(matching.words(self.untimed(mention.clause - 1)))
        is_marked = bool(words or (before and before <= CORRECTING))
        return mention.clause > earlier.clause and words <= CORRECTING and is_marked

    @property
    def leads(self) -> list[Mention]:
        """The phrases that may say how long before a thing to ring."""
        own = (it for it in self.mentions if it.start <= self._quote or "remind" in self.words)
        return [it for it in own if it.time.relative and it.time.amount]

    @property
    def _quote(self) -> int:
        """Where pasted or dictated text begins."""
        return self.text.find(": ") % (len(self.text) + 1)

    @cached_property
    def numbers(self) -> set[int]:
        return {int(digits) for digits in re.findall(r"(?<!\d)\d{1,4}(?!\d)", self.text)}

    @property
    def loose_numbers(self) -> list[str]:
        """The figures that are in no time phrase. One may be an hour or an amount all the same."""
        words = (word.strip(".,!?") for word in self.untimed().split())
        return [it for it in words if it.replace(":", "").replace(".", "").isdecimal()]

    @property
    def means_several(self) -> bool:
        return bool(self.words & SEVERAL)

    @property
    def points(self) -> bool:
        return self.follows_up or bool(self.words & POINTING)

    @cached_property
    def vocative(self) -> str:
        """A lone word that a comma sets off, such as a name that the user has for the assistant."""
        halves = [matching.words(half) for half in self.text.split(",")]
        is_apart = len(halves) == 2 and max(map(len, halves)) > 2 and "\n" not in self.text
        return next((half[0] for half in halves if is_apart and len(half) == 1), "")

    @property
    def denies(self) -> bool:
        return any(SPARING.match(clause.strip()) for clause in self.clauses)

    def is_remark(self, clause: int) -> bool:
        """Whether a later clause tells of the user, as "I am away" does, and asks for nothing."""
        return bool(clause) and vocabulary.opener(self.clauses[clause]) in ("i", "im", "we")

    def may_ask_for(self, clause: int, tool: Tool) -> bool:
        """False if a later clause begins as only the requests for other tools do."""
        first = vocabulary.opener(self.clauses[clause])
        is_verb = first in vocabulary.openers() and first not in matching.FILLER - {"set"}
        return not (clause and is_verb) or first in vocabulary.openers(tool.name)

    def mentions_in(self, clause: int) -> list[Mention]:
        return [mention for mention in self.mentions if mention.clause == clause]

    def is_bare(self, clause: int) -> bool:
        """Whether the clause holds next to nothing but its times."""
        words = matching.keywords(self.untimed(clause))
        return (
            len(words) <= 1
            and not any(map(vocabulary.asks_for_a_tool, words))
            and not (self.names(clause=clause))
        )

    def things(self, values: Iterable[str] = ()) -> list[str]:
        """The naming words that follow "the" or "my", and so speak of something that exists."""
        determined = matching.words(" ".join(DETERMINED.findall(self.text)))
        return [word for word in self.names(values) if word in determined]

    def clauses_naming(self, text: str) -> list[int]:
        """The clauses that have the most words of the text."""
        counts = [
            sum(has(text, word) for word in self.names(clause=clause))
            for clause in range(len(self.clauses))
        ]
        return [clause for clause, count in enumerate(counts) if count and count == max(counts)]

    def untimed(self, clause: int | None = None) -> str:
        """The text, or one clause, with its time phrases blanked out."""
        text = self.text
        for span in self._spans:
            text = text[: span.start] + " " * len(span.text) + text[span.end :]
        return text if clause is None else text[slice(*self._bounds[clause])]

    def names(self, values: Iterable[str] = (), clause: int | None = None) -> list[str]:
        """The words that name something, less those that these values have."""
        used = " ".join(values)
        text = self.untimed(clause)
        # After "the", a word that mostly opens a request is a name: "the check-in".
        nouns = (word for first, word in pairwise(matching.words(text)) if first in ("the", "my"))
        verbs = vocabulary.openers() - vocabulary.kind_nouns() - matching.FILLER
        words = dict.fromkeys((*vocabulary.content_words(text), *filter(verbs.__contains__, nouns)))
        closed = POINTING | SEVERAL | {*PLACES, "middle", self.vocative}
        return [word for word in words if word not in closed and not has(used, word)]

    def is_foreign(self, values: Iterable[str] = ()) -> bool:
        """Whether most words outside these values are unknown, as in another language."""
        used = " ".join(values)
        rest = [w for w in matching.words(self.untimed()) if w.isalpha() and not has(used, w)]
        unknown = [word for word in rest if not vocabulary.knows(word)]
        is_unspaced = any(len(word) > 3 and not word.isascii() for word in unknown)
        return (len(unknown) > 1 or is_unspaced) and len(unknown) > len(rest) / 2

    @property
    def is_foreign_throughout(self) -> bool:
        """Whether it has no word by which the classifier could tell what is asked."""
        words = [word for word in self.words if word.isalpha()]
        is_english = sum(len(it) > 3 and vocabulary.knows(it) for it in words) * 4 >= len(words)
        return self.is_foreign() and not (is_english or any(it.time.clocks for it in self.mentions))

    def asks_for(self, tool: Tool, parameter: str, value: object) -> bool:
        """Whether it has a cue that the tool declares for the value. With no cues, any will do."""
        cues = tool.cues.get(parameter)
        return cues is None or any(map(self.quotes, cues.get(value, "").split(",")))

    def quotes(self, value: str) -> bool:
        return is_piece(value, self.text)

    @cached_property
    def _spans(self) -> list[Span]:
        """With the distances from an event that have no amount, and so look like no time."""
        found = [
            replace(it, kind=Kind.RELATIVE)
            if BESIDE.match(it.text) and POSSESSIVE.search(it.text)
            else it
            for it in when.find(self.text, self.setting)
            if self._is_time(it)
        ]
        found = sorted([*found, *self._first_hours(found)], key=lambda span: span.start)
        amended = AMENDED.search(self.text, found[-1].end if found else len(self.text))
        if amended and (amended[2] is not None or amended.start() - found[-1].end < len(", no ")):
            found.append(Span(*amended.span(1), amended[1], Kind.MOMENT))
        if not any(span.kind is not Kind.LENGTH for span in found):
            if edge := when.AT_EDGE.search(self.text):
                found.append(Span(*edge.span(), edge[0], Kind.RELATIVE))
            elif beside := BESIDE.search(self.text):
                found.append(Span(*beside.span(1), beside[1], Kind.RELATIVE))
        return sorted(found, key=lambda span: span.start)

    def _is_time(self, span: Span) -> bool:
        """A lone "one" picks a thing, and the "now" of "it is in room 9 now" only marks news."""
        before = " ".join(self.text[: span.start].split()[-1:])
        is_news = span.text.lower() == "now" and vocabulary.content_words(before)
        return span.text.lower() != "one" and not (
            is_news or (span.text == "now" and before.isdigit())
        )

    def _first_hours(self, spans: list[Span]) -> Iterator[Span]:
        """The 7 of "7 and 7:15", which alone would be no time."""
        for span in spans:
            before, joint, rest = self.text[: span.start].rpartition(" and ")
            hour = before.rpartition(" ")[2]
            is_hour = hour.isdecimal() and len(hour) <= 2 and span.text[:1].isdigit()
            is_new = all(it.end != len(before) for it in spans)
            if joint and not rest and is_hour and is_new and span.kind is Kind.MOMENT:
                yield Span(len(before) - len(hour), len(before), hour, Kind.MOMENT)

    @cached_property
    def _bounds(self) -> list[tuple[int, int]]:
        bounds, start = [], 0
        for joint in JOINT.finditer(self.untimed()):
            bounds.append((start, joint.start()))
            # The white space after a joint may be a blanked phrase.
            start = joint.start() + len(joint[0].rstrip() or joint[0][0])
        return [*bounds, (start, len(self.text))]

    def _with_subject(self, span: Span, clause_end: int) -> int:
        if span.kind is not Kind.RELATIVE or when.AT_EDGE.fullmatch(span.text):
            return span.end
        subject = re.split(r"(?i)\s(?:to|that|so|for|about)\b", self.text[span.end : clause_end])[0]
        names = vocabulary.content_words(subject) or when.find(subject, self.setting)
        if matching.words(subject)[:1] == ["it"]:
            return span.end
        return span.end + len(subject.rstrip(" .?!")) if names else span.end


def has(text: str, word: str) -> bool:
    """Whether the text has the word, typos and endings aside."""
    return bool(matching.best(word, [(True, text)]))


def is_within(value: str, text: str) -> bool:
    """Whether the text has every word of the value that names something."""
    return all(has(text, word) for word in vocabulary.content_words(value))


def shares_words(value: str, text: str, besides: str = "") -> bool:
    return any(has(text, word) and not has(besides, word) for word in matching.keywords(value))


def is_piece(value: str, text: str) -> bool:
    words = " ".join(matching.words(value))
    return bool(words) and f" {words} " in f" {' '.join(matching.words(text))} "
