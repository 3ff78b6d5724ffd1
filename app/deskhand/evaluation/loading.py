"""Reading scenario files, and choosing among their scenarios."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from deskhand.evaluation.scenario import Scenario, World
from deskhand_tools.errors import ToolError
from deskhand_tools.text.decoding import decode_undeclared
from deskhand_tools.text.files import read_bytes

SHIPPED = Path(str(files("deskhand_resources") / "scenarios"))
WORLD_FILE = "world.toml"
MAX_MEGABYTES = 10
Checked = TypeVar("Checked", bound=BaseModel)


def load(paths: Sequence[Path] = ()) -> list[Scenario]:
    """The scenarios in these files and folders. With no path, the shipped ones."""
    scenarios = []
    for path in paths or (SHIPPED,):
        inside = sorted(path.glob("*.toml")) if path.is_dir() else [path]
        found = [scenario for file in inside for scenario in _scenarios(file)]
        if not found:
            raise ToolError(f"{path} holds no [[scenario]].")
        scenarios += found
    title, times = Counter(scenario.title for scenario in scenarios).most_common(1)[0]
    if times > 1:
        raise ToolError(f"{times} scenarios are called {title}. Give each its own name.")
    return scenarios


def chosen(scenarios: list[Scenario], only: Sequence[str], every: int) -> list[Scenario]:
    for text in only:
        if not any(text.casefold() in scenario.title.casefold() for scenario in scenarios):
            groups = ", ".join(dict.fromkeys(scenario.group for scenario in scenarios))
            raise ToolError(f"No scenario's name holds {text!r}. The groups are {groups}.")
    wanted = [text.casefold() for text in only] or [""]
    return [one for one in scenarios if any(t in one.title.casefold() for t in wanted)][::every]


def _scenarios(path: Path) -> list[Scenario]:
    content = _read(path)
    tables = content.get("scenario", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ToolError(f"{path}: start each scenario with [[scenario]].")
    world = _world(path, content)
    scenarios = []
    for number, table in enumerate(tables, 1):
        where = f"{path}: scenario {table.get('name', number)!r}"
        if "world" in table:
            raise ToolError(f"{where}, world: a scenario adds to the world with 'given'.")
        scenario = _checked(Scenario, {"group": path.stem, "world": world} | table, where)
        scenarios.append(scenario.model_copy(update={"world": world.plus(scenario.given)}))
    return scenarios


def _world(path: Path, content: dict[str, Any]) -> World:
    """The file's own world, or else the one beside it, or else the shipped one."""
    if "world" not in content:
        beside = path.with_name(WORLD_FILE)
        path = beside if beside.is_file() else SHIPPED / WORLD_FILE
        content = _read(path)
    return _checked(World, content.get("world", {}), f"{path}: world")


def _read(path: Path) -> dict[str, Any]:
    try:
        content = tomllib.loads(decode_undeclared(read_bytes(path, MAX_MEGABYTES)))
    except OSError as error:
        raise ToolError(f"{path}: {error.strerror}.") from None
    except RecursionError:
        raise ToolError(f"{path} is nested too deeply.") from None
    except ValueError as error:
        raise ToolError(f"{path} is not valid TOML: {error}.") from None
    except ToolError as error:
        raise ToolError(f"{path}: {error}") from None
    if unknown := sorted(set(content) - {"world", "scenario"}):
        raise ToolError(f"{path}: {unknown[0]!r} is neither [world] nor [[scenario]].")
    return content


def _checked(kind: type[Checked], table: object, where: str) -> Checked:
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        # A misspelt field is also a missing one, and the misspelling is the cause.
        fault = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
        field = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in fault["loc"])
        plain = {"extra_forbidden": "there is no such field", "missing": "it is missing"}
        cause = plain.get(fault["type"], fault["msg"].removeprefix("Value error, ").rstrip("."))
        raise ToolError(f"{where}, {field[1:]}{': ' if field else ''}{cause}.") from None
