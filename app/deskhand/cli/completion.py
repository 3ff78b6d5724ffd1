"""Shell completion: Typer's scripts, and the values that only Deskhand knows."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

import typer

# Typer offers these only through its own two options, which guess the shell and edit its files.
from typer._click.shell_completion import CompletionItem
from typer._completion_classes import completion_init
from typer._completion_shared import get_completion_script

from deskhand.cli.main import COMPLETE_VARIABLE

Shell = Literal["bash", "zsh", "fish", "powershell"]
Source = Callable[[], dict[str, str]]  # Gives values, each with its description.
# Saved as a file that zsh loads on demand, Typer's script would do nothing at the first Tab.
ZSH_FIRST_USE = 'if [[ $funcstack[1] == _deskhand ]]; then _deskhand_completion "$@"; fi'


def completion(shell: Annotated[Shell, typer.Argument(help="The shell to complete in.")]) -> None:
    """Print the completion script for a shell. Load it from the shell's start-up file.

    \b
    bash:        eval "$(deskhand completion bash)"
    zsh:         eval "$(deskhand completion zsh)"     (after compinit)
    fish:        deskhand completion fish | source
    PowerShell:  deskhand completion powershell | Out-String | Invoke-Expression
    """
    print(get_completion_script(prog_name="deskhand", complete_var=COMPLETE_VARIABLE, shell=shell))
    if shell == "zsh":
        print(ZSH_FIRST_USE)


def prepare(root: Any) -> None:
    """Make the commands that are loaded so far ready to answer a shell."""
    completion_init()
    _offer_values(root, ())


def _offer_values(command: Any, words: tuple[str, ...]) -> None:
    for parameter in command.params:
        if source := _source(words, parameter):
            parameter.shell_complete = partial(_matches, source)
    for name, inner in getattr(command, "commands", {}).items():
        _offer_values(inner, (*words, name))


def _source(words: tuple[str, ...], parameter: Any) -> Source | None:
    if words[:1] == ("server",):  # Its models are the server's own.
        return None
    if "--model" in parameter.opts or (words[:1], parameter.name) == (("model",), "name"):
        return _models
    return _tools if (words, parameter.name) == (("call",), "tool") else None


def _matches(source: Source, _context: object, typed: str) -> list[CompletionItem]:
    offers = source().items()
    return [CompletionItem(value, help=about) for value, about in offers if value.startswith(typed)]


def _models() -> dict[str, str]:
    from deskhand_models.catalog import CATALOG

    return {name: model.title for name, model in CATALOG.items()}


def _tools() -> dict[str, str]:
    from deskhand_tools.core.feature import declared
    from deskhand_tools.features import FEATURES

    return {tool.name: tool.description.split(". ")[0] for tool in declared(FEATURES, "tools")}
