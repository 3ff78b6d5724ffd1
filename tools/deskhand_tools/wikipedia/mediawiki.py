"""Wikipedia online, through MediaWiki's Action API and its TextExtracts extension."""

from dataclasses import dataclass
from urllib.parse import quote

from pydantic import BaseModel, ValidationError

from deskhand_tools.errors import ToolError
from deskhand_tools.wikipedia.articles import Article, Hit, heading, plain
from deskhand_tools.wikipedia.site import Site

HITS = 10
BUSY = ("ratelimited", "maxlag", "cirrussearch-too-busy-error")
BACK_MATTER = ("see also", "references", "notes", "further reading", "external links")


class _Found(BaseModel):
    title: str
    redirecttitle: str = ""


class _Page(BaseModel):
    title: str = ""
    extract: str = ""
    pageprops: dict[str, str] = {}


class _Query(BaseModel):
    search: list[_Found] = []
    pages: list[_Page] = []
    general: dict[str, object] = {}


class _Fault(BaseModel):
    code: str


class _Answer(BaseModel):
    query: _Query | None = None
    error: _Fault | None = None


@dataclass(frozen=True)
class MediaWiki:
    site: Site

    def check(self) -> None:
        """Raise `ToolError` unless a wiki answers there. It is told nothing of the user's."""
        if "sitename" not in self._query(meta="siteinfo").general:
            raise self.site.unreadable()

    def search(self, words: str) -> list[Hit]:
        """The best hits first. An article found by another of its names is listed under both."""
        found = self._query(list="search", srsearch=words, srlimit=HITS, srprop="redirecttitle")
        return [
            Hit(heading(name), one.title)
            for one in found.search
            for name in (one.title, one.redirecttitle)
            if name
        ]

    def read(self, hit: Hit) -> Article | None:
        found = self._query(
            titles=hit.key,
            redirects=1,
            prop="extracts|pageprops",
            explaintext=1,
            exsectionformat="wiki",
            ppprop="disambiguation",
        )
        if not found.pages:
            return None
        page = found.pages[0]
        link = f"{self.site.url}/wiki/{quote(page.title.replace(' ', '_'), safe='/:(),')}"
        ambiguous = "disambiguation" in page.pageprops
        return Article(heading(page.title), link, _paragraphs(page.extract), ambiguous=ambiguous)

    def _query(self, **parameters: str | int) -> _Query:
        fixed: dict[str, str | int] = {"action": "query", "format": "json", "formatversion": 2}
        try:
            answer = _Answer.model_validate_json(self.site.get("/w/api.php", fixed | parameters))
        except ValidationError:
            raise self.site.unreadable() from None
        if answer.error and answer.error.code in BUSY:  # Such errors come with status 200.
            raise self.site.busy()
        if answer.error:
            raise ToolError(f"{self.site.host} refused the request. Try other words, or later.")
        if answer.query is None:
            raise self.site.unreadable()
        return answer.query


def _paragraphs(text: str) -> tuple[str, ...]:
    found = []
    for line in filter(None, map(plain, text.splitlines())):
        if not (line.startswith("==") and line.endswith("==")):
            found.append(line)
        elif line.strip("= ").lower() in BACK_MATTER:
            break
    return tuple(found)
