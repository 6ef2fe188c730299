"""Logging in, before a run's first page."""

from __future__ import annotations

from scrapy import Request
from scrapy.crawler import Crawler

from wmspider.crawl import faults
from wmspider.crawl.ledger import Ledger
from wmspider.crawl.responses import download, header
from wmspider.errors import WmspiderError
from wmspider.job.source import Login
from wmspider.net import forms
from wmspider.net.addresses import site_of


async def log_in(crawler: Crawler, ledger: Ledger, login: Login) -> None:
    """A failure fails the run: what a stranger is shown would pass for a site with no news."""
    # The user named this page, and robots.txt commonly closes it to search engines.
    meta = {"dont_obey_robotstxt": True, "trusted": True}
    try:
        page = await download(crawler, Request(login.url, meta=meta))
        action, body = forms.submission(ledger.job, page.url, page.body, header(page, "Content-Type"))
        headers = {"Content-Type": forms.FORM_TYPE}
        if site_of(page.url) == site_of(action):
            headers |= {"Referer": page.url, "Origin": "/".join(page.url.split("/", 3)[:3])}
        answer = await download(
            crawler, Request(action, method="POST", body=body, headers=headers, meta=meta)
        )
        if answer.status >= 400:
            raise WmspiderError(faults.status(answer.status))
        forms.check_answer(ledger.job, answer.body, header(answer, "Content-Type"))
    except faults.Halted:
        pass
    except Exception as error:
        ledger.fail(f"could not log in at {login.url}: {faults.explain(error, ledger.job)}")
