"""The files that mail is imported from."""

import re
from pathlib import PurePath

from deskhand_tools.core.importer import Importer


def _is_mbox(path: PurePath, text: str) -> bool:
    """Whether it is a mailbox without a suffix, as Thunderbird and Apple Mail write them."""
    return path.name == "mbox" or bool(re.match(r"From [^\r\n]*[\r\n]+[!-9;-~]+:", text))


def _is_in_maildir(path: PurePath, text: str) -> bool:
    return path.parent.name in ("cur", "new") and path.name[:9].isdigit()


def _apple_attachment(path: PurePath) -> str:
    is_one = "Attachments" in path.parts and any(part.endswith(".mbox") for part in path.parts[:-1])
    return "It is an attachment that Apple Mail keeps apart from its message." if is_one else ""


_READERS = f"{__package__}.importing"
IMPORTERS = (
    Importer("mail", (".mbox", ".mbx"), f"{_READERS}:import_mbox", recognises=_is_mbox),
    Importer("mail", (".eml",), f"{_READERS}:import_eml", recognises=_is_in_maildir),
    Importer("mail", (".emlx",), f"{_READERS}:import_emlx", unusable=_apple_attachment),
)
