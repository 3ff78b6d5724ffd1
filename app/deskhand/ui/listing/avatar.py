"""A person's initials on a disc, in a colour that their name fixes."""

from zlib import crc32

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from deskhand.ui.kit import icons, theme

HUES = ("#5558dd", "#1f7fc4", "#12877c", "#3f8a35", "#b86e0e", "#cc4f3d", "#c2408a", "#8a4fd0")


def initials(name: str) -> str:
    letters = [word[0] for word in name.partition("@")[0].split() if word[0].isalpha()]
    return "".join(letters[:1] + letters[1:][-1:]).upper()


def draw_avatar(painter: QPainter, area: QRect, name: str) -> None:
    hue = theme.colour(HUES[crc32(name.encode(errors="replace")) % len(HUES)])
    ink = theme.blend(hue, theme.colour("text"), 0.4 if theme.is_dark() else 0.8)
    font = theme.font(bold=True)
    font.setPixelSize(round(area.height() * 0.37))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.blend(hue, theme.colour("surface"), 0.4 if theme.is_dark() else 0.2))
    painter.drawEllipse(area)
    if letters := initials(name):
        painter.setFont(font)
        painter.setPen(ink)
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, letters)
    else:
        inset = area.height() // 4
        icons.draw(painter, area.adjusted(inset, inset, -inset, -inset), "user", ink.name())
    painter.restore()


class Avatar(QWidget):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self._name = ""

    def set_name(self, name: str) -> None:
        self._name = name
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_avatar(painter, self.rect(), self._name)
