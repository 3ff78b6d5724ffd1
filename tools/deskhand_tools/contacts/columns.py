"""What the columns of Google's, Outlook's and Thunderbird's contact tables mean."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from deskhand_tools.contacts import cards
from deskhand_tools.contacts.contact import is_phone
from deskhand_tools.contacts.vcard import Line, line
from deskhand_tools.text.phrasing import MONTHS

# Matched against a heading in lower case, without spaces or punctuation. The first fit wins.
PLACE = r"(?P<group>home|work|business|other|address\d+|)"
MEANINGS = {
    "name": r"(display|full|contact)?name",
    "given": r"(first|given)name",
    "middle": r"(middle|additional)name",
    "family": r"(last|family|sur)name",
    "given_reading": r"phonetic(first|given)name|(first|given)(name)?yomi",
    "family_reading": r"phonetic(last|family)name|(last|family|sur)nameyomi",
    "reading": r"phoneticname|nameyomi",
    "prefix": r"nameprefix",
    "suffix": r"(name)?suffix",
    "nickname": r"nickname",
    "organisation": r"company(name)?|organi[sz]ation1?(name)?",
    "job": r"jobtitle|organi[sz]ation1?title",
    "birthday": r"birthday|birthdate|dateofbirth",
    "year": r"birthyear",
    "month": r"birthmonth",
    "note": r"notes?",
    "url": r"webpage\d*|website(\d+value)?",
    "label": r"(?P<group>(email|phone|address)\d+)(type|label)",
    "email": r"(?P<group>(primary|secondary|home|work|business|personal|other)?email\d*)"
    r"(address|value)?\d*",
    "phone": r"(?P<group>(?!assistant)[a-z]*(phone|fax|mobile|pager|cell)\d*)(number|value)?",
    "box": PLACE + r"(address)?pobox",
    "extended": PLACE + r"extendedaddress",
    "street": PLACE + r"(street|address|streetaddress)\d?",
    "city": PLACE + r"city",
    "region": PLACE + r"(state|region)",
    "code": PLACE + r"(postalcode|postcode|zipcode|zip)",
    "country": PLACE + r"country(region)?",
    "formatted": PLACE + r"formatted",
}
IDENTIFYING = frozenset({"name", "given", "family", "email"})
PROPERTIES = {
    "nickname": "NICKNAME",
    "organisation": "ORG",
    "job": "TITLE",
    "given_reading": "X-PHONETIC-FIRST-NAME",
    "family_reading": "X-PHONETIC-LAST-NAME",
    "reading": "SORT-STRING",
}
ADDRESS_PARTS = ("box", "extended", "street", "city", "region", "code", "country")
TYPES = {"fax": "FAX", "mobile": "CELL", "cell": "CELL", "work": "WORK", "business": "WORK"}
TYPES |= {"home": "HOME", "personal": "HOME"}
SLASHED = re.compile(r"([0-9]{1,2})[/.-]([0-9]{1,2})[/.-]([0-9]{4}|[0-9]{2})(?: [0-9: APM]+)?")
ISO = re.compile(r"([0-9]{4}|-)[-/]([0-9]{1,2})[-/]([0-9]{1,2})(?:[T ][0-9:]+Z?)?")
DAY, MONTH = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?", r"(?P<month>[A-Za-z]{3})[a-z]*\.?"
NAMED = re.compile(DAY + "[ -]" + MONTH + ",?[ -](?P<year>[0-9]{4})")
NAMED_FIRST = re.compile(MONTH + " " + DAY + ",? (?P<year>[0-9]{4})")
NO_DATE = re.compile(r"[0/.-]*")  # Outlook writes 0/0/00.


def meaning(heading: str) -> tuple[str, str]:
    """What a column holds, and which of several emails, phones or addresses it belongs to."""
    plain = re.sub(r"[\W_]", "", heading.casefold())[:60]
    for name, pattern in MEANINGS.items():
        if match := re.fullmatch(pattern, plain):
            return name, match.groupdict().get("group") or ""
    return "", ""


def score(header: list[str]) -> int:
    known = [name for name, _ in map(meaning, header) if name]
    return len(known) if IDENTIFYING & set(known) else 0


class Layout:
    """Turns the rows under one header into vCards."""

    def __init__(
        self, header: list[str], rows: list[list[str]], day_first: bool, warnings: list[str]
    ) -> None:
        self._columns = [(heading, *meaning(heading)) for heading in header]
        self._warnings = warnings
        self._day_first = day_first
        if not {"name", "given", "family", "organisation"} & {name for _, name, _ in self._columns}:
            warnings.append("No column is headed Name or First Name, so emails serve as names.")
        # One date such as 25/3/1980 settles the order for the whole file.
        places = [place for place, column in enumerate(self._columns) if column[1] == "birthday"]
        dates = [SLASHED.fullmatch(row[at]) for row in rows for at in places if at < len(row)]
        self._orders = {int(d[1]) > 12 for d in dates if d and max(int(d[1]), int(d[2])) > 12}

    def card(self, number: int, cells: list[str]) -> list[Line]:
        row: dict[tuple[str, str], list[str]] = defaultdict(list)
        extras = []
        for (heading, name, group), cell in zip(self._columns, cells, strict=False):
            if cell and name:
                row[name, group].append(cell)
            elif cell:
                extras.append(line("X-CSV", heading, cell))
        one = defaultdict(str, {name: found[0] for (name, _), found in row.items()})
        return [
            line("VERSION", "3.0"),
            *_names(one),
            *self._reach(number, row),
            *_addresses(row),
            *self._birthday(number, one),
            *(line("NOTE", note) for note in row.get(("note", ""), ())),
            *(line("URL", url) for url in row.get(("url", ""), ())),
            *extras,
        ]

    def _reach(self, number: int, row: dict[tuple[str, str], list[str]]) -> Iterator[Line]:
        for (name, group), found in sorted(row.items(), key=lambda entry: _rank(*entry[0])):
            if name not in ("email", "phone"):
                continue
            for value in filter(None, map(str.strip, ":::".join(found).split(":::"))):
                entry = line({"email": "EMAIL", "phone": "TEL"}[name] + _type(row, group), value)
                if is_phone(value) if name == "phone" else cards.values(entry):
                    yield entry
                else:
                    self._warnings.append(f"Line {number}: {value[:60]!r} is not a usable {name}.")
                    yield line("X-CSV", name, value)

    def _birthday(self, number: int, one: dict[str, str]) -> Iterator[Line]:
        text = one["birthday"]
        if one["month"]:  # Thunderbird's "Birth Day" is the day of the month.
            text = f"{one['year'] or '-'}-{one['month']}-{text}"
        if NO_DATE.fullmatch(text):
            return
        try:
            year, month, day = self._date(number, text)
            date(2000 if year == "-" else int(year), int(month), int(day))
            yield line("BDAY", f"{year}-{int(month):02}-{int(day):02}")
        except ValueError:
            self._warnings.append(f"Line {number}: the birthday {text[:60]!r} is kept as text.")
            yield line("BDAY;VALUE=text", text)

    def _date(self, number: int, text: str) -> tuple[str, str, str]:
        if iso := ISO.fullmatch(text):
            return iso[1], iso[2], iso[3]
        if named := NAMED.fullmatch(text) or NAMED_FIRST.fullmatch(text):
            return named["year"], str(MONTHS.index(named["month"].title()) + 1), named["day"]
        slashed = SLASHED.fullmatch(text)
        if not slashed or len(self._orders) > 1 or len(slashed[3]) == 2:
            raise ValueError(text)
        day_first = next(iter(self._orders), "." in text or self._day_first)
        if not self._orders and "." not in text and int(slashed[1]) != int(slashed[2]):
            self._warnings.append(
                f"Line {number}: the birthday {text} was read {'day' if day_first else 'month'}"
                " first, as in your settings. Write it as 1990-04-23 to be sure."
            )
        day, month = slashed.group(1, 2) if day_first else slashed.group(2, 1)
        return slashed[3], month, day


def _rank(name: str, group: str) -> tuple[bool, int, str]:
    """The sort key that puts first the email that mail goes to, wherever its column stands."""
    return group.startswith(("secondary", "other")), int(re.sub(r"\D", "", group) or 1), name


def _names(one: dict[str, str]) -> Iterator[Line]:
    parts = [one[name] for name in ("family", "given", "middle", "prefix", "suffix")]
    if name := one["name"] or " ".join(filter(None, (one["given"], one["middle"], one["family"]))):
        yield line("FN", name)
    if any(parts):
        yield line("N", *parts)
    for key, head in PROPERTIES.items():
        if one[key]:
            yield line(head, one[key])


def _addresses(row: dict[tuple[str, str], list[str]]) -> Iterator[Line]:
    for group in dict.fromkeys(g for name, g in row if name in (*ADDRESS_PARTS, "formatted")):
        parts = ["\n".join(row.get((name, group), ())) for name in ADDRESS_PARTS]
        if not any(parts):
            parts[ADDRESS_PARTS.index("street")] = row["formatted", group][0]
        # Google puts several addresses of one type in a cell, part by part.
        split = [[piece.strip() for piece in part.split(":::")] for part in parts]
        for place in range(max(map(len, split))):
            fields = (pieces[place] if place < len(pieces) else "" for pieces in split)
            yield line("ADR" + _type(row, group), *fields)


def _type(row: dict[tuple[str, str], list[str]], group: str) -> str:
    words = " ".join((group, *row.get(("label", group), ()))).casefold()
    return next((f";TYPE={kind}" for word, kind in TYPES.items() if word in words), "")
