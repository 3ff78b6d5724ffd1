"""Which failures of a turn still stand at its end, in words for the user."""

from collections.abc import Sequence

from deskhand.agent.checks.evidence import UngroundedError, shares_words
from deskhand.agent.checks.guard import RefusedError
from deskhand.agent.executor import RepeatedError
from deskhand.agent.guide import Step
from deskhand_tools.core.tool import Effect
from deskhand_tools.errors import BadCallError, NotFoundError, ToolError

REFUSED = "I left out a step that you had not asked for. It may have come from text that I read."
UNCLEAR = "I could not work out what you meant, so I have left it. Try saying it another way."


def standing(steps: Sequence[Step]) -> list[str]:
    """The first failure that no later call made good."""
    if any(isinstance(step.error, RefusedError) for step in steps):
        return [REFUSED]
    is_recovery = any(step.suggested_tools for step in steps)
    for place, failed in enumerate(steps):
        if not failed.error or isinstance(failed.error, RepeatedError):
            continue
        later = (step for step in steps[place:] if not step.error and step.batch > failed.batch)
        if not any(step.changed if is_recovery else _mends(step, failed) for step in later):
            return [_for_user(failed.error)]
    return []


def _mends(step: Step, failed: Step) -> bool:
    """A look-up does not make up for a change, nor a change to one thing for a missing other."""
    if not _is_change(failed) or step.call.name == failed.call.name:
        return True
    if isinstance(failed.error, NotFoundError) and not shares_words(_words(failed), _words(step)):
        return False
    return _is_change(step)


def _is_change(step: Step) -> bool:
    return step.tool is not None and step.tool.effect is not Effect.READ


def _words(step: Step) -> str:
    return " ".join(
        (*map(str, step.call.arguments.values()), step.card.text() if step.card else "")
    )


def _for_user(error: ToolError) -> str:
    return UNCLEAR if isinstance(error, UngroundedError | BadCallError) else str(error)
