"""The one spelling of a URL, for the frontier, the store and the keys of mentions."""

from __future__ import annotations

import ipaddress
import re
from functools import lru_cache
from urllib.parse import quote, unquote

MAX_LENGTH = 8192

_PARTS = re.compile(r"(?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?")
_PLAIN_PATH = re.compile(r"(?>(?:/[\w~-][\w.~,-]*+)*)/?", re.ASCII)
_AUTHORITY = re.compile(r"(\[[^\]]*\]|[^:\[\]]+)(?::([0-9]{0,5}))?")
_HOST = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNSAFE = re.compile(r"[^!#-;=?-_a-z|~]+")
_EDGES = "".join(map(chr, range(33))) + "\xa0\ufeff\u200b"
_LINE_BREAKS = dict.fromkeys(map(ord, "\t\r\n"))
_PORTS = {"http": 80, "https": 443}

_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*|/\(S\([a-z0-9]{24}\)\)(?=/)", re.IGNORECASE)
# Names such as `sid` also number stories and sittings, so those go only when the value is a token.
_NOISE = re.compile(
    r"""
    (?: utm_\w+ | mtm_\w+ | pk_(?:campaign|kwd|source|medium|content) | (?:fb|g|d|ms|y|tt|tw)clid
      | [gw]braid | gad_source | srsltid | mc_[ce]id | igshid | _ga | _gl | _hsenc | _hsmi | mkt_tok
      | __twitter_impression | phpsessid | jsessionid | aspsessionid\w* | cfid | cftoken | oscsid | zenid
    ) (?:=.*)?
    | (?:session_?id|sess_?id) = [\w.%-]{16,}
    | (?:sid|s) = [0-9a-f]{32}
    """,
    re.IGNORECASE | re.VERBOSE,
)


def canonical_url(href: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """Resolve `href` against `base`. Return None if it is malformed, or neither http nor https.

    `encoding` is that of the linking page: browsers use it for the query, and UTF-8 for the path.
    The order of parameters, the case of the path and a trailing slash are kept, as servers heed them.
    """
    if len(href) > MAX_LENGTH:
        return None
    return _canonical(href, base, encoding)


@lru_cache(maxsize=32)  # a page's own address is asked for a dozen times
def _canonical(href: str, base: str | None, encoding: str) -> str | None:
    try:
        origin, path, query = _resolved(href, _base(base) if base else None)
        if not _PLAIN_PATH.fullmatch(path):
            path = _without_dots(_escaped(_PATH_SESSION.sub("", path), "utf-8"))
        if query:
            query = "&".join(part for part in query.split("&") if not _NOISE.fullmatch(part))
        return f"{origin}{path or '/'}?{_escaped(query, encoding)}" if query else origin + (path or "/")
    except (ValueError, LookupError):
        return None


@lru_cache(maxsize=64)
def _base(base: str) -> tuple[str, str, str | None] | None:
    try:
        return _resolved(base, None)
    except ValueError:
        return None


def _resolved(href: str, base: tuple[str, str, str | None] | None) -> tuple[str, str, str | None]:
    """The origin, path and query of `href`, with the leniency of a browser."""
    href = href.strip(_EDGES)
    if not href.isprintable():
        href = href.translate(_LINE_BREAKS)
    if "\\" in href:
        before, mark, after = href.partition("?")
        href = before.replace("\\", "/") + mark + after
    parts = _PARTS.match(href)
    assert parts is not None
    scheme, authority, path, query = parts.groups()
    base_scheme = base[0].partition(":")[0] if base else ""
    scheme = scheme.lower() if scheme else base_scheme
    if scheme not in _PORTS:
        raise ValueError(href)
    if authority is not None:
        return _origin(scheme, authority), path, query
    if base is None or scheme != base_scheme:
        raise ValueError(href)
    origin, base_path, base_query = base
    if not path:
        return origin, base_path, base_query if query is None else query
    if not path.startswith("/"):
        path = f"{base_path.rpartition('/')[0]}/{path}"
    return origin, path, query


@lru_cache(maxsize=1024)
def _origin(scheme: str, authority: str) -> str:
    parts = _AUTHORITY.fullmatch(authority.rpartition("@")[2])
    if parts is None:
        raise ValueError(authority)
    port = int(parts[2] or _PORTS[scheme])
    if not 0 < port < 65536:
        raise ValueError(authority)
    return f"{scheme}://{_host(parts[1])}" + ("" if port == _PORTS[scheme] else f":{port}")


def _host(host: str) -> str:
    if host.startswith("["):
        return f"[{ipaddress.IPv6Address(host[1:-1]).compressed}]"
    host = unquote(host).lower()
    if not host.isascii():
        import idna

        host = idna.encode(host, uts46=True).decode("ascii")
    if len(host) > 254 or not _HOST.fullmatch(host):
        raise ValueError(host)
    return host


def _escaped(text: str, encoding: str) -> str:
    if encoding.lower().startswith(("utf-16", "utf-32", "utf-8")):
        encoding = "utf-8"
    if "%" in text:
        text = _ESCAPE.sub(lambda escape: escape[0].upper(), text)
    errors = "strict" if encoding == "utf-8" else "xmlcharrefreplace"
    return _UNSAFE.sub(lambda run: quote(run[0], safe="", encoding=encoding, errors=errors), text)


def _without_dots(path: str) -> str:
    kept: list[str] = []
    dots = ""
    for segment in path.split("/")[1:]:
        dots = segment.replace("%2E", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    if dots in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)
