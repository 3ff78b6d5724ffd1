"""The libraries word their advice for the command line, where the window has buttons."""

import re

FLAGS = re.compile(r" with --imap and --smtp")
COMMAND = re.compile(r"'deskhand |DESKHAND_PASSWORD|(?:^|\s)--[a-z]")


def for_window(message: str) -> str:
    """Without the sentences that name a command, unless they are all there is."""
    sentences = re.split(r"(?<=\.) ", FLAGS.sub("", message))
    return " ".join(one for one in sentences if not COMMAND.search(one)) or message
