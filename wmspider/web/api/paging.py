"""The pages of the API's lists."""

from __future__ import annotations

from typing import Any

from flask import request, url_for

from wmspider.web.arguments import whole_number

Json = dict[str, Any]
_PAGE = 100
_LARGEST_PAGE = 1000
_PARAMETERS = (
    *("job", "topic", "text", "since", "until", "unread", "run", "order", "limit", "state", "story"),
    *("role", "outlet", "author", "published_since", "published_until"),
)


def page_size() -> int:
    return whole_number("limit", 1, _LARGEST_PAGE) or _PAGE


def page(items: list[Json], after: object) -> Json:
    same: Json = {name: request.args.getlist(name) for name in _PARAMETERS if name in request.args}
    return {"items": items, "next": url_for(str(request.endpoint), **same, after=after) if after else None}
