"""Keeping macOS from slowing the timers of an app that shows no window."""

import sys
from importlib import import_module


def prevent(platform: str = sys.platform) -> object:
    """Stay out of App Nap for as long as the result is kept. The Mac may still go to sleep."""
    if platform != "darwin":
        return None
    foundation = import_module("Foundation")
    return foundation.NSProcessInfo.processInfo().beginActivityWithOptions_reason_(
        foundation.NSActivityUserInitiatedAllowingIdleSystemSleep, "Ringing alarms on time"
    )
