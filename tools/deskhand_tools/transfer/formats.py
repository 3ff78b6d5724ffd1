"""Telling a file's format from its name and its first bytes."""

import re
from importlib import import_module
from pathlib import PurePath

from deskhand_tools.core.importer import Importer
from deskhand_tools.errors import ToolError
from deskhand_tools.text.decoding import decode_declared

# Each is a function in its package's `importing` module, which is loaded only when needed.
IMPORTERS = {
    ".ics": "calendar:import_ics",
    ".vcf": "contacts:import_vcf",
    ".csv": "contacts:import_csv",
    ".mbox": "mail.files:import_mbox",
    ".eml": "mail.files:import_eml",
    ".emlx": "mail.files:import_emlx",
    ".json": "alarms:import_json",
}
ZIP = ".zip"
SUFFIXES = (*IMPORTERS, ZIP)
SYNONYMS = {".ical": ".ics", ".vcard": ".vcf", ".tsv": ".csv", ".mbx": ".mbox"}
START_BYTES = 8192
SIGNATURES = {"BEGIN:VCALENDAR": ".ics", "BEGIN:VCARD": ".vcf"}
MBOX_START = re.compile(r"From [^\r\n]*[\r\n]+[!-9;-~]+:")
CONTACT_COLUMN = re.compile(r"e-?mail|phone|mobile", re.I)
ALARM_KIND = re.compile(r'"kind"\s*:\s*"(?:alarm|timer|reminder)"|\A\[\s*\]\s*\Z', re.I)
OTHER_FORMAT = "It is not a calendar, contacts, mail or alarms."
THUNDERBIRD_DATABASE = re.compile(r"(?:abook(?:-\d+)?|local)\.sqlite")


def importer(file_format: str) -> Importer:
    package, _, function = IMPORTERS[file_format].partition(":")
    found: Importer = getattr(import_module(f"deskhand_tools.{package}.importing"), function)
    return found


def of_named(path: PurePath, start: bytes) -> str:
    """The format of a file that the user picked."""
    if start.startswith(b"PK\x03\x04") or path.suffix.lower() == ZIP:
        return ZIP
    if found := _format(path, _text(start)):
        return found
    raise ToolError(f"Deskhand reads only these types: {', '.join(SUFFIXES)}.")


def of_found(path: PurePath, start: bytes) -> str:
    """The format of a file in a folder or zip, where most tables and JSON are about other things.

    The `ToolError` says why it is passed over.
    """
    text = _text(start)
    found = ZIP if path.suffix.lower() == ZIP else _format(path, text)
    if not start:
        raise ToolError("It is empty.")
    if "Attachments" in path.parts and any(part.endswith(".mbox") for part in path.parts[:-1]):
        raise ToolError("It is an attachment that Apple Mail keeps apart from its message.")
    if THUNDERBIRD_DATABASE.fullmatch(path.name):
        raise ToolError("Export Thunderbird's contacts as vCard, and its calendars as iCalendar.")
    if found == ".csv" and not CONTACT_COLUMN.search(text):
        raise ToolError("It has no column for an email or a phone number.")
    if found == ".json" and not ALARM_KIND.search(text):
        raise ToolError("It does not hold Deskhand's alarms.")
    if not found:
        raise ToolError(OTHER_FORMAT)
    return found


def _format(path: PurePath, text: str) -> str:
    """What the content says comes first: Thunderbird's mailboxes have no extension at all."""
    for signature, found in SIGNATURES.items():
        if text[: len(signature)].upper() == signature:
            return found
    suffix = SYNONYMS.get(path.suffix.lower(), path.suffix.lower())
    if suffix in IMPORTERS:
        return suffix
    if path.name == "mbox" or MBOX_START.match(text):
        return ".mbox"
    return ".eml" if path.parent.name in ("cur", "new") and path.name[:9].isdigit() else ""


def _text(start: bytes) -> str:
    """Only ASCII matters here, and a byte order mark overrides the character set."""
    return decode_declared(start, "utf-8").lstrip()
