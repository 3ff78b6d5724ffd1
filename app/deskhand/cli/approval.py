"""Making a change that may need approval, for the commands that print plain text."""

from deskhand.cli.output import WHO, can_ask, confirm_action, show
from deskhand.visible import reveal
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Pending
from deskhand_tools.core.toolbox import Toolbox, Work

ORIGIN = Origin(WHO)


def perform(toolbox: Toolbox, name: str, work: Work, lead: str = "To do it") -> None:
    """Show the result, or ask for approval. With no terminal, say how to give it, after `lead`."""
    outcome = toolbox.perform(name, work, ORIGIN)
    if not isinstance(outcome, Pending):
        show(outcome.card.text())
    elif not can_ask():
        show(f"{reveal(outcome.preview.text())}\n{lead}: deskhand approve {outcome.id}")
    elif confirm_action(outcome):
        show(toolbox.approve(outcome.id, ORIGIN).card.text())
    else:
        toolbox.reject(outcome.id)
