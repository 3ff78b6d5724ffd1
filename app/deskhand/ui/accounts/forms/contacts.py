"""The form for a CardDAV account."""

from deskhand.ui.accounts.forms.dav import DavForm, Given
from deskhand_tools.accounts import presets
from deskhand_tools.contacts import CARDDAV
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Workspace


class ContactsForm(DavForm):
    kind, title = CARDDAV, "Connect contacts"
    purpose = "iCloud, Fastmail, Nextcloud or any CardDAV server"
    agreement = (
        "Its contacts are copied to this computer and kept up to date."
        " Nothing on the server is changed without your approval."
    )
    with_oauth, other = "Google", "Another CardDAV server"

    @staticmethod
    def template(preset: presets.Preset) -> str:
        return preset.carddav

    @staticmethod
    def sign_in(workspace: Workspace, given: Given) -> Card:
        from deskhand_tools.contacts.carddav.connecting import connect_carddav

        url = presets.carddav_url(given.server, given.preset)
        return connect_carddav(workspace, url, given.user, given.password, given.plain)
