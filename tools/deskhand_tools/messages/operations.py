"""What is done on Matrix only after approval."""

from deskhand_tools.messages import invitations, sending

OPERATIONS = (sending.SEND, invitations.JOIN)
