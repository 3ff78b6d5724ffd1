"""The only list of features. The model sees their tools in this order."""

from deskhand_tools import alarms, calendar, contacts, facts, mail, messages, network, undo

FEATURES = (
    calendar.FEATURE,
    alarms.FEATURE,
    mail.FEATURE,
    contacts.FEATURE,
    network.FEATURE,
    undo.FEATURE,
    facts.FEATURE,
    messages.FEATURE,
)
