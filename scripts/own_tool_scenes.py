"""The screens of the user's own tools. The server is only stored, and never started."""

from deskhand_tools.mcp import connecting, servers
from deskhand_tools.mcp.servers import Definition, Server

TEXT = {"type": "string"}
NOTE = {"properties": {"title": TEXT, "text": TEXT, "tags": {"type": "array", "items": TEXT}}}
TOOLS = (
    Definition("search", "Find notes by their words.", {"properties": {"query": TEXT}}),
    Definition("create_note", "Write a new note, with a title and any tags.", NOTE),
    Definition("export all", "Write every note to a file.", {}),
)
NOTES = Server("notes", ("/usr/bin/npx", "-y", "notes-mcp"), variables=("NOTES_KEY",), tools=TOOLS)


def play(studio):
    workspace = studio.shell.services.workspace
    servers.update(workspace, lambda known: (NOTES,))
    connecting.mark(workspace, connecting.find(workspace, "notes_search"), True)
    studio.visit("settings", "tools")
    studio.shell.changed.emit()
    studio.shoot("own-tools")
    studio.click("Add a server")
    studio.click("Add a variable")
    studio.shoot_dialog("own-tools-add")
    note = {"title": "Harbour walk", "text": "Start at the lighthouse.", "tags": ["trips"]}
    studio.shell.call("notes_create_note", note)
    studio.wait(studio.approval().approve.isEnabled)
    studio.shoot_dialog("own-tools-approval")
    servers.update(workspace, lambda known: ())
