"""What is done to mail only after approval."""

from deskhand_tools.mail import sending, tidying

OPERATIONS = (sending.SEND, tidying.MOVE, tidying.ERASE)
