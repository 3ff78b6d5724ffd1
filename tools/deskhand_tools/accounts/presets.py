"""Well-known providers, as their help pages and Thunderbird's list of providers describe them."""

from collections.abc import Callable
from dataclasses import dataclass

from deskhand_tools.accounts.server import Security, Server
from deskhand_tools.errors import ToolError

OAUTH_NOTICE = (
    "Google's calendars and contacts take no password: connect them from your email address, which"
    " signs in with OAuth. To see an Outlook calendar, subscribe to its private .ics address."
)
MICROSOFT_NOTICE = (
    "Outlook.com and Microsoft 365 take no password. Connect them from your email address, which"
    " signs in with OAuth."
)
USE_CONNECT = "Use 'deskhand account connect ADDRESS'."
SUBSCRIBE = "To see a calendar read-only, subscribe to its private .ics address."
ANY_PASSWORD = "Many providers want an app password, not the one for their website."
MICROSOFT_DOMAINS = ("outlook.com", "hotmail.com", "live.com", "msn.com", "office365.com")
APPLE_PASSWORD = (
    "Use an app-specific password, made under Sign-In and Security in your Apple Account."
)
GMX_PASSWORD = "Allow IMAP in GMX's mail settings first, then use your password or an app password."


@dataclass(frozen=True)
class Preset:
    """A provider. What it does not offer is empty.

    Attributes:
        caldav: The calendar's URL. "{host}" stands for the user's own server.
        domains: Of its users' addresses.
        exchangers: Domains of the servers that receive its mail, which tell a custom domain's host.
        tasks: Whether its calendar server holds its users' tasks.
    """

    key: str
    name: str
    password_help: str
    caldav: str = ""
    imap: Server | None = None
    smtp: Server | None = None
    domains: tuple[str, ...] = ()
    exchangers: tuple[str, ...] = ()
    carddav: str = ""
    tasks: bool = True


def _under(name: str, endings: str) -> tuple[str, ...]:
    return tuple(f"{name}.{ending}" for ending in endings.split())


PRESETS = (
    Preset(
        "icloud",
        "iCloud",
        APPLE_PASSWORD,
        "https://caldav.icloud.com/",
        Server("imap.mail.me.com", 993),
        Server("smtp.mail.me.com", 587, Security.STARTTLS),
        ("icloud.com", "icloud.com.cn", "me.com", "mac.com"),
        ("icloud.com", "icloud.com.cn"),
        carddav="https://contacts.icloud.com/",
        tasks=False,  # Reminders left CalDAV with iOS 13.
    ),
    Preset(
        "icloud-china",
        "iCloud, mainland China",
        APPLE_PASSWORD,
        "https://caldav.icloud.com.cn/",
        carddav="https://contacts.icloud.com.cn/",
        tasks=False,
    ),
    Preset(
        "fastmail",
        "Fastmail",
        "Use an app password, made under Privacy & Security in Fastmail's settings.",
        "https://caldav.fastmail.com/",
        Server("imap.fastmail.com", 993),
        Server("smtp.fastmail.com", 465),
        ("fastmail.com", "fastmail.fm"),
        ("messagingengine.com",),
        carddav="https://carddav.fastmail.com/",
    ),
    Preset(
        "nextcloud",
        "Nextcloud",
        "Use an app password, made under Security in your Nextcloud's personal settings.",
        "https://{host}/remote.php/dav",
        carddav="https://{host}/remote.php/dav",
    ),
    Preset(
        "gmail",
        "Gmail",
        "Use an app password from your Google Account; it needs 2-Step Verification.",
        "",
        Server("imap.gmail.com", 993),
        Server("smtp.gmail.com", 465),
        ("gmail.com", "googlemail.com"),
        ("google.com", "googlemail.com"),
    ),
    Preset(
        "yahoo",
        "Yahoo",
        "Use an app password, made under Security in your Yahoo account.",
        "",
        Server("imap.mail.yahoo.com", 993),
        Server("smtp.mail.yahoo.com", 465),
        (
            *_under("yahoo", "com de es fr it se co.nz co.uk com.ar com.au com.br com.mx"),
            "ymail.com",
            "rocketmail.com",
        ),
        ("yahoodns.net",),
    ),
    Preset(
        "yahoo-japan",
        "Yahoo! Japan",
        "Allow IMAP in Yahoo! Japan's mail settings first.",
        "",
        Server("imap.mail.yahoo.co.jp", 993),
        Server("smtp.mail.yahoo.co.jp", 465),
        ("yahoo.co.jp",),
        ("yahoo.co.jp",),
    ),
    Preset(
        "aol",
        "AOL",
        "Use an app password, made under Security in your AOL account.",
        "",
        Server("imap.aol.com", 993),
        Server("smtp.aol.com", 465),
        (*_under("aol", "com de es fr it se co.nz co.uk com.ar com.au com.br com.mx"), "aim.com"),
        ("gm0.yahoodns.net",),
    ),
    Preset(
        "gmx",
        "GMX (gmx.net)",
        GMX_PASSWORD,
        "",
        Server("imap.gmx.net", 993),
        Server("mail.gmx.net", 465),
        _under("gmx", "net at biz ch de eu info org"),
    ),
    Preset(
        "gmx-com",
        "GMX (gmx.com)",
        GMX_PASSWORD,
        "",
        Server("imap.gmx.com", 993),
        Server("mail.gmx.com", 465),
        _under("gmx", "com ca es fr ie it pt se us co.in co.uk com.br"),
    ),
)


def get(key: str) -> Preset:
    for preset in PRESETS:
        if preset.key == key.lower():
            return preset
    raise ToolError(f"There is no preset {key!r}. Use {', '.join(p.key for p in PRESETS)}.")


def for_address(address: str) -> Preset | None:
    domain = address.rpartition("@")[2].lower()
    return next((preset for preset in PRESETS if domain in preset.domains), None)


def caldav_url(text: str, preset: str = "") -> str:
    """The calendar's URL, from a URL, a preset's key, or a preset and the name of its server."""
    return _dav_url(text, preset, "calendar", lambda chosen: chosen.caldav)


def carddav_url(text: str, preset: str = "") -> str:
    return _dav_url(text, preset, "contacts", lambda chosen: chosen.carddav)


def _dav_url(text: str, preset: str, what: str, url_of: Callable[[Preset], str]) -> str:
    if not preset and text.lower() not in (known.key for known in PRESETS):
        return text
    chosen = get(preset or text)
    if chosen.key == "gmail":
        raise ToolError(OAUTH_NOTICE, command_hint=USE_CONNECT)
    if not url_of(chosen):
        raise ToolError(f"No {what} server is known for {chosen.name}. Give its URL.")
    if "{host}" in url_of(chosen) and not preset:
        raise ToolError(
            "Give your server's name too, such as cloud.example.org.",
            command_hint=f"Add --preset {chosen.key}.",
        )
    if text.startswith("http://"):
        raise ToolError("A preset uses HTTPS. Give the whole URL, with no preset.")
    host = text.removeprefix("https://").partition("/remote.php")[0].rstrip("/")
    return url_of(chosen).format(host=host)
