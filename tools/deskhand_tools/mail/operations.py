"""What is done to mail only after approval."""

from deskhand_tools.mail import archive_delete, read_marks, sending

OPERATIONS = (sending.SEND, archive_delete.MOVE, archive_delete.ERASE, read_marks.MARK)
