"""The only list of features. The model sees their tools in this order."""

from deskhand_tools import alarms, calendar, contacts, mail, matrix, network, undo, wikipedia

FEATURES = (
    calendar.FEATURE,
    alarms.FEATURE,
    mail.FEATURE,
    contacts.FEATURE,
    network.FEATURE,
    undo.FEATURE,
    wikipedia.FEATURE,
    matrix.FEATURE,
)
