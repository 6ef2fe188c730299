"""What a request says about who sends it."""

from wmspider import __version__

PRODUCT = "wmspider"
USER_AGENT = f"{PRODUCT}/{__version__} (web monitor; obeys robots.txt)"
ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
