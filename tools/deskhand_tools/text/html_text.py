"""HTML mail as the text that a reader would see. Nothing in it is loaded or run.

inscriptis 2.7 is not used: it shows text that is `hidden`, `visibility: hidden` or in a template,
and silently drops whatever is nested 300 levels deep.
"""

import re
from collections.abc import Mapping

from lxml import etree

UNSEEN = frozenset({"script", "style", "template", "title"})
PARAGRAPHS = frozenset({"blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "p", "pre"})
LINES = frozenset({"article", "dd", "div", "dt", "footer", "header", "li", "section", "tr"})
HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
MAX_DEPTH = 500  # The parser takes quadratic time over deeper nesting.
MAX_LINK = 200
MAX_LABEL_PIECES = 20
CHUNK = 16_384


def to_text(html: str) -> str:
    reader = _Reader()
    parser = etree.HTMLParser(target=reader, encoding="utf-8", no_network=True)
    data = html.encode()
    for start in range(0, len(data), CHUNK):
        parser.feed(data[start : start + CHUNK])
        if reader.too_deep:
            reader.pieces.append("\n[The rest is nested too deeply to show.]")
            break
    else:
        parser.feed(b"\n")  # lxml refuses to close a parser that was given nothing.
        parser.close()
    lines = (line.rstrip() for line in "".join(reader.pieces).replace("\xa0", " ").split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


class _Reader:
    """Takes lxml's events, in which every element that starts also ends."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._open: list[tuple[bool, str, int]] = []  # Hidden, link, and where its text starts.
        self._verbatim = 0

    @property
    def too_deep(self) -> bool:
        return len(self._open) > MAX_DEPTH

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        styled_away = "hidden" in attributes or HIDDEN_STYLE.search(attributes.get("style", ""))
        hidden = self._hidden() or tag in UNSEEN or bool(styled_away)
        link = attributes.get("href", "") if tag == "a" else ""
        self._open.append((hidden, link, len(self.pieces)))
        self._verbatim += tag == "pre"
        if not hidden:
            self._break(tag)
            self._add({"br": "\n", "li": "- "}.get(tag, ""))

    def end(self, tag: str) -> None:
        hidden, link, first = self._open.pop()
        self._verbatim -= tag == "pre"
        if hidden:
            return
        if link.startswith(("http://", "https://")) and len(link) <= MAX_LINK:
            label = "".join(self.pieces[first : first + MAX_LABEL_PIECES]).strip()
            self._add(f" ({link})" if label and label != link else "")
        if tag in ("td", "th"):
            self.data(" ")
        self._break(tag)

    def data(self, text: str) -> None:
        if self._hidden():
            return
        if not self._verbatim:
            text = re.sub(r"[ \t\r\n]+", " ", text)
            if not self.pieces or self.pieces[-1][-1] in " \n":
                text = text.lstrip(" ")
        self._add(text)

    def close(self) -> None:
        """lxml requires it."""

    def _hidden(self) -> bool:
        return bool(self._open) and self._open[-1][0]

    def _break(self, tag: str) -> None:
        if tag in PARAGRAPHS:
            self._add("\n\n")
        elif tag in LINES and self.pieces and not self.pieces[-1].endswith("\n"):
            self._add("\n")

    def _add(self, text: str) -> None:
        if text:
            self.pieces.append(text)
