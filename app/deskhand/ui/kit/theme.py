"""Colours and type, in light and dark. Custom painting asks `colour` at the time it paints."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

RESOURCES = Path(str(files("deskhand_resources")))
APP_ICON = RESOURCES / "icons" / "deskhand.svg"
MIN_POINTS = 10
SCALES = {
    "small": 0.8,
    "caption": 0.9,
    "body": 1.0,
    "answer": 1.15,
    "heading": 1.25,
    "title": 1.6,
    "display": 3.2,
}


@dataclass(frozen=True)
class Tokens:
    """Backgrounds, from the back: `window`, `panel` (side bars), `surface` (pages), `raised`."""

    window: str = "#f1f2f6"
    panel: str = "#f8f8fb"
    surface: str = "#ffffff"
    raised: str = "#ffffff"
    field: str = "#ffffff"
    well: str = "#ecedf2"
    thumb: str = "#ffffff"
    hover: str = "#f1f2f6"
    pressed: str = "#e5e7ee"
    border: str = "#e4e6ec"
    outline: str = "#d0d3dd"
    text: str = "#1b1d26"
    muted: str = "#626777"
    faint: str = "#8d92a2"
    accent: str = "#5558dd"
    accent_hover: str = "#474ac9"
    accent_text: str = "#4a4dd0"
    accent_soft: str = "#e8e9fc"
    accent_line: str = "#b9bbf3"
    on_accent: str = "#ffffff"
    danger: str = "#c52f3c"
    danger_soft: str = "#fdeced"
    warning: str = "#96590a"
    warning_soft: str = "#fdf3df"
    success: str = "#1a7d4d"
    success_soft: str = "#e3f5eb"
    toast: str = "#23252f"
    on_toast: str = "#f5f6fa"
    toast_accent: str = "#b0b3ff"
    veil: str = "#eef4f4ff"


LIGHT = Tokens()
DARK = Tokens(
    window="#141519",
    panel="#191a20",
    surface="#1d1e25",
    raised="#25272f",
    field="#25272f",
    well="#2d2f39",
    thumb="#424553",
    hover="#2c2e38",
    pressed="#343743",
    border="#2f313b",
    outline="#414452",
    text="#ebecf2",
    muted="#a0a4b4",
    faint="#767b8c",
    accent="#5f62e6",
    accent_hover="#6d70f0",
    accent_text="#a3a6ff",
    accent_soft="#2e3057",
    accent_line="#4d509b",
    danger="#ff8a92",
    danger_soft="#42252b",
    warning="#f0bb62",
    warning_soft="#3a3020",
    success="#62d39a",
    success_soft="#1e382d",
    toast="#3a3d4b",
    toast_accent="#c0c2ff",
    veil="#ee1f2036",
)

PALETTE = {
    QPalette.ColorRole.Window: "surface",
    QPalette.ColorRole.WindowText: "text",
    QPalette.ColorRole.Base: "field",
    QPalette.ColorRole.AlternateBase: "panel",
    QPalette.ColorRole.Text: "text",
    QPalette.ColorRole.PlaceholderText: "faint",
    QPalette.ColorRole.Button: "raised",
    QPalette.ColorRole.ButtonText: "text",
    QPalette.ColorRole.Highlight: "accent",
    QPalette.ColorRole.HighlightedText: "on_accent",
    QPalette.ColorRole.Accent: "accent",
    QPalette.ColorRole.Link: "accent_text",
    QPalette.ColorRole.ToolTipBase: "raised",
    QPalette.ColorRole.ToolTipText: "text",
    QPalette.ColorRole.Mid: "outline",
}

_applied: Tokens | None = None


def tokens() -> Tokens:
    return _applied or LIGHT


def is_dark() -> bool:
    return _applied is DARK


def colour(token: str | QColor) -> QColor:
    """A field of `Tokens` by name, or a colour such as "#3478f6"."""
    if isinstance(token, QColor):
        return token
    return QColor(token if token.startswith("#") else getattr(tokens(), token))


def blend(front: QColor, back: QColor, share: float) -> QColor:
    """`share` of the front colour over the back one, as for the tint of an event."""
    pairs = zip(
        (front.red(), front.green(), front.blue()),
        (back.red(), back.green(), back.blue()),
        strict=True,
    )
    return QColor(*(round(one * share + other * (1 - share)) for one, other in pairs))


def font(size: str = "body", bold: bool = False) -> QFont:
    """The system font at one of `SCALES`."""
    result = QApplication.font()
    result.setPointSizeF(result.pointSizeF() * SCALES[size])
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


def app_icon() -> QIcon:
    return QIcon(str(APP_ICON))


def apply(choice: str = "system") -> None:
    """Dress the application in "light", "dark" or what the "system" uses."""
    global _applied
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    wanted = DARK if choice == "dark" or (choice == "system" and system_is_dark) else LIGHT
    if wanted is _applied:
        return
    if _applied is None:
        app.setStyle("Fusion")
        base = app.font()
        base.setPointSizeF(max(base.pointSizeF(), MIN_POINTS))
        app.setFont(base)
    _applied = wanted
    app.setStyleSheet("")  # Replacing a sheet restyles each widget once for every ancestor.
    app.setPalette(_palette())
    app.setStyleSheet(_style_sheet())


def _palette() -> QPalette:
    palette = QPalette(colour("raised"), colour("surface"))
    for role, token in PALETTE.items():
        palette.setColor(role, colour(token))
        if token == "text":
            palette.setColor(QPalette.ColorGroup.Disabled, role, colour("faint"))
    return palette


def _style_sheet() -> str:
    sizes = {f"size_{name}": f"{font(name).pointSizeF():.1f}pt" for name in SCALES}
    template = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    return template.substitute(asdict(tokens()) | sizes, icons=(RESOURCES / "icons").as_posix())
