"""Filling in a site's login form."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any
from urllib.parse import urlencode, urljoin

import lxml.html
from lxml.etree import LxmlError

from wmspider.errors import WmspiderError
from wmspider.extract import decode_text
from wmspider.job import Job
from wmspider.net.credentials import is_as_safe
from wmspider.text.urls import canonical_url

FORM_TYPE = "application/x-www-form-urlencoded"


def _form_with(names: Collection[str], body: bytes, content_type: str | None) -> Any:
    """The page's form that has most of these fields, if any has one."""
    try:
        parser = lxml.html.HTMLParser(encoding="utf-8")
        page = lxml.html.document_fromstring(decode_text(body, content_type).encode(errors="replace"), parser)
    except (LxmlError, WmspiderError):
        return None
    scored = [(len(set(names) & set(form.inputs.keys())), form) for form in page.forms]
    score, form = max(scored, key=lambda pair: pair[0], default=(0, None))
    return form if score else None


def submission(job: Job, url: str, body: bytes, content_type: str | None) -> tuple[str, bytes]:
    """Where to post, and what: the form's own values, such as a token, and over them the job's.

    Without such a form, the job's fields are posted to the login address itself.
    """
    assert job.login is not None
    fields = {name: value.reveal() for name, value in job.login.fields.items()}
    form = _form_with(fields, body, content_type)
    if form is None:
        return job.login.url, urlencode(fields).encode()
    own = dict(form.form_values())
    for button in form.xpath(".//*[self::input[@type='submit'] or self::button[not(@type='button')]]")[:1]:
        own |= {button.get("name"): button.get("value", "")} if button.get("name") else {}
    action = canonical_url(form.get("action") or url, url) and urljoin(url, form.get("action") or "")
    named = filter(None, map(canonical_url, (job.login.url, job.url[0])))
    if not action or not any(is_as_safe(action, address) for address in named):
        raise WmspiderError("its form would send the password to another site, or unencrypted")
    return action, urlencode(own | fields).encode()


def check_answer(job: Job, body: bytes, content_type: str | None) -> None:
    """Most sites refuse a login with 200 and the same form again."""
    assert job.login is not None
    form = _form_with(job.login.fields, body, content_type)
    if form is not None and set(form.xpath(".//input[@type='password']/@name")) & set(job.login.fields):
        raise WmspiderError("the site showed its login form again; check login.fields")
