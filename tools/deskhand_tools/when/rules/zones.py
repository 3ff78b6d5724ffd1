"""Rules for time zones by abbreviation, place or IANA name."""

from functools import cache
from zoneinfo import ZoneInfo

from deskhand_tools.text.folding import fold
from deskhand_tools.when.parser.grammar import Context, alias, rule
from deskhand_tools.when.parser.vocabulary import MONTHS, WEEKDAYS, canonical

# People write "EST" all year, so an abbreviation stands for its region's clock.
_ABBREVIATIONS = {
    "UTC": "utc gmt zulu",
    "America/New_York": "et est edt eastern",
    "America/Chicago": "ct cst cdt central",
    "America/Denver": "mt mst mdt mountain",
    "America/Los_Angeles": "pt pst pdt pacific",
    "America/Anchorage": "akst akdt",
    "Pacific/Honolulu": "hst",
    "Europe/London": "bst",
    "Europe/Berlin": "cet cest",
    "Europe/Athens": "eet eest",
    "Europe/Moscow": "msk",
    "Asia/Kolkata": "ist",
    "Asia/Singapore": "sgt",
    "Asia/Hong_Kong": "hkt",
    "Asia/Tokyo": "jst",
    "Asia/Seoul": "kst",
    "Australia/Perth": "awst",
    "Australia/Sydney": "aest aedt",
    "Pacific/Auckland": "nzst nzdt",
}
# Places that give their name to no zone.
_PLACES = {
    "America/New_York": "nyc, ny, new york city, boston, washington, dc, miami, atlanta,"
    " philadelphia, pittsburgh, orlando, washington dc, east coast, eastern, us eastern",
    "America/Chicago": "dallas, houston, minneapolis, nashville, new orleans, austin, texas,"
    " central, us central",
    "America/Denver": "colorado, salt lake city, mountain",
    "America/Los_Angeles": "la, sf, san francisco, san diego, seattle, portland, las vegas,"
    " california, west coast, pacific, us pacific",
    "America/Toronto": "ottawa, ontario",
    "America/Edmonton": "calgary",
    "America/Phoenix": "arizona",
    "America/Sao_Paulo": "rio, rio de janeiro, brasilia",
    "Europe/London": "uk, british, british summer, england, edinburgh, manchester, glasgow,"
    " scotland, wales, cardiff, britain, united kingdom",
    "Europe/Dublin": "ireland, irish",
    "Europe/Berlin": "germany, german, munich, frankfurt, hamburg, cologne, central european",
    "Europe/Paris": "france, french, lyon, marseille",
    "Europe/Madrid": "spain, spanish, barcelona",
    "Europe/Rome": "italy, italian, milan, florence, venice, naples",
    "Europe/Zurich": "switzerland, swiss, geneva",
    "Europe/Amsterdam": "holland, rotterdam",
    "Europe/Lisbon": "porto",
    "Europe/Warsaw": "krakow",
    "Europe/Istanbul": "ankara",
    "Asia/Jerusalem": "tel aviv",
    "Asia/Qatar": "doha",
    "Asia/Karachi": "islamabad, lahore",
    "Asia/Ho_Chi_Minh": "hanoi, ho chi minh city",
    "Asia/Makassar": "bali",
    "Africa/Johannesburg": "south africa, cape town",
    "Asia/Dubai": "abu dhabi, uae",
    "Asia/Kolkata": "india, indian, delhi, new delhi, mumbai, bangalore, bengaluru, chennai,"
    " hyderabad, pune",
    "Asia/Shanghai": "china, beijing, shenzhen, guangzhou",
    "Asia/Tokyo": "japan, osaka, kyoto",
    "Asia/Seoul": "korea, south korea",
    "Pacific/Auckland": "new zealand, nz, wellington",
    "UTC": "greenwich mean, universal",
}
# The Etc zones have whole hours only; these keep their offset all year.
_PART_HOURS = {"+5:30": "Asia/Kolkata", "+5:45": "Asia/Kathmandu", "+9:30": "Australia/Darwin"}
_DAY_WORDS = frozenset((*WEEKDAYS, *MONTHS, "today", "tonight", "tomorrow", "next", "every"))
ABBREVIATIONS = {short: key for key, shorts in _ABBREVIATIONS.items() for short in shorts.split()}
SHORT_NAMES = frozenset(short for short in ABBREVIATIONS if len(short) <= 4) - {"zulu"}


@cache
def keys() -> dict[str, str]:
    """IANA keys by lower-case key and by place."""
    from importlib.resources import files

    # `zoneinfo.available_timezones` opens every zone's file, which is too slow for a keystroke.
    known = files("tzdata").joinpath("zones").read_text("utf-8").split()
    return (
        {key.rpartition("/")[2].replace("_", " ").lower(): key for key in known if _is_place(key)}
        | {key.lower(): key for key in known if "/" in key}
        | {place: key for key, places in _PLACES.items() for place in places.split(", ")}
    )


def _is_place(key: str) -> bool:
    holiday = key.endswith(("/Easter", "/Christmas"))
    return "/" in key and not holiday and not key.startswith(("Etc", "Brazil", "Chile", "Canada"))


@rule("zone", "utc|gmt (sign:+|-) <hours:#int>", "utc|gmt (sign:+|-) <hours:#time>")
def fixed_offset(c: Context, sign: str, hours: str) -> ZoneInfo | None:
    if hours.isdigit() and len(hours) == 4:
        hours = f"{hours[:2]}:{hours[2:]}"
    if known := _PART_HOURS.get(sign + hours.lstrip("0")):
        return ZoneInfo(known)
    # The signs of the Etc zones are the wrong way round.
    key = f"etc/gmt{'-' if sign == '+' else '+'}{int(hours.removesuffix(':00'))}"
    return _place(c, key)


@rule("zone", f"(short:{'|'.join(ABBREVIATIONS)}) standard|daylight? time?")
def _abbreviation(c: Context, short: str) -> ZoneInfo:
    return ZoneInfo(ABBREVIATIONS[short])


@rule("zone", "<one:#zone> time?")
@rule("zone", "<one:#word> <two:#word>? <three:#word>? standard|daylight? time|timezone zone?")
@rule("place", "in? <one:#word> <two:#word>? <three:#word>?")
def _place(c: Context, one: str, two: str = "", three: str = "") -> ZoneInfo | None:
    key = keys().get(fold(" ".join(filter(None, (one, two, three)))))
    return ZoneInfo(key) if key else None


# Zones as invitations label them: "(UTC-05:00) Eastern Time (US & Canada)".
alias("label", "<zone> (:()? us and canada )?", "<zone> (:()? us )?")
alias("zone_label", "<label>", "<zone>")


@rule("label", "<zone> - <place>")
def _with_city(c: Context, zone: ZoneInfo, place: ZoneInfo) -> ZoneInfo:
    return place


@rule("zone_label", "utc|gmt +|- <:#time> )? <zone:label>", "utc|gmt +|- <:#time> )? <zone>")
@rule("zone_label", "utc|gmt +|- <:#time> )? <zone:place> <cities>?")
def _after_offset(c: Context, zone: ZoneInfo, cities: bool = False) -> ZoneInfo:
    """The name decides, since the offset is that of winter whatever the date."""
    return zone


@rule("cities", ", <name:#word> <cities>?")
def _cities(c: Context, name: str, cities: bool = False) -> bool | None:
    return None if canonical(name) in _DAY_WORDS else True
