"""Logging in, before a run's first page."""

from __future__ import annotations

from scrapy import Request
from scrapy.crawler import Crawler

from wmspider.crawl import errors
from wmspider.crawl.meta import Fetch, context_of
from wmspider.crawl.responses import download, header
from wmspider.errors import WmspiderError
from wmspider.job.source import Login
from wmspider.net import forms
from wmspider.net.addresses import site_of


async def log_in(crawler: Crawler, login: Login) -> None:
    """A failure fails the run: what a stranger is shown would pass for a site with no news."""
    # The user named this page, and robots.txt commonly closes it to search engines.
    context, fetch = context_of(crawler), Fetch(is_trusted=True, obeys_robots=False)
    try:
        page = await download(crawler, Request(login.url), fetch)
        action, body = forms.submission(context.job, page.url, page.body, header(page, "Content-Type"))
        headers = {"Content-Type": forms.FORM_TYPE}
        if site_of(page.url) == site_of(action):
            headers |= {"Referer": page.url, "Origin": "/".join(page.url.split("/", 3)[:3])}
        answer = await download(crawler, Request(action, method="POST", body=body, headers=headers), fetch)
        if answer.status >= 400:
            raise WmspiderError(errors.status(answer.status))
        forms.check_answer(context.job, answer.body, header(answer, "Content-Type"))
    except errors.Halted:
        pass
    except Exception as error:
        context.faults.fail(f"could not log in at {login.url}: {errors.explain(error, context.job)}")
