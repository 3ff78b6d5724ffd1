"""The folder and flags that a mail program recorded for a message, in its headers or its path."""

import csv
import plistlib
import re
from dataclasses import dataclass, replace
from email.message import Message
from pathlib import Path
from xml.parsers.expat import ExpatError

from deskhand_tools.mail.mime import structure
from deskhand_tools.storage.tables.mail import Folder
from deskhand_tools.text.folding import fold


def _names(text: str) -> frozenset[str]:
    return frozenset(fold(name.strip()) for name in text.split(","))


# Folders and Gmail's labels are named in the user's language. Of several labels, the first wins.
FOLDER_NAMES = {
    Folder.TRASH: _names(
        """trash, bin, deleted, deleted items, deleted messages, Papierkorb, Gelöschte Elemente,
        corbeille, éléments supprimés, papelera, elementos eliminados, cestino, posta eliminata,
        lixeira, itens excluídos, prullenbak, verwijderde items, kosz, корзина, удалённые, ゴミ箱,
        휴지통, 已删除邮件"""
    ),
    Folder.JUNK: _names(
        """spam, junk, junk mail, junk email, junk e-mail, bulk, bulk mail, Junk-E-Mail,
        indésirables, courrier indésirable, correo no deseado, posta indesiderata, lixo eletrônico,
        ongewenste e-mail, спам, 迷惑メール, 스팸함, 垃圾邮件"""
    ),
    Folder.INBOX: _names(
        """inbox, Posteingang, boîte de réception, recibidos, bandeja de entrada, posta in arrivo,
        caixa de entrada, postvak in, odebrane, входящие, 受信トレイ, 받은편지함, 收件箱"""
    ),
    Folder.SENT: _names(
        """sent, sent mail, sent-mail, sent items, sent messages, gesendet, Gesendete Elemente,
        Gesendete Objekte, envoyés, messages envoyés, éléments envoyés, enviados,
        elementos enviados, itens enviados, inviati, posta inviata, verzonden, verzonden items,
        wysłane, отправленные, 送信済み, 送信済みメール, 보낸편지함, 已发送, 已发邮件"""
    ),
    Folder.ARCHIVE: _names(
        """archive, archives, archived, all mail, Archiv, archiviert, archivés, archivo, archivados,
        archivio, archiviati, arquivo, arquivados, archief, gearchiveerd, archiwum, архив"""
    ),
}
DRAFT_NAMES = _names(
    """draft, drafts, outbox, unsent messages, Entwurf, Entwürfe, brouillon, brouillons, borrador,
    borradores, bozza, bozze, rascunho, rascunhos, concept, concepten, wersje robocze, черновики,
    下書き, 임시보관함, 草稿, 草稿箱"""
)
UNREAD_LABELS = _names(
    """unread, ungelesen, non lus, non lu, no leídos, no leído, da leggere, non letti, não lida,
    não lidas, ongelezen, nieprzeczytane, непрочитанные, 未読, 읽지않음, 未读"""
)
MOZILLA_READ, MOZILLA_EXPUNGED, MOZILLA_IMAP_DELETED = 0x1, 0x8, 0x200000
APPLE_READ, APPLE_DELETED, APPLE_DRAFT = 0x1, 0x2, 0x40
INBOX_FILES = ("Inbox", "INBOX", "Inbox.mbox", "INBOX.mbox")
MAILBOX_SUFFIX = re.compile(r"(?i)(?:-\d)?(?:\.(?:mbox|mbx|sbd|imapmbox))?$")
EXPORTED = re.compile(r"\d{6,}\b.*\.(read|unread)\.eml")
MAILDIR_FLAGS = re.compile(r"[:;!]2,([A-Za-z]*)$")


@dataclass(frozen=True)
class Marks:
    """A message's folder and flags. `folder` is None where nothing says which it is."""

    folder: Folder | None = None
    read: bool = False
    deleted: bool = False
    draft: bool = False


