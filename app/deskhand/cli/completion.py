"""Shell completion: Typer's scripts, and the values that only Deskhand knows."""

from typing import Annotated, Literal

import typer
from typer.completion import get_completion_script  # type: ignore[attr-defined]

COMPLETE_VARIABLE = "_DESKHAND_COMPLETE"
Shell = Literal["bash", "zsh", "fish", "powershell"]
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


def register_shells() -> None:
    """Make Typer know its shells, which it does while it builds its own completion options.

    Those options are not used, because they guess the shell and edit its files.
    """
    typer.main.get_install_completion_arguments()


def models() -> list[tuple[str, str]]:
    """The catalog's names, each with its description."""
    from deskhand_models.catalog import CATALOG

    return [(name, model.title) for name, model in CATALOG.items()]


def tools() -> list[tuple[str, str]]:
    """The tools' names, each with its description."""
    from deskhand_tools.core.feature import declared
    from deskhand_tools.features import FEATURES

    return [(tool.name, tool.description.split(". ")[0]) for tool in declared(FEATURES, "tools")]


MODEL_HELP = "A catalog name, or the path of a GGUF file."
ModelOption = Annotated[str, typer.Option(help=MODEL_HELP, autocompletion=models)]
ModelArgument = Annotated[str, typer.Argument(help=MODEL_HELP, autocompletion=models)]
