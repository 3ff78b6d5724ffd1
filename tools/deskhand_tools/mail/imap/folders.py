"""Which of a server's mailboxes are fetched, and what each is for."""

from dataclasses import dataclass, field

from imapclient import IMAPClient

from deskhand_tools.mail.imap import protocol
from deskhand_tools.storage.tables.mail import Folder

# Each folder's special-use flag (RFC 6154), and its usual names where a server has no flags.
MARKS = {
    Folder.SENT: (b"\\sent", ("sent", "sent items", "sent messages", "sent mail")),
    Folder.ARCHIVE: (b"\\archive", ("archive", "archives")),
    Folder.JUNK: (b"\\junk", ("junk", "spam", "junk email", "junk e-mail")),
    Folder.TRASH: (b"\\trash", ("trash", "deleted items", "deleted messages")),
}
ALL, DRAFTS = b"\\all", b"\\drafts"
VIRTUAL = frozenset({ALL, b"\\flagged", b"\\important"})
CLOSED = frozenset({b"\\noselect", b"\\nonexistent"})


@dataclass
class Layout:
    """A server's mailboxes, by its names for them.

    Attributes:
        main: The one that mail is moved or filed to, for each folder that the server has.
        fetched: Those that are copied here, the most wanted first. The user's own count as archive.
        left_out: Drafts, and other people's.
        all_mail: A virtual one that shows the mail of the others again.
    """

    main: dict[Folder, str]
    fetched: dict[str, Folder]
    left_out: list[str] = field(default_factory=list)
    all_mail: str = ""


def layout(client: IMAPClient) -> Layout:
    labels, shared = protocol.is_gmail(client), _shared_prefixes(client)
    found = Layout({Folder.INBOX: "INBOX"}, {"INBOX": Folder.INBOX})
    own: dict[str, tuple[set[bytes], str]] = {}
    for listed, separator, entry in client.list_folders():
        name, flags = str(entry), {flag.lower() for flag in listed}
        if labels and ALL in flags:
            flags = {MARKS[Folder.ARCHIVE][0]}  # Archived mail is there, and nowhere else.
        if flags & CLOSED or name.upper() == "INBOX":
            continue
        if DRAFTS in flags or _plain(name) == "drafts" or name.startswith(shared):
            found.left_out.append(name)
        elif flags & VIRTUAL and MARKS[Folder.ARCHIVE][0] not in flags:
            found.all_mail = name if ALL in flags else found.all_mail
        else:
            own[name] = flags, (separator or b"/").decode()
    for folder, (mark, names) in MARKS.items():
        flagged = [name for name, (flags, _) in own.items() if mark in flags]
        alike = flagged + [name for name in own if _plain(name) in names]
        if alike:
            found.main[folder] = alike[0]
        found.fetched |= dict.fromkeys(alike[: 1 if labels else None], folder)
    # Gmail's other mailboxes are labels on mail that is in one of those.
    for name in () if labels else own:
        parents = (use for use, main in found.main.items() if name.startswith(main + own[name][1]))
        inside = next((use for use in parents if use != Folder.INBOX), Folder.ARCHIVE)
        found.fetched.setdefault(name, inside)
    order = list(Folder)
    found.fetched = dict(sorted(found.fetched.items(), key=lambda pair: order.index(pair[1])))
    return found


def _shared_prefixes(client: IMAPClient) -> tuple[str, ...]:
    if not client.has_capability("NAMESPACE"):
        return ()
    spaces = client.namespace()
    return tuple(prefix for prefix, _ in (*(spaces.other or ()), *(spaces.shared or ())) if prefix)


def _plain(name: str) -> str:
    return name.lower().removeprefix("inbox.").removeprefix("inbox/")
