"""The only list of features. The model sees their tools in this order."""

from deskhand_tools import (
    alarms,
    answers,
    availability,
    calendar,
    contacts,
    mail,
    matrix,
    mcp,
    meetings,
    network,
    tasks,
    undo,
    wikipedia,
)

FEATURES = (
    calendar.FEATURE,
    alarms.FEATURE,
    tasks.FEATURE,
    mail.FEATURE,
    meetings.FEATURE,
    contacts.FEATURE,
    network.FEATURE,
    undo.FEATURE,
    answers.FEATURE,
    wikipedia.FEATURE,
    matrix.FEATURE,
    availability.FEATURE,
    mcp.FEATURE,
)
