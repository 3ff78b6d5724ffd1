"""How well one of the user's own tools fits some words, going by what its server says of it.

Such a tool has no examples, so the classifier knows nothing of it, and never has to learn again.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from deskhand.agent.context import vocabulary
from deskhand_tools.core.external import ExternalTool
from deskhand_tools.text import matching

if TYPE_CHECKING:
    from deskhand.agent.context.classifier import Classifier

COMMON = 0.4  # The weight of a word that merely puts a request, beside one that names something.
LEAST_WEIGHT = 1.5  # One common word is no fit, even if it is all that was said.
IN_PARAMETERS = 0.5
MOST_EMBEDDED = 64
ADDRESS_NOUNS = ("server", "tool", "tools", "mcp")
ADDRESS_VERBS = ("use", "using", "ask", "via")
PROTOCOL = "mcp"


def scores(
    text: str, tools: Sequence[ExternalTool], classifier: "Classifier | None"
) -> list[float]:
    """From about 0 to 1 for each tool: by shared words, and with an embedder by meaning too."""
    words = (it for it in matching.keywords(text, vocabulary.COURTESIES) if not it[0].isdigit())
    weights = {
        matching.stem(it): 1 if vocabulary.content_words(it) else COMMON
        for it in words
        if len(it) > 1
    }
    by_words = [_shared(weights, tool) for tool in tools]
    if classifier is None:
        return by_words
    best = sorted(range(len(tools)), key=lambda at: -by_words[at])[:MOST_EMBEDDED]
    summaries = [tools[at].summary for at in best]
    by_meaning = dict(zip(best, classifier.closeness(text, summaries), strict=True))
    return [(share + 2 * by_meaning.get(at, 0)) / 3 for at, share in enumerate(by_words)]


def addressed(text: str, tools: Sequence[ExternalTool]) -> list[ExternalTool]:
    """The tools that the text names, or else those of a server that it names as one.

    A bare name is not enough, since a server may be called "time" or "everything".
    """
    typed = {word.strip(".,:;?!'\"`()") for word in text.casefold().split()}
    spoken = f" {' '.join(matching.words(text))} "

    def is_typed(tool: ExternalTool) -> bool:
        is_compound = len(matching.words(tool.short_name)) > 1
        names = {tool.name.casefold(), tool.short_name.casefold() if is_compound else ""} - {""}
        return bool(names & typed) or f" {_spoken(tool.short_name)} tool " in spoken

    servers = {
        server
        for server in {tool.server for tool in tools}
        if any(phrase in spoken for phrase in _addresses(server))
    }
    theirs = [tool for tool in tools if tool.server in servers]
    named = list(filter(is_typed, theirs or tools))
    return named or theirs or (list(tools) if PROTOCOL in spoken.split() else [])


def without_address(text: str, tools: Sequence[ExternalTool]) -> str:
    """What is left to tell a server's tools apart by."""
    spoken = f" {' '.join(matching.words(text))} "
    for server in sorted({tool.server for tool in tools}):
        for phrase in _addresses(server):
            spoken = spoken.replace(phrase, " ")
    return " ".join(it for it in spoken.split() if it not in (*ADDRESS_NOUNS, *ADDRESS_VERBS))


def _addresses(server: str) -> list[str]:
    name = _spoken(server)
    return [f" {name} {it} " for it in ADDRESS_NOUNS] + [f" {it} {name} " for it in ADDRESS_VERBS]


def _spoken(name: str) -> str:
    return " ".join(matching.words(name))


def _shared(weights: dict[str, float], tool: ExternalTool) -> float:
    own, further = tool.stems
    found = sum(
        weight * (1 if stem in own else IN_PARAMETERS if stem in further else 0)
        for stem, weight in weights.items()
    )
    return found / max(sum(weights.values()), LEAST_WEIGHT)
