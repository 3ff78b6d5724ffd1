"""Find the time phrases inside a sentence."""

from deskhand_tools.when.bare_numbers import is_countdown
from deskhand_tools.when.false_positives import is_convincing, is_sought, with_bare_possessives
from deskhand_tools.when.parser.disambiguation import parts_at
from deskhand_tools.when.parser.grammar import Context, Parser
from deskhand_tools.when.parser.parts import Parts
from deskhand_tools.when.parser.phrases import LEAD_INS, MAX_PHRASE, settled
from deskhand_tools.when.parser.tokens import tokenize
from deskhand_tools.when.parser.vocabulary import words
from deskhand_tools.when.resolve.series import resolve
from deskhand_tools.when.surroundings import RINGING, follows_moving, follows_ringing, surroundings
from deskhand_tools.when.values import AmbiguityError, Kind, ParseContext, PhraseError, Span

MAX_SENTENCE = 5000
_LEAD_INS = LEAD_INS - {"of", "about"}
_MOST_LEAD_INS = 3
_BEFORE_DISTANCES = words("me us it to for and ,")
_PHRASAL_VERBS = words("set work block free carve")
_SHIFTING = words("move moved push pushed put shift bump bring pull")
_SHORTEST_SLOT = 15 * 60  # "10 minutes after 6" is a time, whatever the verb.


def find(sentence: str, setting: ParseContext) -> list[Span]:
    """The longest phrases that do not overlap, in the first MAX_SENTENCE characters."""
    spans = _Finder(sentence[:MAX_SENTENCE], Context(setting)).spans()
    # Beside another time, "now" tells of a change: "yoga is at 4 now".
    return [span for span in spans if span.text.lower() != "now"] or spans


