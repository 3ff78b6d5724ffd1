"""The libraries word their advice for the command line, where the window has buttons."""

import re

ASIDES = re.compile(r" with --imap and --smtp|; scripts can set \w+")
COMMAND = re.compile(r"'deskhand |DESKHAND_PASSWORD|(?:^|\s)--[a-z]")


def for_window(message: str) -> str:
    """Without the sentences that name a command, unless they are all there is."""
    sentences = re.split(r"(?<=\.) ", ASIDES.sub("", message))
    return " ".join(one for one in sentences if not COMMAND.search(one)) or message
