"""Telling a meeting's other people about the user's changes (iTIP, RFC 5546).

A *meeting* is an item with an ORGANIZER. Its *guests* are its attendees other than the user, and
an *answer* is an attendee's PARTSTAT. Either the calendar's server tells them, or Deskhand mails
them (RFC 6047), and never both.
"""
