"""What an event's details and a mail's invitation both show."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QLayout

from deskhand.ui.calendar.view_data import title_of
from deskhand.ui.kit.controls import Button
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, column, row
from deskhand.ui.kit.text import Label
from deskhand.visible import printable
from deskhand_tools.calendar.queries.agenda import Occurrence
from deskhand_tools.calendar.scheduling.meeting import Answer
from deskhand_tools.text.phrasing import Phrasing

MOST_CLASHES = 3
# Each answer's button, its label once given, and its value for `answer_invitation`.
CHOICES = {
    Answer.ACCEPTED: ("Accept", "Accepted", "accept"),
    Answer.TENTATIVE: ("Maybe", "Maybe", "tentative"),
    Answer.DECLINED: ("Decline", "Declined", "decline"),
}


def fact(icon: str, text: str, role: str = "", tone: str = "muted") -> QLayout:
    """One line of details, beside its icon."""
    label = Label(printable(text), role, wrap=True, selectable=True)
    return row(column(1, Glyph(icon, tone, 16), STRETCH, spacing=0), (label, 1))


def when_words(event: Occurrence, phrasing: Phrasing) -> str:
    return phrasing.span(event.start, event.end) + (", all day" if event.all_day else "")


def clash_facts(clashes: Sequence[Occurrence], phrasing: Phrasing) -> list[QLayout]:
    lines = [
        f"Clashes with {title_of(one)}, {phrasing.time(one.begins)} to {phrasing.time(one.ends)}"
        for one in clashes[:MOST_CLASHES]
    ]
    if more := len(clashes[MOST_CLASHES:]):
        lines[-1] += f", and {more:,} more"
    return [fact("warning-fill", line, "warning", "warning") for line in lines]


def answer_buttons(given: Answer, on_chosen: Callable[[str], object]) -> list[Button]:
    """Accept, Maybe and Decline. The answer that stands is ticked."""
    return [
        Button(done, role="primary", icon="check")
        if answer is given
        else Button(verb, partial(on_chosen, value))
        for answer, (verb, done, value) in CHOICES.items()
    ]
