"""Views that paint their own rows, and how text, events and day numbers are drawn in them."""

from datetime import datetime

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRect,
    QRectF,
    QStringListModel,
    Qt,
)
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QTextLayout, QTextOption
from PySide6.QtWidgets import QListView

from deskhand.ui.kit import icons, theme
from deskhand_tools.text.phrasing import Phrasing

Index = QModelIndex | QPersistentModelIndex
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
RADIUS = 5
MARK = 12
NARROWEST_TEXT = 14
ROOM_FOR_BOLD = 56


def line_height() -> int:
    """The height of a one-line event, which follows the system's font."""
    return QFontMetrics(theme.font("caption")).height() + 3


def title_font(area: QRect) -> str:
    """The font of a title. In a narrow lane, more letters matter more than weight."""
    return "label" if area.width() >= ROOM_FOR_BOLD else "small"


def short_time(moment: datetime, phrasing: Phrasing) -> str:
    text = phrasing.clock(moment)
    return text.replace(":00", "").replace(" ", "") if phrasing.twelve_hour else text


class PaintedList(QListView):
    """A list whose model, `spoken`, holds only what a screen reader says of each row.

    Qt asks a model about every row at each layout, which a Python model is too slow for.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        self.spoken = QStringListModel(self)
        self.setModel(self.spoken)
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


class Brush:
    """A painter with the fonts of one paint event."""

    def __init__(self, painter: QPainter) -> None:
        self.painter = painter
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        fonts = {
            "small": theme.font("small"),
            "caption": theme.font("caption"),
            "label": theme.font("caption", bold=True),
            "body": theme.font(),
            "strong": theme.font(bold=True),
            "heading": theme.font("heading", bold=True),
        }
        self._fonts = {name: (font, QFontMetrics(font)) for name, font in fonts.items()}
        self.struck = False  # Whether text is struck through, as a declined event's is.

    def width(self, text: str, font: str) -> int:
        return self._fonts[font][1].horizontalAdvance(text) + 1

    def text(
        self, area: QRect, text: str, font: str, tone: str | QColor, align: Qt.AlignmentFlag = LEFT
    ) -> None:
        if area.width() < NARROWEST_TEXT:
            return
        face, metrics = self._fonts[font]
        if self.struck:
            face = QFont(face)
            face.setStrikeOut(True)
        self.painter.setFont(face)
        self.painter.setPen(theme.colour(tone))
        shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        self.painter.drawText(area, align, shown)

    def fill(self, area: QRect, tone: str | QColor, radius: float = 0) -> None:
        if not radius:
            self.painter.fillRect(area, theme.colour(tone))
            return
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(theme.colour(tone))
        self.painter.drawRoundedRect(area, radius, radius)

    def ring(self, area: QRect, tone: str = "accent_text", radius: float = RADIUS) -> None:
        self.painter.setPen(QPen(theme.colour(tone), 1.5))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRoundedRect(QRectF(area).adjusted(1, 1, -1, -1), radius, radius)

    def dot(self, x: float, y: float, radius: float, tone: str | QColor) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(theme.colour(tone))
        self.painter.drawEllipse(QPointF(x, y), radius, radius)

    def number(self, area: QRect, day: int, font: str, today: bool, tone: str = "text") -> None:
        if today:
            self.fill(area, "accent", area.height() / 2)
        self.text(area, str(day), font, "on_accent" if today else tone, CENTRE)

    def tile(self, area: QRect, colour: str, selected: bool, past: bool = False) -> QColor:
        """Draw an event's background, and return the colour for its text."""
        back, ink = _tint(theme.colour(colour), selected, past)
        self.fill(area, back, RADIUS)
        if not selected:
            self.fill(QRect(area.x() + 2, area.y() + 3, 3, area.height() - 6), colour, 1.5)
        return ink

    def clash(self, area: QRect, ink: QColor | None = None) -> QRect:
        """Mark the end of a line, and return the rest of it."""
        mark = QRect(area.right() - MARK + 1, area.center().y() - MARK // 2 + 1, MARK, MARK)
        icons.draw(self.painter, mark, "warning-fill", ink.name() if ink else "warning")
        return area.adjusted(0, 0, -MARK - 1, 0)

    def stack(self, area: QRect, title: str, details: list[str], ink: QColor) -> None:
        """Draw a wrapped title, then as many of the details as there are lines for."""
        step = self._fonts["label"][1].height() - 2
        room = max(1, area.height() // step)
        face = title_font(area)
        lines = self._wrapped(title, face, area.width(), max(1, min(3, room - bool(details))))
        rows = [(line, face) for line in lines] + [(line, "small") for line in details]
        for number, (text, font) in enumerate(rows[:room]):
            place = QRect(area.x(), area.y() + number * step - 1, area.width(), step + 2)
            self.text(place, text, font, ink)

    def _wrapped(self, text: str, font: str, width: int, most: int) -> list[str]:
        if most == 1 or self.width(text, font) <= width:
            return [text]
        layout = QTextLayout(text, self._fonts[font][0])
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WordWrap)
        layout.setTextOption(option)
        layout.beginLayout()
        starts: list[int] = []
        while len(starts) < most and (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            starts.append(2 * line.textStart())
        layout.endLayout()
        units = text.encode("utf-16-le", "replace")  # Qt counts in UTF-16.
        cuts = zip(starts, [*starts[1:], len(units)], strict=True)
        lines = [units[start:end].decode("utf-16-le", "replace").strip() for start, end in cuts]
        # One ellipsis is enough: nothing follows a word that does not fit.
        cut = (n + 1 for n, line in enumerate(lines) if self.width(line, font) > width + 1)
        return lines[: next(cut, most)]


def _tint(colour: QColor, selected: bool, past: bool) -> tuple[QColor, QColor]:
    if selected:
        back = theme.blend(colour, QColor("black"), 0.82)
        light = 0.299 * back.redF() + 0.587 * back.greenF() + 0.114 * back.blueF()
        return back, QColor("black" if light > 0.55 else "white")
    share = (0.3 if theme.is_dark() else 0.18) * (0.55 if past else 1)
    ink = theme.blend(colour, theme.colour("muted" if past else "text"), 0.15 if past else 0.3)
    return theme.blend(colour, theme.colour("surface"), share), ink
