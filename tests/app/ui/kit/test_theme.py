import pytest

from deskhand.ui.kit import theme
from deskhand.ui.kit.layout import column, frame
from deskhand.ui.kit.panels import Banner
from deskhand.ui.kit.text import Label


@pytest.mark.parametrize("role", ["danger", "warning"])
def test_a_role_tints_a_banner_and_only_colours_a_label(user, role):
    label, banner = Label("Short", role), Banner("Short", role)
    card = frame(column(label, banner, margins=16), "card")
    card.resize(400, 160)
    card.show()
    picture = card.grab().toImage()

    def behind(widget):
        return picture.pixelColor(widget.geometry().right() - 20, widget.geometry().center().y())

    assert behind(label) == theme.colour("raised")
    assert behind(banner) == theme.colour(f"{role}_soft")
