"""A whole feature from outside the packages: a pager service, with its tools, account and form."""

from dataclasses import dataclass, field

from deskhand.ui.accounts.forms.base import AccountForm
from deskhand.ui.kit.controls import LineEdit
from deskhand.ui.kit.dialogs import form
from deskhand_tools.accounts import store
from deskhand_tools.accounts.server import LaterError
from deskhand_tools.connections import UnreachableError
from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.feature import Feature
from deskhand_tools.core.result import Card, Item, Proposal, Result
from deskhand_tools.core.tool import Effect, Person, Prose, Verb, tool
from deskhand_tools.core.workspace import Context, Service
from deskhand_tools.network.offline import InternetChannel
from deskhand_tools.network.system import NETWORK
from deskhand_tools.outbox import entries, queue
from deskhand_tools.outbox.channel import Outgoing
from deskhand_tools.outbox.provider import SendingProvider
from deskhand_tools.text.addresses import Party

KIND, ICON = "pager", "bell"
EXAMPLES = {
    "send_page": ["page {Tom|Nina|the porter} that {the lift is stuck|the gate is open}"],
    "read_pages": ["{show|read} my pages"],
}


@dataclass
class PagerServer:
    """`faults` are for the next attempts: "busy", "no answer" or "crash"."""

    inbox: list[tuple[str, str]] = field(default_factory=list)
    sent: list[tuple[str, str]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


SERVER = Service(lambda workspace: PagerServer())


def connect(workspace, name):
    with workspace.writing() as ctx:
        store.add(ctx, KIND, name, "", {}, secret=False)
    return Card("Pager connected")


def connected(ctx):
    return bool(store.list_all(ctx, KIND))


@tool(Effect.ACCOUNT, Verb.SEND, icon=ICON, examples=EXAMPLES, available=connected)
def send_page(ctx: Context, to: Person, text: Prose) -> Result | Proposal:
    """Send a page to one person's pager.

    Args:
        to: Who it is for.
        text: What the page says.
    """
    return propose(ctx, store.list_all(ctx, KIND)[0].id, to, text)


@tool(Effect.READ, Verb.READ, icon=ICON, examples=EXAMPLES, available=connected)
def read_pages(ctx: Context) -> Result:
    """Read the pages that have come."""
    inbox = SERVER.of(ctx.workspace).inbox
    return Result(Card("Pages", tuple(Item(who, body=text, untrusted=True) for who, text in inbox)))


def propose(ctx, account_id, to, text):
    resumed = queue.resume(ctx, entries.latest_saying(ctx, account_id, to, text))
    return resumed or Proposal("pager.send", {"account": account_id, "to": to, "text": text})


def preview(ctx, payload):
    fields = (Field("To", payload["to"]), Field("Page", payload["text"]))
    return Preview("Send this page?", "Send page", store.get(ctx, payload["account"]).name, fields)


def apply(ctx, payload):
    return queue.add(
        ctx, payload["account"], Outgoing((Party("", payload["to"]),), payload["text"])
    )


class PagerChannel(InternetChannel):
    kind, tool, noun, title = KIND, "send_page", "page", "Page"

    def send(self, workspace, entry, commit):
        server = SERVER.of(workspace)
        if NETWORK.of(workspace).status().offline:
            raise UnreachableError("The pager service cannot be reached.")
        fault = server.faults.pop(0) if server.faults else ""
        if fault == "busy":
            raise LaterError("The pager service is busy.")
        commit()
        server.sent.append((entry.message.to[0].address, entry.message.body))
        if fault == "no answer":
            raise UnreachableError("The pager service did not answer.")
        if fault == "crash":
            raise SystemExit

    def propose_again(self, ctx, entry):
        return propose(ctx, entry.account_id, entry.message.to[0].address, entry.message.body)


class PagerProvider(SendingProvider):
    kind, title, icon = KIND, "Pager", ICON


FEATURE = Feature(
    "pager",
    tools=(send_page, read_pages),
    operations=(Operation("pager.send", preview, apply),),
    account_providers=(PagerProvider(),),
    channels=(PagerChannel(),),
)


class PagerForm(AccountForm):
    kind, title, purpose = KIND, "Connect a pager", "Short texts for people on call"
    agreement = "Nothing is sent without your approval."

    def __init__(self):
        super().__init__()
        self._name = LineEdit("Pager name")
        self.setLayout(form(("Name", self._name)))
        self._name.textChanged.connect(self.changed)

    def is_complete(self):
        return bool(self._name.text())

    def connection(self):
        name = self._name.text()
        return lambda workspace: connect(workspace, name)
