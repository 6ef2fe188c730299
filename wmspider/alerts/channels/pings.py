"""Keeping a page's "@everyone", "@name" or "<!channel>" from notifying anybody in a chat."""

from __future__ import annotations

import re
from urllib.parse import quote

# Each pattern matches the sign that starts a ping. A template joins texts, so one may end with the sign.
_ALL = r"(?:everyone|here|channel|all|room|group|subteam)"
_GROUPS = rf"[@!](?={_ALL}\b)|(?<=<)[@!]|@(?=\*\*|$)|<(?=users/|at\b)|\((?=(?:met|rol)\))"
_NAMES = r"(?<!\w)@(?=\S)|@(?=[&\d])|[@!](?=[^\s|>]{1,80}[ \t]*[|>])"
_OF_GROUPS = re.compile(_GROUPS, re.IGNORECASE)
_OF_ANYBODY = re.compile(f"{_GROUPS}|{_NAMES}", re.IGNORECASE)
_URL = re.compile(r"(https?://[^\s<>]+)")


def disarm(text: str, *, names: bool) -> str:
    """The same text to a reader: a zero-width space follows the sign, which in a link is percent-encoded.

    Without `names`, a plain "@name" is left as it is.
    """
    signs = _OF_ANYBODY if names else _OF_GROUPS
    parts = _URL.split(text)
    parts[::2] = (signs.sub("\\g<0>\u200b", words) for words in parts[::2])
    parts[1::2] = (signs.sub(lambda sign: quote(sign[0]), url) for url in parts[1::2])
    return "".join(parts)
