"""The kind of account that holds contacts."""

from deskhand_tools.contacts import CARDDAV
from deskhand_tools.dav.provider import DavProvider


class CarddavProvider(DavProvider):
    kind, title, icon = CARDDAV, "Contacts", "users"


PROVIDERS = (CarddavProvider(),)
