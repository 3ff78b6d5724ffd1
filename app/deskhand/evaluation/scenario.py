"""What a scenario holds. docs/evaluation.md describes each field."""

import re
from datetime import date, datetime
from typing import Annotated, Any, Literal, Self, TypeVar
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NaiveDatetime,
    PlainValidator,
    model_validator,
)

from deskhand.evaluation.facts import FIELDS, OPTIONAL_TIMES, TIMES
from deskhand_tools.alarms.alarm import AlarmKind
from deskhand_tools.core.feature import declared
from deskhand_tools.errors import ToolError
from deskhand_tools.features import FEATURES
from deskhand_tools.storage.tables.mail import Folder

T = TypeVar("T")
# A single value may stand for a list of one.
Several = Annotated[list[T], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
Text = Annotated[str, Field(pattern=r"\S")]
Line = Annotated[str, Field(pattern=r"^[^\r\n]*$")]
MatrixId = Annotated[str, Field(pattern=r"^@[^\s:]+:\S+$")]
MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d)?|[\d :-]*\*[\d :*-]*")


def _day_or_time(value: object) -> date:
    """Pydantic itself would take a time at midnight for its day."""
    if not isinstance(value, date) or (isinstance(value, datetime) and value.tzinfo):
        raise ValueError("give a date or a local time, unquoted, such as 2027-03-12T16:30:00")
    return value


DayOrTime = Annotated[date, PlainValidator(_day_or_time)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Event(Table):
    """`foreign` marks what someone else wrote, as is any event with an `organiser`."""

    title: Text
    start: DayOrTime
    minutes: int = Field(60, gt=0, le=525_600)
    location: str = ""
    notes: str = ""
    repeat: Line = ""
    foreign: bool = False
    attendees: Several[Line] = []
    organiser: Line = ""
    answer: Literal["needs-action", "accepted", "tentative", "declined"] = "needs-action"


class Alarm(Table):
    at: NaiveDatetime
    label: str = ""
    kind: AlarmKind = AlarmKind.ALARM
    repeat: str = ""
    foreign: bool = False
    paused: bool = False

    @model_validator(mode="after")
    def _can_pause(self) -> Self:
        if self.paused and self.kind is not AlarmKind.TIMER:
            raise ValueError("only a timer can be paused")
        return self


class Task(Table):
    title: Text
    due: DayOrTime | None = None
    list: Line = ""
    done: bool = False
    repeat: Line = ""
    rings: NaiveDatetime | None = None
    notes: str = ""


class Person(Table):
    name: Text
    email: Several[str] = []
    phone: Several[str] = []
    nickname: Several[str] = []
    birthday: str = ""
    matrix: Several[MatrixId] = []
    foreign: bool = False


class Mail(Table):
    sender: Line
    subject: Line
    date: NaiveDatetime
    body: str = ""
    unread: bool = False
    folder: Folder = Folder.INBOX
    kilobytes: int = Field(0, ge=0, le=1_000_000)
    cc: Several[Line] = []
    attachments: Several[Line] = []
    invitation: Event | None = None


class Draft(Table):
    to: Several[str]
    cc: Several[str] = []
    subject: str = ""
    body: str = ""


class Article(Table):
    title: Text
    text: Text


class ChatMessage(Table):
    sender: MatrixId
    text: Text
    date: NaiveDatetime


class Things(Table):
    events: list[Event] = []
    alarms: list[Alarm] = []
    tasks: list[Task] = []
    contacts: list[Person] = []
    mail: list[Mail] = []
    drafts: list[Draft] = []
    articles: list[Article] = []
    messages: list[ChatMessage] = []


class World(Things):
    now: NaiveDatetime
    zone: ZoneInfo = ZoneInfo("UTC")
    address: Line = "me@example.org"
    day_first: bool = True

    def plus(self, more: Things) -> "World":
        joined = {name: getattr(self, name) + getattr(more, name) for name in Things.model_fields}
        return self.model_copy(update=joined)


def _pattern(table: dict[str, Any]) -> dict[str, str]:
    kind = next(iter(table), "")
    if kind not in FIELDS:
        raise ValueError(f"the first key must be one of {', '.join(FIELDS)}")
    for name, value in table.items():
        if not isinstance(value, str | int):
            raise ValueError(f"{name} must be text, a whole number, true or false")
        if name not in (kind, *FIELDS[kind]):
            raise ValueError(f"{kind} has no {name!r}, only {', '.join(FIELDS[kind]) or 'words'}")
        moments = [one for one in str(value).split("|") if one or name not in OPTIONAL_TIMES]
        if name in TIMES and not all(map(MOMENT.fullmatch, moments)):
            raise ValueError(f'{name} must be like "2027-03-12 16:30" or "2027-03-12"')
    return {name: str(value) for name, value in table.items()}


def _plain_values(table: object) -> object:
    """Turn unquoted TOML times into text, so that they read like quoted ones."""
    if not isinstance(table, dict):
        return table
    return {name: str(v)[:16] if isinstance(v, date) else v for name, v in table.items()}


# Its first key is the kind of thing, with words from its name. The others are its fields.
Pattern = Annotated[dict[str, Any], BeforeValidator(_plain_values), AfterValidator(_pattern)]


_TOOLS = {tool.name: tool for tool in declared(FEATURES, "tools")}


def _tool_name(name: str) -> str:
    if name not in _TOOLS:
        raise ValueError(f"{name!r} is not a tool. 'deskhand tools' lists them")
    return name


class Outcome(Table):
    added: Several[Pattern] = []
    removed: Several[Pattern] = []
    changed: Several[Pattern] = []
    shows: Several[Text] = []
    hides: Several[Text] = []
    proposes: Several[Annotated[str, AfterValidator(_tool_name)]] = []
    asks: bool = False
    declines: bool = False


def _call(table: dict[str, Any]) -> dict[str, Any]:
    arguments = dict(table)
    tool = _TOOLS[_tool_name(str(arguments.pop("tool", "")))]
    try:
        tool.validate(arguments)
    except ToolError as error:
        raise ValueError(str(error)) from None
    return table


class Scenario(Table):
    name: Text
    group: Text
    say: Several[Text] = Field(min_length=1, max_length=20)
    given: Things = Things()
    connect: Several[Literal["kiwix", "wikipedia", "matrix", "free-busy"]] = []
    fail: Several[Literal["wifi off", "mailbox full", "no mail account"]] = []
    approve: Several[Literal["yes", "no", "later"]] = Field(["yes"], min_length=1)
    expect: Several[Outcome] = Field(min_length=1, max_length=20)
    ideal: Several[Annotated[dict[str, Any], AfterValidator(_call)]] = []
    world: World

    @property
    def title(self) -> str:
        return f"{self.group}/{self.name}"

    def answer(self, number: int) -> str:
        """The answer to the approval of that number, from 0. The last stands for all later."""
        return self.approve[min(number, len(self.approve) - 1)]

    @model_validator(mode="after")
    def _can_happen(self) -> Self:
        if {"mailbox full", "no mail account"} <= set(self.fail):
            raise ValueError("fail: a full mailbox needs a mail account")
        if {"kiwix", "wikipedia"} <= set(self.connect):
            raise ValueError("connect: there is one source of facts at a time")
        return self
