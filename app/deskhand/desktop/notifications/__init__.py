"""Desktop notifications. They are an extra: alarms also ring in a window of our own."""

import sys
from collections.abc import Callable
from pathlib import Path

from deskhand.desktop.notifications.base import Notification, Notifier


def system_notifier(
    icon: Path, plain: Callable[[Notification], object], platform: str = sys.platform
) -> Notifier:
    """The desktop's notifier. `plain` shows text alone, where there is nothing better."""
    if platform == "linux":
        from deskhand.desktop.notifications.freedesktop import BusNotifier

        return BusNotifier(icon)
    from deskhand.desktop.notifications.native import NativeNotifier

    # macOS grants notifications to a signed app alone, which Python is not.
    return NativeNotifier(plain, platform == "win32" or getattr(sys, "frozen", False))
