"""How users register a client of their own, for the window and the command line."""

from dataclasses import dataclass

WHY = (
    "{name} lets only a registered program sign in. Registering Deskhand for yourself is done once,"
    " and gives nobody else access."
)


@dataclass(frozen=True)
class Guide:
    """The steps to take on the provider's page at `url`."""

    url: str
    steps: tuple[str, ...]


GUIDES = {
    "google": Guide(
        "https://console.cloud.google.com/projectcreate",
        (
            "In the Google Cloud console, create a project with any name.",
            "Under APIs & Services, enable the CalDAV API and the Google Contacts CardDAV API.",
            "Under Google Auth Platform, get started with the audience External. Then publish"
            " the app under Audience, or each sign-in ends after 7 days.",
            "Under Clients, create a client of the type Desktop app, and copy its ID and secret.",
            "When you sign in, Google warns that the app is not verified. It is your own, so"
            " choose Advanced and go on.",
        ),
    ),
    "microsoft": Guide(
        "https://entra.microsoft.com/",
        (
            "In the Microsoft Entra admin center, open App registrations, then New registration."
            " A personal account needs a free Azure directory first.",
            "Allow accounts in any organizational directory and personal Microsoft accounts.",
            "As the redirect URI, choose Public client/native and enter http://localhost.",
            "Register, and copy the Application (client) ID. A work account may need its"
            " administrator's consent when you sign in.",
        ),
    ),
}
OTHER = Guide(
    "",
    (
        "Ask its administrator for a native client that may redirect to http://127.0.0.1, on any"
        " port, and gets refresh tokens.",
    ),
)


def of(issuer: str) -> Guide:
    return GUIDES.get(issuer, OTHER)
