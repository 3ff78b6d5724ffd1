"""Reading a query: the subject to search for, and whether the user wrote those words."""

import re
from collections import Counter

from deskhand_tools.errors import QuestionError, ToolError

MAX_CHARACTERS = 300  # Also the limit of Wikipedia's search.
# Search engines take these for operators.
BETWEEN_WORDS = re.compile(r"[\s,;:!?\"“”()\[\]{}<>|*~\\=]+")
# Some of these words also open a subject, as in "Hey Jude" and "search engine".
COMMAND = re.compile(
    r"(?i)^(?:(?:(?:hey|please|and|so)(?! (?-i:[A-Z][a-z]))|hey(?= deskhand)|deskhand"
    r"|(?:search|check)(?! (?!wikipedia|kiwix)(?-i:[a-z]+)$)"
    r"|(?:can|could|would) you|do you know|i wonder"
    r"|i(?: want|'d like| would like) to know|look ?up|ask|find out|(?:tell|remind) me"
    r"|explain|define|(?:give me )?(?:some )?(?:facts|info|information) (?:on|about)"
    r"|(?:what does |according to |on |in )?(?:wikipedia|kiwix|the encyclopa?edia)(?: say)?"
    r"|(?-i:for|about)) )+"
)
SIGN_OFF = re.compile(
    r"(?i)(?: (?:(?:on|in|from|according to) (?:wikipedia|kiwix|the encyclopa?edia)"
    r"|for me|please))+$"
)
LOOK_IT_UP = re.compile(r"(?i)^look (.+) up$")
ASKING = frozenset("what who whom whose when where which why how is are was were does did".split())
MEASURES = frozenset(
    "big cold deep far fast heavy high hot large long many much often old tall wide".split()
)
LINKING = frozenset("a an the do has have had can of in by away year people ago exactly".split())
# What is asked about a subject. An article may word it otherwise, so it is not searched for.
ASPECTS = frozenset(
    """area author birthday capital currency definition depth elevation founder height inventor
    length meaning population size""".split()
)
VERBS = frozenset(
    """begin born build built composed designed die died directed discovered eat end famous for
    found founded from happen invented known live located made mean open painted published start
    weigh work write written wrote""".split()
)


def checked(query: str) -> str:
    if len(query) > MAX_CHARACTERS:
        raise ToolError(f"A look-up takes up to {MAX_CHARACTERS} characters. Name the subject.")
    if not any(map(str.isalnum, query)):
        raise QuestionError("What should I look up?", "query")
    return query


def tokens(text: str) -> list[str]:
    """The words as they were typed: "C++" and "AC/DC" stay whole."""
    words = (word.strip(".'-") for word in BETWEEN_WORDS.split(re.sub("[‘’]", "'", text)))
    return [word for word in words if word]


def subject(query: str) -> str:
    """All that a source is told of the query: "how tall is Mount Fuji?" gives "Mount Fuji"."""
    text = SIGN_OFF.sub("", COMMAND.sub("", " ".join(tokens(query))))
    words = LOOK_IT_UP.sub(r"\1", text).split()
    start, end = _opening(words), len(words)
    while end - start > 1 and _is_ending(words[end - 2], words[end - 1], is_question=start > 0):
        end -= 1
    kept = words[start:end] or words
    if end < len(words):
        kept[-1] = kept[-1].removesuffix("'s") or kept[-1]
    return " ".join(kept)


def is_from(sent: str, request: str) -> bool:
    """Whether the request has every word, letter for letter and at least as often.

    Nothing is matched loosely, since a changed letter could carry what the model has read.
    """

    def counted(text: str) -> Counter[str]:
        return Counter(word.lower().removesuffix("'s") for word in tokens(text))

    return counted(sent) <= counted(request)


def _opening(words: list[str]) -> int:
    """How many words only put the question. Capitals mark a name, as in "Who Framed Roger"."""
    if len(words) > 1 and words[0].istitle() and words[1].istitle():
        return 0
    lower = [word.lower().removesuffix("'s") for word in words]
    is_question = bool(ASKING.intersection(lower[:2])) and lower[0] in ASKING | LINKING
    for place, word in enumerate(lower):
        before, after = lower[place - 1] if place else "", lower[place + 1 : place + 2]
        puts_question = (
            word in ASKING | LINKING
            or (word in MEASURES and before == "how")
            or (word in VERBS and before in ("who", "people"))
        )
        is_aspect = word in ASPECTS and after == ["of"]
        is_frame = (is_question and puts_question) or is_aspect or word in ("the", "of")
        if not is_frame or (place and words[place].istitle()):
            return place
    return len(words)


def _is_ending(before: str, word: str, is_question: bool) -> bool:
    """Whether the last word only asks: "born", or "capital" after a name, not after "venture"."""
    if word in ASPECTS:
        return not before.islower() or before.endswith("'s")
    return is_question and (word in VERBS or word in ("is", "was", "are", "were", "in"))
