"""Whether the user writes the day before the month."""

import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

# Places that write month/day, with or without the year in front.
_MONTH_FIRST = frozenset(
    ("US", "PH", "CA", "PR", "GU", "AS", "VI", "FM", "MH", "CN", "TW", "JP", "KR", "HU", "LT", "MN")
)
_MONTH_FIRST_LANGUAGES = frozenset(("en", "zh", "ja", "ko", "hu", "lt", "mn"))
_NAME = re.compile(r"([a-z]{2,3})(?:[_-][A-Z][a-z]{3})?(?:[_-]([A-Z]{2}|\d{3}))?(?:[.@].*|-u-.*)?")
# A region chosen apart from the language, as in "en_US@rg=dezzzz" (Unicode TS 35).
_REGION = re.compile(r"(?:[@;]rg=|-rg-)([a-z]{2})[a-z\d]{1,4}\b", re.IGNORECASE)


def day_first(environ: Mapping[str, str]) -> bool:
    """Whether the locale writes the day first. It goes by the name, so none need be installed."""
    named = (environ.get(variable) for variable in ("LC_ALL", "LC_TIME", "LANG"))
    name = next(filter(None, named), None) or _system_locale()
    found = _NAME.fullmatch(name)
    if not found:
        return False
    language, place = found.groups()
    if region := _REGION.search(name):
        place = region[1].upper()
    if (language, place) == ("fr", "CA"):
        return True
    return place not in _MONTH_FIRST if place else language not in _MONTH_FIRST_LANGUAGES


def _system_locale() -> str:
    """The system's locale. Windows and macOS set no variables for programs on the desktop."""
    name = ""
    if sys.platform == "win32":
        import ctypes

        buffer = ctypes.create_unicode_buffer(85)
        ctypes.windll.kernel32.GetUserDefaultLocaleName(buffer, len(buffer))
        name = buffer.value
    elif sys.platform == "darwin":
        import plistlib

        with suppress(OSError, ValueError):
            preferences = Path.home() / "Library/Preferences/.GlobalPreferences.plist"
            name = str(plistlib.loads(preferences.read_bytes()).get("AppleLocale", ""))
    return name
