"""The files that alarms are imported from."""

import re

from deskhand_tools.core.importer import Importer


def _other_json(text: str) -> str:
    has_alarms = re.search(r'(?i)"kind"\s*:\s*"(?:alarm|timer|reminder)"|\A\[\s*\]\s*\Z', text)
    return "" if has_alarms else "It does not hold Deskhand's alarms."


IMPORTERS = (
    Importer("alarms", (".json",), f"{__package__}.importing:import_json", unrelated=_other_json),
)
