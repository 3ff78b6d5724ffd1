"""Lets `python -m deskhand` stand for the `deskhand` command."""

from deskhand.cli.main import main

main()
