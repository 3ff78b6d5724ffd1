"""The Settings page: a few sections, each built when it is first shown."""

from pkgutil import resolve_name

from PySide6.QtWidgets import QStackedWidget, QWidget

from deskhand.ui.kit.controls import Segmented
from deskhand.ui.kit.layout import GUTTER, STRETCH, centred, column, divider, scrolled
from deskhand.ui.kit.panels import PageHeader
from deskhand.ui.page import Page
from deskhand.ui.shell import Shell

WIDTH = 720
SECTIONS = {
    "general": ("General", "deskhand.ui.settings.general:GeneralSection"),
    "calendar": ("Calendar", "deskhand.ui.settings.calendar:CalendarSection"),
    "mail": ("Mail", "deskhand.ui.settings.mail:MailSection"),
    "models": ("Models", "deskhand.ui.models.section:ModelsSection"),
    "accounts": ("Accounts", "deskhand.ui.accounts.section:AccountsSection"),
    "facts": ("Facts", "deskhand.ui.settings.facts:FactsSection"),
    "tools": ("Tools", "deskhand.ui.settings.own_tools:OwnToolsSection"),
    "data": ("Your data", "deskhand.ui.settings.data:DataSection"),
}


class SettingsPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._tabs = Segmented("Section", {key: title for key, (title, _) in SECTIONS.items()})
        self._tabs.chosen.connect(self.open)
        self._stack = QStackedWidget()
        self._areas: dict[str, QWidget] = {}
        header = PageHeader("Settings", self._tabs)
        self.setLayout(column(header, divider(), (self._stack, 1), spacing=0))
        self.open("general")

    def open(self, ref: str) -> None:
        """Show the section with this key."""
        if ref not in self._areas:
            section = resolve_name(SECTIONS[ref][1])(self.shell)
            self._areas[ref] = scrolled(column(centred(section, WIDTH, GUTTER), STRETCH))
            self._stack.addWidget(self._areas[ref])
        self._stack.setCurrentWidget(self._areas[ref])
        self._tabs.set_value(ref)
