"""Phosphor icons by name ("alarm", "trash", "star-fill"), which follow the theme.

The font comes with QtAwesome. That package itself is not imported: it loads a dozen fonts, which
takes a sixth of the time allowed for starting.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from deskhand.ui.kit import theme


@cache
def icon(name: str, tone: str = "muted", checked_tone: str = "") -> QIcon:
    """The named icon, in a tone: a theme token or "#rrggbb"."""
    return QIcon(_Engine(name, tone, checked_tone or tone))


def draw(painter: QPainter, area: QRect, name: str, tone: str = "muted") -> None:
    family, letters = _phosphor()
    font = QFont(family)
    font.setPixelSize(max(1, min(area.width(), area.height())))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    painter.save()
    painter.setFont(font)
    painter.setPen(theme.colour(tone))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, chr(int(letters[name], 16)))
    painter.restore()


class Glyph(QWidget):
    """An icon as a widget. With a `tile` colour it sits on a rounded square."""

    def __init__(self, name: str, tone: str = "muted", size: int = 18, tile: str = "") -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.set_icon(name, tone, tile)

    def set_icon(self, name: str, tone: str = "muted", tile: str = "") -> None:
        self._look = name, tone, tile
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        name, tone, tile = self._look
        inset = round(self.width() * 0.22) if tile else 0
        with QPainter(self) as painter:
            if tile:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour(tile))
                painter.drawRoundedRect(self.rect(), self.width() * 0.28, self.width() * 0.28)
            draw(painter, self.rect().adjusted(inset, inset, -inset, -inset), name, tone)


class _Engine(QIconEngine):
    def __init__(self, name: str, tone: str, checked_tone: str) -> None:
        super().__init__()
        if name not in _phosphor()[1]:
            raise KeyError(f"Phosphor has no icon {name!r}")
        self._look = name, tone, checked_tone

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        name, tone, checked_tone = self._look
        tone = checked_tone if state == QIcon.State.On else tone
        draw(painter, rect, name, "faint" if mode == QIcon.Mode.Disabled else tone)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        if not pixmap.isNull():
            with QPainter(pixmap) as painter:
                self.paint(painter, pixmap.rect(), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _Engine(*self._look)


@cache
def _phosphor() -> tuple[str, dict[str, str]]:
    package = find_spec("qtawesome")
    assert package is not None
    folder = Path(str(package.origin)).parent / "fonts"
    number = QFontDatabase.addApplicationFont(str(next(folder.glob("phosphor-*.ttf"))))
    letters = json.loads(next(folder.glob("phosphor-charmap-*.json")).read_bytes())
    return QFontDatabase.applicationFontFamilies(number)[0], letters
