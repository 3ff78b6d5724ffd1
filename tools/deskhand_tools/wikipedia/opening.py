"""Opening a source, to search and read it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deskhand_tools.wikipedia.articles import Encyclopedia
from deskhand_tools.wikipedia.kiwix import Kiwix
from deskhand_tools.wikipedia.mediawiki import MediaWiki
from deskhand_tools.wikipedia.simulated import SimulatedSource
from deskhand_tools.wikipedia.site import Site
from deskhand_tools.wikipedia.source import Source


@contextmanager
def encyclopedia(source: Source, home: Path) -> Iterator[Encyclopedia]:
    """The source's articles, for one look-up. Requests to Wikipedia are counted in `home`."""
    if isinstance(source, SimulatedSource):
        yield source.open()
        return
    with Site(source, home) as site:
        yield Kiwix(site, source.book) if source.kind == "kiwix" else MediaWiki(site)
