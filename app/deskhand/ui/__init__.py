"""The window, the quick box and the tray."""

import builtins

import PySide6.QtCore  # noqa: F401

# PySide6 hooks every later import to look for its `__feature__` switches, which we do not use.
# The hook reads each module's source, which is slow, and it breaks pydantic's lazy imports.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
