"""Turns what is typed in the composer into a stored draft."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import getaddresses

from deskhand_tools.contacts.contact import is_email
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.mail import drafts, signature
from deskhand_tools.mail.attachments import store
from deskhand_tools.mail.attachments.file import File
from deskhand_tools.mail.attachments.store import Attachment
from deskhand_tools.mail.drafts import Draft
from deskhand_tools.mail.search import people
from deskhand_tools.text.addresses import Party, joined


@dataclass(frozen=True)
class Typed:
    """`attachments` has the file of each one that was added in this composer."""

    to: str
    cc: str
    bcc: str
    subject: str
    body: str
    account_id: int | None
    attachments: Mapping[Attachment, File | None]

    def is_blank(self) -> bool:
        own = signature.split(self.body)[0]
        text = "".join((self.to, self.cc, self.bcc, self.subject, own))
        return not (text.strip() or self.attachments)


class DraftSaver:
    """Saves a composer's text. Use it on the writing thread, so each save has the last id.

    Saving while typing is bookkeeping: it leaves nothing to undo and no line in the activity log.
    """

    def __init__(self, workspace: Workspace, draft: Draft) -> None:
        self.draft = draft
        self._workspace = workspace

    def save(self, typed: Typed) -> Draft:
        """Store the text, with those recipients that are whole addresses so far."""
        return self._store(typed, _whole(typed.to), _whole(typed.cc), _whole(typed.bcc))

    def finish(self, typed: Typed) -> Draft:
        """Store all of it, with names looked up. If one is unclear, the text is stored anyway."""
        whole = self.save(typed)
        with self._workspace.reading() as ctx:
            pairs = (typed.to, whole.to), (typed.cc, whole.cc), (typed.bcc, whole.bcc)
            lists = [_named(ctx, text, parties) for text, parties in pairs]
        return self._store(typed, *lists)

    def _store(self, typed: Typed, *lists: tuple[Party, ...]) -> Draft:
        to, cc, bcc = lists
        draft = replace(self.draft, to=to, cc=cc, bcc=bcc, account_id=typed.account_id)
        draft = replace(draft, attachments=tuple(typed.attachments))
        new = (file for it, file in typed.attachments.items() if it not in self.draft.attachments)
        with self._workspace.writing() as ctx:
            store.keep(ctx, filter(None, new))
            stored = self._put(ctx, replace(draft, subject=typed.subject, body=typed.body))
        self.draft = stored
        return stored

    def _put(self, ctx: Context, draft: Draft) -> Draft:
        with suppress(ToolError):
            if draft.id and drafts.get(ctx, draft.id) == self.draft:
                return drafts.put(ctx, draft)
        # New; or changed, sent or deleted elsewhere meanwhile, and then neither version is lost.
        return drafts.put(ctx, replace(draft, id=0))


def _whole(text: str) -> tuple[Party, ...]:
    found = getaddresses([text.strip(" ,;")])
    return tuple(Party(name, address) for name, address in found if is_email(address))


def _named(ctx: Context, text: str, whole: tuple[Party, ...]) -> tuple[Party, ...]:
    text = text.strip(" ,;")
    try:
        return whole if text == joined(whole) else people.recipients(ctx, text)
    except QuestionError as question:
        choices = ", ".join(label for label, _ in question.choices)
        raise ToolError(f"{question} {choices}".strip()) from None
