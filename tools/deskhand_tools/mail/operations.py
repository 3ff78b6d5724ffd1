"""What is done to mail only after approval."""

from deskhand_tools.mail import archive_delete, sending

OPERATIONS = (sending.SEND, archive_delete.MOVE, archive_delete.ERASE)
