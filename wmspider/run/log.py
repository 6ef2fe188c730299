"""The run's logger."""

import logging

logger = logging.getLogger("wmspider.crawl")
DETAIL = {"detail": True}  # as `extra`: for the run's own log file alone
