"""Cutting a request for several things into parts that each ask for one."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from deskhand.agent import examples
from deskhand.agent.coaching import spans
from deskhand.agent.conversation import Part
from deskhand_tools import when
from deskhand_tools.text import matching
from deskhand_tools.when import Kind, ParseContext, Span

JOINT = re.compile(
    r"(?:[,;.]?\s+(?:and|then|plus|but)\s+|[;.?!]\s+|,\s+)(?:(?:and|then|also)\s+)*", re.IGNORECASE
)
ADDING = re.compile(r"and|then|plus|also", re.IGNORECASE)
NEW_MESSAGE = re.compile(r"(?:text|message|ping|dm) ", re.IGNORECASE)
NEW_MAIL = re.compile(r"(?:e-?mail|send|draft) ", re.IGNORECASE)
POINTING = re.compile(r"\b(?:it|them|that)\b", re.IGNORECASE)
POLITE = frozenset("also can could just kindly now please pls then will would you".split())
WRITES = ("draft_email", "send_email", "reply_email", "send_message")
LISTS = ("delete_events", "cancel_alarm")
TIMED = ("create_event", "set_alarm", "set_timer", "set_reminder", "change_event", "change_alarm")
MAX_PARTS = 6
SURE = 0.3


@dataclass(frozen=True)
class Splitter:
    """`guess` gives the likeliest label of some words, and its score.

    With `chats`, words such as "text" open a request too.
    """

    guess: Callable[[str], tuple[str, float]]
    setting: ParseContext
    chats: bool = False

    def split(self, text: str) -> list[Part]:
        pieces = self._pieces(text)
        parts = [Part(pieces[0][1])]
        for joint, piece in pieces[1:]:
            left = parts[-1]
            label = left.tool or self.guess(left.text)[0]
            if len(parts) < MAX_PARTS and self._repeats(label, left.text, joint, piece):
                parts[-1:] = self._sharing_day(left, Part(piece, label))
            elif len(parts) < MAX_PARTS and self._stands_alone(label, left.text, joint, piece):
                parts.append(Part(piece))
            else:
                parts[-1] = Part(left.text + joint + piece, left.tool)
        return parts

    def _pieces(self, text: str) -> list[tuple[str, str]]:
        """The text between joints, each with the joint before it. Times and quotes stay whole."""
        whole = [(span.start, span.end) for span in when.find(text, self.setting)]
        whole += [quote.span() for quote in re.finditer(r'"[^"]*"|“[^”]*”', text)]
        pieces, joint, start = [], "", 0
        for found in JOINT.finditer(text):
            if not any(first < found.start() and found.end() <= last for first, last in whole):
                pieces.append((joint, text[start : found.start()]))
                joint, start = found[0], found.end()
        return [*pieces, (joint, text[start:])]

    def _repeats(self, label: str, left: str, joint: str, right: str) -> bool:
        """Whether the right side is a second object of the left side's verb."""
        if self._opens(right) or not re.search(r"\band\b|^, $", joint, re.IGNORECASE):
            return False
        if label in LISTS:
            has_own = spans.content_words(right) or self._times(right)
            return "and" in joint and bool(has_own) and not re.search(r"(?i)\bwith \w+$", left)
        return label in TIMED and self._clash(self._times(left), self._times(right))

    def _stands_alone(self, label: str, left: str, joint: str, right: str) -> bool:
        if len(right.split()) < 2 or not self._opens(right):
            return False
        if label == "find_free_time":  # Whatever follows is what the time is for.
            return bool(ADDING.search(joint))
        other, score = self.guess(right)
        if {label, other} & {"none", "chat"} or score < SURE or not self._is_request(left):
            return False
        is_timed, is_added = bool(self._times(right)), bool(ADDING.search(joint))
        if label in WRITES:  # What follows is usually the message itself.
            is_other_job = other not in WRITES and is_added and (is_timed or score > 1.5 * SURE)
            return is_other_job or (other in WRITES and self._is_new_letter(right))
        if label == "set_reminder" and not is_timed:  # Usually more to be reminded of.
            return other.startswith("list_")
        names_nothing = POINTING.search(right) or not spans.content_words(right)
        if names_nothing and not is_timed and other in (*LISTS, *TIMED) and other != "set_reminder":
            return is_added and other != label  # Otherwise it only restates the request.
        return is_added or other != label

    def _opens(self, text: str) -> bool:
        return _opens_request(text) or (self.chats and bool(NEW_MESSAGE.match(text)))

    def _is_new_letter(self, text: str) -> bool:
        return bool(NEW_MAIL.match(text) or (self.chats and NEW_MESSAGE.match(text)))

    def _is_request(self, text: str) -> bool:
        """Not just a greeting or a lead-in."""
        opens = any(map(self._opens, JOINT.split(text)))
        return len(text.split()) > 1 and (opens or bool(self._times(text)))

    def _times(self, text: str) -> list[Span]:
        return [span for span in when.find(text, self.setting) if span.kind is not Kind.RELATIVE]

    def _clash(self, left: list[Span], right: list[Span]) -> bool:
        """Whether both sides name a time, and the two cannot be pieces of one."""
        if not (left and right):
            return False
        try:
            when.read(" ".join(span.text for span in left + right), self.setting)
        except when.PhraseError:
            return True
        return False

    def _sharing_day(self, left: Part, right: Part) -> list[Part]:
        """In "tomorrow at 6 and at 7", the day belongs to both."""
        left_day, right_day = self._day(left.text), self._day(right.text)
        if left_day and not right_day:
            return [left, Part(f"{right.text} {left_day}", right.tool)]
        if right_day and not left_day and right.tool == "set_alarm":
            return [Part(f"{left.text} {right_day}", left.tool), right]
        return [left, right]

    def _day(self, text: str) -> str:
        """The longest run of words in a time that names a day and no clock time."""
        found: list[str] = []
        for span in self._times(text):
            words = span.text.split()
            for start in range(len(words)):
                found += (" ".join(words[start:end]) for end in range(start + 1, len(words) + 1))
        return max(filter(self._is_day, found), key=len, default="")

    def _is_day(self, phrase: str) -> bool:
        try:
            read = when.read(phrase, self.setting)
        except when.PhraseError:
            return False
        return read.has_day and not read.has_time


def _opens_request(text: str) -> bool:
    return _first_word(text) in _openers()


def _first_word(text: str) -> str:
    return next((word for word in matching.words(text) if word not in POLITE), "")


@cache
def _openers() -> frozenset[str]:
    """The verbs and question words with which the example phrases begin."""
    asking = (p for p in examples.load() if p.label not in ("none", "chat"))
    counts = Counter(_first_word(p.text) for p in asking if not _begins_with_value(p))
    not_verbs = matching.FILLER - {"set", "is", "are", "have", "any"}
    return frozenset(counts) - not_verbs - {"", "another", "no", "new"}


def _begins_with_value(phrase: examples.Phrase) -> bool:
    return any(
        _first_word(value) == _first_word(phrase.text) for value in phrase.arguments.values()
    )
