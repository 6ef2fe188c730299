"""A topic's report for a client: the agency's name and logo, totals and charts, then the stories."""

from wmspider.reports.xlsx import MEDIA_TYPE

MEDIA_TYPES = {"pdf": "application/pdf", "xlsx": MEDIA_TYPE, "html": "text/html; charset=utf-8"}
