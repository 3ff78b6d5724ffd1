"""What is done to mail only after approval."""

from deskhand_tools.mail import sending

OPERATIONS = (sending.SEND,)
