"""The files that contacts are imported from."""

import re
from pathlib import PurePath

from deskhand_tools.core.importer import Importer


def _thunderbird_database(path: PurePath) -> str:
    is_one = re.fullmatch(r"abook(?:-\d+)?\.sqlite", path.name)
    return "Export Thunderbird's contacts as vCard." if is_one else ""


def _other_table(text: str) -> str:
    has_column = re.search(r"(?i)e-?mail|phone|mobile", text)
    return "" if has_column else "It has no column for an email or a phone number."


_READERS = f"{__package__}.importing"
IMPORTERS = (
    Importer(
        "contacts",
        (".vcf", ".vcard"),
        f"{_READERS}:import_vcf",
        signature="BEGIN:VCARD",
        unusable=_thunderbird_database,
    ),
    Importer("contacts", (".csv", ".tsv"), f"{_READERS}:import_csv", unrelated=_other_table),
)
