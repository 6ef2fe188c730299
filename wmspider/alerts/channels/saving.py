"""The channel that saves matching pages, byte for byte, each with its concordance beside it."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from urllib.parse import unquote

from wmspider.alerts import wording
from wmspider.alerts.audience import Audience
from wmspider.alerts.channels.folder import Folder
from wmspider.alerts.message import ChannelDown, Outgoing
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.items import Copy
from wmspider.reports import view
from wmspider.reports.marks import CONCORDANCE
from wmspider.reports.stories import as_mentions
from wmspider.store.clips.reading import Clip
from wmspider.store.findings.mentions import StoredMention
from wmspider.text.folding import fold


def check(audience: Audience) -> None:
    assert audience.alarm.location
    for folder in (audience.alarm.location, *audience.alarm.location.parents):
        if os.path.isfile(folder):
            raise WmspiderError(f"{folder} is a file, not a folder")


def send(audience: Audience, home: Home, recipient: str, message: Outgoing) -> None:
    location = audience.alarm.location
    assert location
    try:
        with Folder(location) as folder:
            for page in _pages(message.mentions):
                _save(audience, folder, page, message)
            for clip in message.clips:
                _save_clip(audience, folder, clip, message)
    except OSError as error:
        raise ChannelDown(f"cannot write in {location}: {error.strerror or error}") from None


def _pages(mentions: Sequence[StoredMention]) -> Iterator[list[StoredMention]]:
    """The mentions of each page to save: where they were found, and the article that a teaser points to."""
    for _, page in groupby(mentions, lambda each: (each.page_url, each.found_at, each.copy)):
        yield list(page)
    articles = {each.article_copy: each.url for each in mentions}
    saved = {None, *(each.copy for each in mentions)}
    for digest in (each for each in articles if each not in saved):
        teasers = (each for each in mentions if each.article_copy == digest)
        yield [
            replace(each, url=articles[digest], page_url=articles[digest], copy=digest) for each in teasers
        ]


def _save(audience: Audience, folder: Folder, found: Sequence[StoredMention], message: Outgoing) -> None:
    first = found[0]
    stem = _stem(audience, view.by_page(found)[0])
    if copy := message.copy(first.copy) if first.copy else None:
        stem = _write_copy(folder, stem, copy)
    # A teaser's alert is sent again, alone, if its article is read after it has left.
    if not (first.article_copy and folder.has(stem + CONCORDANCE)):
        folder.add(stem, CONCORDANCE, wording.concordance(audience, found).encode(errors="replace"))


def _save_clip(audience: Audience, folder: Folder, clip: Clip, message: Outgoing) -> None:
    """An article of several pages is a file for each."""
    found = as_mentions(clip)
    _save(audience, folder, found, message)
    for number, page in enumerate(message.pages_of(clip)[1:], 2):
        if copy := message.copy(page.copy):
            _write_copy(folder, f"{_stem(audience, found[0])}-{number}", copy)


def _write_copy(folder: Folder, stem: str, copy: Copy) -> str:
    is_plain = re.fullmatch(r"(\.[A-Za-z0-9]{1,8}){1,3}", copy.extension)
    return folder.add(stem, copy.extension.lower() if is_plain else ".bin", copy.body)


def _stem(audience: Audience, mention: StoredMention) -> str:
    """The same for a resend, and different for each version of each page."""
    # A headline's title is that of its target, not of the page that is saved.
    title = mention.title if mention.url == mention.page_url else ""
    slug = _slug(title) or _slug(unquote(mention.page_url.partition(":")[2])) or "page"
    identity = f"{mention.job}\n{mention.found_at}\n{mention.page_url}\n{mention.copy}"
    digest = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:10]
    return f"{datetime.fromtimestamp(mention.found_at, audience.zone):%Y-%m-%d_%H%M}_{slug}_{digest}"


def _slug(text: str) -> str:
    slug = "-".join(re.findall(r"[a-z0-9]+", fold(text[:300])))
    return slug if len(slug) <= 60 else slug[:61].rsplit("-", 1)[0][:60]
