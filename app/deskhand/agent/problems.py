"""Which failure of a turn still stands at its end, in words for the user."""

from collections.abc import Sequence

from deskhand.agent.checks.evidence import UnverifiedError
from deskhand.agent.context import vocabulary
from deskhand.agent.context.wording import has
from deskhand.agent.steps import Step
from deskhand_tools.errors import BadCallError, NotFoundError

UNCLEAR = "I left out a step that I could not match to your words. Try saying it another way."


def standing(steps: Sequence[Step]) -> Step | None:
    """The first failure that no later call made good."""
    is_recovery = any(step.suggested_tools for step in steps)
    for place, failed in enumerate(steps):
        if not failed.is_failure:
            continue
        later = (step for step in steps[place:] if not step.error and step.batch > failed.batch)
        if not any(step.changed if is_recovery else _mends(step, failed) for step in later):
            return failed
    return None


def for_user(failed: Step) -> str:
    return (
        UNCLEAR if isinstance(failed.error, UnverifiedError | BadCallError) else str(failed.error)
    )


def _mends(step: Step, failed: Step) -> bool:
    """A look-up does not make up for a change, nor a change to one thing for a missing other."""
    if failed.only_reads or step.call.name == failed.call.name:
        return True
    is_alike = any(has(step.words, word) for word in vocabulary.content_words(failed.words))
    return not step.only_reads and (is_alike or not isinstance(failed.error, NotFoundError))
