"""What the tests of mail and of Matrix both do again and again."""

from deskhand_tools.accounts.syncing import sync_all
from deskhand_tools.core.activity import Origin
from deskhand_tools.outbox import entries

ORIGIN = Origin("window")


class Desk:
    """Works one workspace with one account, as the window would."""

    def __init__(self, toolbox):
        self.toolbox, self.workspace = toolbox, toolbox.workspace

    def read(self, function, *arguments, recent=()):
        with self.workspace.reading(recent) as ctx:
            return function(ctx, *arguments)

    def do(self, function, *arguments, recent=()):
        return self.toolbox.perform(
            "by_hand", lambda ctx: function(ctx, *arguments), ORIGIN, recent
        )

    def approve(self, pending):
        return self.toolbox.approve(pending.id, ORIGIN)

    def sync(self, eager=False):
        (report,) = sync_all(self.workspace, eager)
        return report

    def states(self):
        return [entry.state for entry in self.read(entries.list_all)]
