"""The macOS app's description, and its disk image."""

import platform
from pathlib import Path

from bundling import notices
from bundling.llama import MACOS_FLOOR
from bundling.workspace import BUILD, DIST, FROZEN, emptied, run

APP = "Deskhand.app"
IDENTIFIER = "app.deskhand.Deskhand"
_LOCATION = "macOS tells the name of your Wi-Fi network only to apps that may use your location."
_FILES = "Deskhand reads and saves the calendars, contacts and model files that you choose."
_MICROPHONE = "Deskhand turns what you dictate into text, on this computer, and keeps no sound."
_DOCUMENTS = {"Calendar": "com.apple.ical.ics", "Contact card": "public.vcard"}


def info(version: str) -> dict[str, object]:
    folders = ("DesktopFolder", "DocumentsFolder", "DownloadsFolder", "RemovableVolumes")
    return {
        "CFBundleName": "Deskhand",
        "CFBundleDisplayName": "Deskhand",
        "CFBundleVersion": version,
        "LSApplicationCategoryType": "public.app-category.productivity",
        "LSMinimumSystemVersion": MACOS_FLOOR,
        "NSPrincipalClass": "NSApplication",
        "NSHighResolutionCapable": True,
        "NSMicrophoneUsageDescription": _MICROPHONE,
        "NSLocationUsageDescription": _LOCATION,
        "NSLocationWhenInUseUsageDescription": _LOCATION,
        "NSLocalNetworkUsageDescription": (
            "Deskhand reaches the calendar, mail and model servers that you have connected."
        ),
        **{f"NS{folder}UsageDescription": _FILES for folder in folders},
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": name,
                "CFBundleTypeRole": "Viewer",
                "LSHandlerRank": "Alternate",
                "LSItemContentTypes": [kind],
            }
            for name, kind in _DOCUMENTS.items()
        ],
    }


def package(version: str) -> list[Path]:
    folder = emptied(BUILD / "dmg")
    run("ditto", FROZEN / APP, folder / APP)  # Keeps the links and the signature.
    run("ditto", BUILD / notices.FILE, folder / notices.FILE)
    (folder / "Applications").symlink_to("/Applications")
    image = DIST / f"Deskhand-{version}-macos-{platform.machine()}.dmg"
    options = ("-volname", "Deskhand", "-format", "ULMO", "-fs", "HFS+", "-ov")
    run("hdiutil", "create", *options, "-srcfolder", folder, image)
    return [image]
