"""Running the command line inside a test."""

import io

from deskhand.cli.main import run


def runner(capsys, monkeypatch, secret):
    """Runs a command afresh, with no password in memory. Gives what it printed, never `secret`."""

    def command(line, stdin="", status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        got = run(line.split())
        printed = "".join(capsys.readouterr())
        assert got == status, printed
        assert secret not in printed
        return printed

    return command
