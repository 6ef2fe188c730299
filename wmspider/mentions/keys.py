"""The hashes by which mentions are known."""

import re
from hashlib import blake2b

_REFERRAL = re.compile(
    r"(?:ref|referr?er|source|src|from|via|rss|feed|amp|print)(?:=(?:[a-z][\w.-]*|[01]?))?", re.IGNORECASE
)
_COPY_ENDING = re.compile(r"/(?:amp|print)/?\Z|/\Z")


def key(kind: bytes, place: str, sentence: str) -> bytes:
    data = f"{place}\n{sentence}".encode(errors="surrogatepass")
    return blake2b(data, digest_size=16, person=kind).digest()


def plain_url(url: str) -> str:
    """`url` without what says where the link stood, or that it leads to an AMP or print copy."""
    path, _, query = url.partition("?")
    kept = "&".join(each for each in query.split("&") if each and not _REFERRAL.fullmatch(each))
    if path.count("/") > 3:
        path = _COPY_ENDING.sub("", path)
    return f"{path}?{kept}" if kept else path
