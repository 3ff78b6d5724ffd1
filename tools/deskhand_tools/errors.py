"""Expected failures. Each message is one line that names the cause and what to do next."""

from collections.abc import Iterable


class ToolError(Exception):
    """A call that cannot be carried out. The user and the model both read the message.

    `suggested_tools` names the tools that would remedy it, in order.
    """

    suggested_tools: tuple[str, ...] = ()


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


class StorageError(Exception):
    """The database is locked, damaged, too new or out of space. Nothing was changed."""


class LockedError(StorageError):
    """Another writer holds the database."""