class _Finder:
    def __init__(self, sentence: str, context: Context) -> None:
        self._sentence = sentence
        self._tokens = with_bare_possessives(tokenize(sentence))
        self._parser = Parser(self._tokens, context)

    def spans(self) -> list[Span]:
        spans = []
        at = 0
        while at < len(self._tokens):
            end, kind = self._phrase(at)
            if end > at:
                low, high = self._tokens[at].start, self._tokens[end - 1].end
                spans.append(Span(low, high, self._sentence[low:high], kind))
            at = max(end, at + 1)
        return spans

    def _phrase(self, at: int) -> tuple[int, Kind]:
        if is_countdown(self._tokens, at):
            return at + 1 + (self._tokens[at].word == "for"), Kind.LENGTH
        if sought_end := self._sought(at):
            return sought_end, Kind.LENGTH
        if timed_end := self._timed_distance(at):
            return timed_end, Kind.RELATIVE
        shift_end, kind = self._shift(at)
        end, parts = self._next_part(at, None)
        if parts is None or shift_end >= end:
            return shift_end, kind
        end, parts = self._extended(at, end, parts)
        only_length = parts == Parts(length=parts.length, run=parts.run, all_day=parts.all_day)
        return end, Kind.LENGTH if only_length else Kind.MOMENT

    def _timed_distance(self, at: int) -> int | None:
        """Where "the day before at 7pm" or a reminder's "the night before" ends."""
        parser, rings = self._parser, follows_ringing(self._tokens, at)
        ends = list(parser.match("timed_distance", at))
        if rings:
            ends += parser.match("time_then_distance", at)
        if any(token.word in RINGING for token in self._tokens[:at]):
            ends += [end for end, day in parser.match("day_beside", at).items() if day.part]
        end = max(ends, default=at)
        is_dated = parser.match("day", end) or self._next_part(at, None)[0] >= end
        return None if is_dated else end

    def _sought(self, start: int) -> int | None:
        """Where the length of "find 30 min after 2pm" ends, which is no offset from 2pm."""
        tokens = self._tokens
        at = start + (tokens[start].word == "for")
        end = max(self._parser.match("length", at), default=len(tokens))
        if end == len(tokens) or tokens[end].word not in ("after", "before"):
            return None
        _, bound = self._next_part(end, None)
        is_slot = self._parser.match("length", at)[end].seconds >= _SHORTEST_SLOT
        return end if bound and is_slot and is_sought(tokens, at, end) else None

    def _shift(self, at: int) -> tuple[int, Kind]:
        """Where a shift or a distance from an event ends; `at` if none starts there."""
        shift = max(self._parser.match("shift", at), default=at)
        distance = max(self._parser.match("distance", at), default=at)
        if distance > at and self._is_name_with_unit(at, distance):
            distance = at
        if shift > at and self._only_seems_to_shift(at, shift):
            shift = at
        # "15 minutes ahead of" is a distance, and "15 minutes ahead" a shift.
        return (distance, Kind.RELATIVE) if distance > shift else (shift, Kind.SHIFT)

    def _is_name_with_unit(self, at: int, end: int) -> bool:
        """Whether a unit with no article ends a name: "sports day after lunch"."""
        tokens = self._tokens
        if tokens[at].word not in ("hour", "day", "week") or tokens[at + 1].word == "and":
            return False
        is_led = not at or tokens[at - 1].word in _BEFORE_DISTANCES
        return not (is_led or end == len(tokens) or follows_ringing(tokens, at))

    def _only_seems_to_shift(self, at: int, end: int) -> bool:
        """Whether it is only a dash, "set up 30 minutes", or "get me up an hour before"."""
        word, before = self._tokens[at].word, self._tokens[at - 1].word if at else ""
        if word == "-" or (word in ("up", "out") and before in _PHRASAL_VERBS):
            return True
        if end in self._parser.match("clipped_shift", at):
            around = surroundings(self._sentence, self._parser, at, end, None)
            return not (around.closed and around.follows(*_SHIFTING))
        later = (*self._parser.match("shift", at + 1), *self._parser.match("distance", at + 1))
        return max(later, default=0) > end

    def _extended(self, start: int, end: int, parts: Parts) -> tuple[int, Parts]:
        """Take in the following parts for as long as they all describe one time."""
        tokens = self._tokens
        while end < len(tokens) and not tokens[end - 1].possessive:
            at = end + (tokens[end].word in (",", "of", "(") and end + 1 < len(tokens))
            further, more = self._next_part(at, parts)
            if tokens[end].word == "(":  # Only a zone: "3pm (CET)".
                if not (more and more.zone):
                    break
                further += further < len(tokens) and tokens[further].word == ")"
            if more is None or self._shift(at)[0] >= further or self._sought(at):
                break
            if tokens[further - 1].end - tokens[start].start > MAX_PHRASE:
                break
            if tokens[at].word == "to" and not more.needs_start:  # "Move Friday to 4".
                break
            if (joined := self._joined(parts, more)) is None:
                break
            if joined.runs_to_clock and (not parts.day_part or follows_moving(tokens, start)):
                break
            end, parts = further, joined
        return end, parts

    def _joined(self, parts: Parts, more: Parts) -> Parts | None:
        try:
            joined = parts + more
            if joined.dangles:
                return None
            if not (parts.weekdays and not joined.repeats):  # "Every" may yet come.
                resolve(settled(joined), self._parser.context)
        except AmbiguityError:  # Half of it would be read without the question being asked.
            return parts + more
        except (PhraseError, OverflowError, ValueError):
            return None
        return joined

    def _next_part(self, start: int, so_far: Parts | None) -> tuple[int, Parts | None]:
        """The longest convincing part after any lead-in words, and where it ends."""
        best: tuple[int, Parts | None] = (start, None)
        for at in range(start, min(start + _MOST_LEAD_INS + 1, len(self._tokens))):
            if at > start and self._shift(at)[0] > max(self._parser.match("part", at), default=at):
                break
            for end, part in parts_at(self._parser, at):
                if end <= best[0]:
                    break
                if part.needs_start and so_far is None:
                    continue
                if is_convincing(self._sentence, self._parser, at, end, part, so_far):
                    best = end, part
                    break
            if self._tokens[at].word not in _LEAD_INS:
                break
        return best
