"""The time zone of a city or a country."""

import re
from collections import defaultdict
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from deskhand_tools.text.folding import fold
from deskhand_tools.when.rules import zones

MAX_NAME = 80
_AROUND = re.compile(r"(?i)^(?:(?:over|in|at|for|the)\s+)+|\s+(?:time(?:\s?zone)?|right now|now)$")
# Countries with several zones in the database, whose people mostly keep one of them.
_MAIN_ZONES = {
    "AR": "America/Argentina/Buenos_Aires",
    "CL": "America/Santiago",
    "CY": "Asia/Nicosia",
    "EC": "America/Guayaquil",
    "KZ": "Asia/Almaty",
    "MY": "Asia/Kuala_Lumpur",
    "PT": "Europe/Lisbon",
    "UA": "Europe/Kyiv",
    "UZ": "Asia/Tashkent",
}


def zone_named(place: str) -> ZoneInfo | None:
    """None if it is unknown, or a country with several zones.

    What follows a comma decides, so that "Paris, Texas" is not read as France.
    """
    keys = [_key(part) for part in place.split(",")] if len(place) <= MAX_NAME else [None]
    key = next(filter(None, reversed(keys)), None)
    return ZoneInfo(key) if key else None


def place_name(place: str, zone: ZoneInfo) -> str:
    """The place as the user named it, or else the zone's city."""
    name = _AROUND.sub("", place.strip(" ?.!"))
    if not name or "/" in name:
        if offset := re.fullmatch(r"Etc/GMT([+-])(\d+)", zone.key):
            return f"UTC{'-' if offset[1] == '+' else '+'}{offset[2]}"
        return zone.key.rpartition("/")[2].replace("_", " ")
    if len(name) <= 2 or name.lower() in ("nyc", "uae", *zones.SHORT_NAMES):
        return name.upper()
    return name.title() if name.islower() else name


def _key(place: str) -> str | None:
    name = fold(_AROUND.sub("", " ".join(place.strip(" ?.!").split())))
    return zones.keys().get(name) or zones.ABBREVIATIONS.get(name) or _countries().get(name)


@cache
def _countries() -> dict[str, str]:
    by_code = defaultdict(list)
    for code, _, key, *_ in _table("zone.tab"):
        by_code[code].append(key)
    single = {code: keys[0] for code, keys in by_code.items() if len(keys) == 1} | _MAIN_ZONES
    names = _table("iso3166.tab")
    return {fold(name.replace("&", "and")): single[code] for code, name in names if code in single}


def _table(name: str) -> list[list[str]]:
    lines = files("tzdata.zoneinfo").joinpath(name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]
