"""Expected failures, in parts from which each reader gets its own wording."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any


class ExpectedError(Exception):
    """The message names the cause in one line that suits any reader. The window shows it alone.

    Attributes:
        command_hint: What to do next on the command line.
    """

    def __init__(self, message: str = "", *, command_hint: str = "") -> None:
        super().__init__(message)
        self.command_hint = command_hint

    def for_command_line(self) -> str:
        return f"{self} {self.command_hint}".strip()


class ToolError(ExpectedError):
    """A call that cannot be carried out.

    Attributes:
        retry: What the model should do next. The user of the assistant never sees it.
        suggested_tools: The tools that would remedy it, in order. They get past the agent's
            guard, so they must never derive from a server's words.
    """

    def __init__(
        self,
        message: str = "",
        *,
        retry: str = "",
        suggested_tools: Iterable[str] = (),
        command_hint: str = "",
    ) -> None:
        super().__init__(message, command_hint=command_hint)
        self.retry = retry
        self.suggested_tools = tuple(suggested_tools)

    def for_model(self) -> str:
        return f"{self} {self.retry}".strip()


class BadCallError(ToolError):
    """The call itself is faulty, so its message is only for whoever wrote it."""


class NotFoundError(ToolError):
    """Nothing stored matches the words that name it."""


class QuestionError(ToolError):
    """A call that cannot go on until the user answers.

    Attributes:
        about: The parameter that the answer fills, if there is one.
        choices: Answers to offer, each with the value that it gives that parameter.
    """

    def __init__(
        self, question: str, about: str = "", choices: Iterable[tuple[str, str]] = ()
    ) -> None:
        super().__init__(question)
        self.about = about
        self.choices = tuple(choices)


class StorageError(ExpectedError):
    """The database is locked, damaged, too new or out of space. Nothing was changed."""


class LockedError(StorageError):
    """Another writer holds the database."""


def faulty_file(path: Path, fault: Mapping[str, Any]) -> StorageError:
    """The error for a file that people may edit, from one of pydantic's faults in it."""
    place = ".".join(map(str, fault["loc"])) or "the file"
    return StorageError(f"{path} has a fault in {place}: {fault['msg']}. Correct it or delete it.")