def in_headers(message: Message) -> Marks:
    """The marks in Thunderbird's, Gmail's and Outlook's headers, and in an mbox's Status."""
    status, more = (_hexadecimal(message, f"x-mozilla-status{n}") for n in ("", "2"))
    marks = Marks(
        read="R" in message.get("status", "") or bool(status & MOZILLA_READ),
        deleted=bool(status & MOZILLA_EXPUNGED or more & MOZILLA_IMAP_DELETED),
        draft=message.get("x-unsent") == "1",
    )
    listed = structure.header(message, "x-gmail-labels")
    if not listed:
        return marks
    labels = {fold(label.strip()) for label in next(csv.reader([listed]))}
    folder = next((folder for folder, names in FOLDER_NAMES.items() if labels & names), None)
    if folder is None and labels & {"opened", "unread"}:  # The labels are English, and lack Inbox.
        folder = Folder.ARCHIVE
    # The user may have a label of their own called "Drafts" on mail that was sent or received.
    draft = bool(labels & DRAFT_NAMES) and folder is not Folder.INBOX and "received" not in message
    return replace(marks, folder=folder, read=not labels & UNREAD_LABELS, draft=draft)


def with_path(marks: Marks, path: Path) -> Marks:
    """The marks, completed by the name of the file and of the mailboxes that it is in."""
    names = _mailbox_names(path)
    folders = [folder for folder, known in FOLDER_NAMES.items() if known.intersection(names)]
    folder = next(iter(folders), None)
    if exported := EXPORTED.fullmatch(path.name):  # Newer than any header in the message.
        return Marks(folder or marks.folder, read=exported[1] == "read")
    if flags := MAILDIR_FLAGS.search(path.name):
        letters = flags[1]
        marks = replace(marks, read="S" in letters, deleted="T" in letters, draft="D" in letters)
    if folder is None and _is_beside_an_inbox(path):
        folder = Folder.ARCHIVE  # One of the user's own folders.
    in_drafts = marks.folder is None and names[0] in DRAFT_NAMES
    return replace(marks, folder=marks.folder or folder, draft=marks.draft or in_drafts)


def with_plist(marks: Marks, plist: bytes) -> Marks:
    """The marks with the flags that end one of Apple Mail's .emlx files, if they can be read."""
    try:
        flags = int(plistlib.loads(plist.strip(), fmt=plistlib.FMT_XML)["flags"])
    except (ExpatError, ValueError, LookupError, TypeError, AttributeError, OverflowError):
        return marks
    read, deleted, draft = (bool(flags & flag) for flag in (APPLE_READ, APPLE_DELETED, APPLE_DRAFT))
    return replace(marks, read=read, deleted=deleted, draft=draft)


def _mailbox_names(path: Path) -> list[str]:
    """The file's own mailbox, then those around it. A plain folder further up is no mailbox."""
    around = [mailbox.name for mailbox in _mailboxes_around(path)]
    if path.parent.name in ("cur", "new"):
        own = path.parent.parent.name.removeprefix(".").removeprefix("INBOX.")
    elif path.suffix.lower() == ".emlx" or path.name == "mbox":
        own = next(iter(around), path.parent.name)
    else:
        own = path.parent.name if path.suffix.lower() == ".eml" else path.name
    return [fold(MAILBOX_SUFFIX.sub("", name)) for name in (own, *around)]


def _is_beside_an_inbox(path: Path) -> bool:
    if path.suffix.lower() == ".eml":
        return False
    home = [path, *_mailboxes_around(path)][-1].parent
    return any((home / name).exists() for name in INBOX_FILES)


def _mailboxes_around(path: Path) -> list[Path]:
    return [one for one in path.parents if one.suffix.lower() in (".mbox", ".sbd", ".imapmbox")]


def _hexadecimal(message: Message, name: str) -> int:
    value = message.get(name, "")
    return int(value, 16) if re.fullmatch(r"[0-9a-fA-F]{4,8}", value) else 0
