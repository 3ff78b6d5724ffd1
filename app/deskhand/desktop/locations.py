"""Reading the paths and URLs by which a desktop names the files to open."""

import os
import re
import sys
from pathlib import Path
from urllib.parse import unquote_to_bytes

from deskhand_tools.errors import ToolError

FILE_URL = re.compile(r"file:(?://(?P<host>[^/]*))?(?P<path>/.*)", re.IGNORECASE | re.DOTALL)
OTHER_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)


def local_path(location: str) -> Path:
    """A path or file URL as an absolute path: the running app has another working folder."""
    if url := FILE_URL.fullmatch(location):
        return _from_url(url["host"] or "localhost", url["path"])
    if not location:
        raise ToolError("The name of a file to open is empty.")
    if OTHER_URL.match(location):
        raise _elsewhere(location)
    return Path(location).absolute()


def _from_url(host: str, escaped: str) -> Path:
    # Through bytes: a name need not be valid UTF-8. A bare "#" or "?" is part of the name.
    path = os.fsdecode(unquote_to_bytes(os.fsencode(escaped)))
    if "\0" in path:
        raise ToolError(f"No file can have the name {escaped}.")
    if sys.platform == "win32":
        if host.lower() != "localhost":
            return Path(f"//{host}{path}")
        path = re.sub(r"^/(?=[A-Za-z]:)", "", path)
    elif host.lower() not in ("localhost", os.uname().nodename.lower()):
        raise _elsewhere(f"file://{host}{escaped}")
    return Path(path)


def _elsewhere(location: str) -> ToolError:
    return ToolError(f"{location} is not a file on this computer. Save it here, then open it.")
