"""A job's headers, password and cookies, and the one site that may see them."""

from __future__ import annotations

import base64
from http.cookiejar import DefaultCookiePolicy

from wmspider.job import Job
from wmspider.job.model import PUBLIC_HEADERS
from wmspider.net.addresses import site_of
from wmspider.net.identity import ACCEPT
from wmspider.text.urls import canonical_url


def cookie_policy() -> DefaultCookiePolicy:
    """Refuses cookies for the likes of `.co.rs`, with no list of suffixes to download."""
    return DefaultCookiePolicy(strict_domain=True)


class Credentials:
    """They go to the site of the job's first seed alone, and over https alone if that seed is https."""

    def __init__(self, job: Job | None, user_agent: str) -> None:
        self.common = {"User-Agent": user_agent, "Accept": ACCEPT}
        self._secret: dict[str, str] = {}
        self._cookies: dict[str, str] = {}
        self._seed = canonical_url(job.url[0]) if job and job.url else None
        if job is None:
            return
        for name, value in job.headers.items():
            (self.common if name.title() in PUBLIC_HEADERS else self._secret)[name.title()] = value.reveal()
        if job.auth:
            pair = f"{job.auth.user.reveal()}:{job.auth.password.reveal()}"
            self._secret["Authorization"] = f"Basic {base64.b64encode(pair.encode()).decode()}"
        self._cookies = _pairs(self._secret.pop("Cookie", ""))
        self._cookies |= {name: value.reveal() for name, value in job.cookies.items()}

    @property
    def has_secrets(self) -> bool:
        return bool(self._secret or self._cookies)

    def belong_to(self, url: str) -> bool:
        return self._seed is not None and is_as_safe(url, self._seed)

    def headers(self, url: str, jar_cookies: str = "") -> dict[str, str]:
        """`jar_cookies` is the Cookie header made of what the site has set, which wins over the job's."""
        headers, cookies = dict(self.common), jar_cookies
        if self.has_secrets and self.belong_to(url):
            headers |= self._secret
            renewed = _pairs(jar_cookies)
            own = [f"{name}={value}" for name, value in self._cookies.items() if name not in renewed]
            cookies = "; ".join(filter(None, [*own, jar_cookies]))
        return headers | {"Cookie": cookies} if cookies else headers


def is_as_safe(url: str, named: str) -> bool:
    """Whether `url` is on the site that the user named, and no less encrypted."""
    return site_of(url) == site_of(named) and (url.startswith("https:") or not named.startswith("https:"))


def _pairs(header: str) -> dict[str, str]:
    parts = (part.strip().partition("=") for part in header.split(";"))
    return {name: value for name, _, value in parts if name}
