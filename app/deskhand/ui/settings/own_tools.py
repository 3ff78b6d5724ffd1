"""The Tools section of Settings: the user's MCP servers, and which of their tools ask first."""

import shlex
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from deskhand.ui.kit.controls import Button, IconButton, Switch
from deskhand.ui.kit.dialogs import confirm
from deskhand.ui.kit.icons import Glyph
from deskhand.ui.kit.layout import STRETCH, clear, column, divider, frame, row
from deskhand.ui.kit.panels import Banner, Spinner, group, setting
from deskhand.ui.kit.text import ElidedLabel, Label, shorten, tooltip
from deskhand.ui.settings.add_server import AddServerDialog
from deskhand.ui.settings.section import Section
from deskhand.ui.shell import Shell
from deskhand.visible import reveal
from deskhand_tools.core.external import ICON
from deskhand_tools.core.stopping import stopped_by
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.mcp import connecting, servers, tools
from deskhand_tools.mcp.servers import Server, Servers
from deskhand_tools.mcp.tools import Listed

ABOUT = (
    "An MCP server is a program on this computer that gives the assistant more tools. Each tool"
    " asks for your approval every time, unless you mark it as read-only."
)
REMOVING = "Its tools, marks and variables are forgotten. The program stays on this computer."
FIRST_TOOLS = 15


class OwnToolsSection(Section):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shown: object = None
        self._expanded: set[str] = set()
        self._switches: dict[str, Switch] = {}
        self._error = Banner(role="danger")
        self._spinner = Spinner()
        self._servers = column(spacing=16)
        add = Button("Add a server", self._add, icon="plus")
        about = group("Your own tools", setting("MCP servers", ABOUT, self._spinner, add))
        self.setLayout(column(about, self._error, self._servers, spacing=16))
        self._spinner.hide()
        shell.minute_passed.connect(self.invalidate)  # The command line adds servers too.

    def refresh(self) -> None:
        def read(ctx: Context) -> tuple[Servers, Sequence[Listed]]:
            return servers.load(ctx.workspace), tools.listing(ctx.workspace)

        self.shell.read(read, lambda found: self._show(*found), self._failed, self)

    def _show(self, known: Servers, listed: Sequence[Listed]) -> None:
        """The rows stay while only marks change, so that a switch keeps the focus."""
        content = [(it.name, it.launch, it.tools) for it in known], {*self._expanded}
        if content != self._shown:
            self._shown, self._switches = content, {}
            clear(self._servers)
            for server in known:
                own = [it for it in listed if it.server.name == server.name]
                self._servers.addWidget(self._card(server, own))
        for it in listed:
            if it.tool and it.name in self._switches:
                self._switches[it.name].setChecked(it.is_read_only)

    def _card(self, server: Server, listed: list[Listed]) -> QWidget:
        command = ElidedLabel(reveal(shlex.join(server.command)), "caption")
        command.setToolTip(tooltip(command.text()))
        words = column(ElidedLabel(server.name, "strong"), command, spacing=0)
        if server.variables:
            words.addWidget(ElidedLabel(f"With {', '.join(server.variables)}", "caption"))
        reread = partial(self._run, partial(connecting.refresh, self._workspace, server.name))
        buttons = (
            IconButton("arrows-clockwise", f"Read the tools of {server.name} again", reread),
            IconButton("trash", f"Remove {server.name}", partial(self._remove, server)),
        )
        glyph = Glyph(ICON, "accent_text", 32, "accent_soft")
        rows: list[QWidget] = [frame(row(glyph, 4, (words, 1), *buttons, margins=(16, 10, 12, 10)))]
        shown = listed if server.name in self._expanded else listed[:FIRST_TOOLS]
        rows += map(self._row, shown)
        if more := len(listed) - len(shown):
            button = Button(f"Show {more} more", partial(self._expand, server), "flat")
            rows.append(frame(row(button, STRETCH, margins=8)))
        parts = [part for entry in rows for part in (divider(), entry)][1:]
        return frame(column(*parts, spacing=0), "card")

    def _row(self, listed: Listed) -> QWidget:
        name = reveal(shorten(listed.name, 80))
        if listed.tool is None:
            return setting(name, f"Left out. {listed.problem}")
        switch = self._switches[listed.name] = Switch(f"{name} is read-only")
        switch.clicked.connect(
            lambda on: self._run(partial(connecting.mark, self._workspace, listed, on))
        )
        return setting(name, reveal(listed.description), Label("Read-only", "muted"), switch)

    @property
    def _workspace(self) -> Workspace:
        return self.shell.services.workspace

    def _add(self) -> None:
        dialog = AddServerDialog(self.shell)
        dialog.finished.connect(self.refresh)
        dialog.open()

    def _expand(self, server: Server) -> None:
        self._expanded.add(server.name)
        self.refresh()

    def _remove(self, server: Server) -> None:
        remove = partial(self._run, partial(connecting.remove, self._workspace, server.name))
        confirm(self, f"Remove {server.name}?", REMOVING, "Remove", remove)

    def _run(self, work: Callable[[], object]) -> None:
        def stoppable() -> None:
            with stopped_by(self.shell.closing):
                work()

        self._error.show_text("")
        self._spinner.show()
        self.shell.run(stoppable, self._done, self._refused)

    def _done(self, _: None) -> None:
        self._spinner.hide()
        self.refresh()

    def _refused(self, message: str) -> None:
        self._failed(message)
        self._done(None)

    def _failed(self, message: str) -> None:
        self._error.show_text(reveal(message))
