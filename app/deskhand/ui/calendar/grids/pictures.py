"""Keeps what has been drawn, as laying out the text of hundreds of events takes too long."""

from collections.abc import Callable, Hashable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPixmap

from deskhand.ui.kit.painting import Brush

MOST_AT_ONCE = 80


class Pictures:
    """A cache of drawn events. After so many new ones it is `behind`, until that is cleared."""

    def __init__(self) -> None:
        self.behind = False
        self._look: object = None
        self._ratio = 1.0
        self._made = 0
        self._used: dict[Hashable, QPixmap] = {}
        self._earlier: dict[Hashable, QPixmap] = {}

    def begin(self, ratio: float, look: object) -> None:
        """Start a paint. What the last one did not use is dropped, and all if the look changed."""
        self._earlier = self._used if (ratio, look) == (self._ratio, self._look) else {}
        self._ratio, self._look, self._used = ratio, look, {}
        if not self.behind:
            self._made = 0

    def expect(self, number: int) -> None:
        """Put off new pictures until the next paint, once arranging has taken long enough."""
        if number > 2 * MOST_AT_ONCE:
            self._made, self.behind = MOST_AT_ONCE, True

    def draw(self, brush: Brush, area: QRect, key: Hashable, paint: Callable[[], object]) -> bool:
        """Draw the key's picture, made by `paint` if it is new. Returns whether it was drawn."""
        picture = self._earlier.get(key)
        if picture is None:
            if self._made == MOST_AT_ONCE:
                self.behind = True
                return False
            self._made += 1
            picture = self._make(brush, area, paint)
        self._used[key] = picture
        brush.painter.drawPixmap(area.topLeft(), picture)
        return True

    def _make(self, brush: Brush, area: QRect, paint: Callable[[], object]) -> QPixmap:
        picture = QPixmap(area.size() * self._ratio)
        picture.setDevicePixelRatio(self._ratio)
        picture.fill(Qt.GlobalColor.transparent)
        screen = brush.painter
        with QPainter(picture) as brush.painter:
            brush.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            brush.painter.translate(-area.topLeft())
            paint()
        brush.painter = screen
        return picture
