"""The files that tasks are imported from."""

from deskhand_tools.core.importer import Importer

IMPORTERS = (Importer("tasks", (".ics",), f"{__package__}.importing:import_ics", shares=True),)
