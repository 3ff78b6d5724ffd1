"""Checks on a request before any model reads it."""

import re

from deskhand.agent import examples
from deskhand_tools.errors import ToolError
from deskhand_tools.text.matching import words

MAX_REQUEST_CHARACTERS = 4000
ENGLISH_ONLY = "I can only understand requests in English. Titles and names may be in any language."

# Common words of requests in other languages that use the Latin alphabet.
OTHER_LANGUAGES = frozenset(
    """aan alarma alarme alle amanha anruf apres aujourd auf avec bitte cita cho com con cuando
    da dans das de del della dem demain den der des det di die dla do dois domani du een ein
    eine einen el elle en er erinnere est et fur favor gua har het heute heures hoje hoy ich
    ik il imorgon ist jag je jest jutro kannst kl la las le les los lutfen manana mein meine
    meinen meu mi mia mich mig mijn minha minuten minutos mio mir mis mit moi mon morgen na
    nach nao non oggi om ore para pas per pon por pour prosze que quel qui rano recuerdame
    rappelle rendez reveil ricordami saat se sie sobre stell stelle sur sveglia tengo termin
    til tu uhr um uma un una und une uur van voor vous wecker wekker yarin zet zu zum""".split()
)
# A question of fact or a chat message may have no other ordinary word.
OPENING_WORDS = frozenset("define describe dm explain msg ping wikipedia".split())


def checked(text: str) -> str:
    """The request without stray characters. Refuses one that is empty or too long."""
    text = text.encode(errors="replace").decode().replace("\0", "").lstrip("\ufeff").strip()
    if not text:
        raise ToolError("The request is empty. Say what you would like done.")
    if len(text) > MAX_REQUEST_CHARACTERS:
        raise ToolError(
            f"The request has {len(text):,} characters, and the limit is"
            f" {MAX_REQUEST_CHARACTERS:,}. Shorten it, or write long mail in the Mail view."
        )
    return text


def is_english(text: str) -> bool:
    """Judged by the frame of the request, since a title or a message in it may be foreign."""
    frame = re.sub(r'"[^"]*"|“[^”]*”|\S+@\S+|: .*', " ", text)
    found = [word for word in words(frame) if not re.fullmatch(r"\d.*|[ap]m", word)]
    english = [w for w in found if (examples.knows(w) and len(w) > 1) or w in OPENING_WORDS]
    other = [word for word in found if word in OTHER_LANGUAGES and not examples.knows(word)]
    if len(english) >= 2 and found[0] in english and found[0] not in OTHER_LANGUAGES:
        return len(other) < 2 * len(english)
    if english:
        return len(other) < max(2, len(english))
    return not other and len(found) < 3 and all(word.isascii() for word in found)
