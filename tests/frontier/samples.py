from datetime import UTC, datetime

from tests.crawl.support import said
from tests.frontier.conftest import SITE
from tests.support.site import Reply, page

HOUR, DAY = 3600, 86400
PROSE = "Skupština je danas, posle duge rasprave, usvojila budžet za narednu godinu. " * 16
MAINTENANCE = page("Sajt je u održavanju.")
XML = {"Content-Type": "application/xml"}


def article(word=None, head="", links=()):
    return head + page(PROSE, said(word) if word else "Kraj.", links=links)


def front(*links):
    return page("Naslovna strana.", links=links)


def sitemap(dated, root="urlset", entry="url"):
    """`dated` maps each path to its time, or to None."""

    def lastmod(time):
        return f"<lastmod>{datetime.fromtimestamp(time, UTC).isoformat()}</lastmod>" if time else ""

    entries = "".join(
        f"<{entry}><loc>{SITE}{path}</loc>{lastmod(at)}</{entry}>" for path, at in dated.items()
    )
    return Reply(f'<?xml version="1.0"?><{root}>{entries}</{root}>', 200, XML)


def index(dated):
    return sitemap(dated, "sitemapindex", "sitemap")


def feed(*paths, older=None):
    more = f'<link rel="next" href="{older}"/>' if older else ""
    entries = "".join(f'<entry><title>Vest</title><link href="{path}"/></entry>' for path in paths)
    return Reply(f'<feed xmlns="http://www.w3.org/2005/Atom">{more}{entries}</feed>', 200, XML)
