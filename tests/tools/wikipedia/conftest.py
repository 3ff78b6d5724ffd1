import pytest

from deskhand_tools.wikipedia.source import Source
from tests.support.encyclopedias import Website, connect, kiwix_serve


@pytest.fixture(scope="session")
def kiwix(tmp_path_factory):
    with kiwix_serve(tmp_path_factory.mktemp("zim")) as url:
        yield url


@pytest.fixture
def site(services):
    """Connected as Wikipedia online."""
    with Website() as site:
        connect(services, Source("wikipedia", site.url))
        yield site
