"""Other people's meetings: invitations, answering them, and the news that follows by mail.

What the user's own changes send is in `calendar.scheduling`, since any edit may need it.
"""

from deskhand_tools.core.feature import Feature

FEATURE = Feature("meetings")
