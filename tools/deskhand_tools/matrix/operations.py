"""What is done on Matrix only after approval."""

from deskhand_tools.matrix import invitations, sending

OPERATIONS = (sending.SEND, invitations.JOIN)
