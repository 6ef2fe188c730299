"""Sites, and the addresses that a public site must not lead to."""

from __future__ import annotations

import ipaddress
import re
import socket
from functools import lru_cache
from urllib.parse import quote, urlsplit

from wmspider.errors import WmspiderError

PRINTABLE = bytes(range(0x21, 0x7F))
_AFTER_ORIGIN = re.compile(r"https?://[^/?#]+/?([^#]*)", re.IGNORECASE)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class PrivateAddress(WmspiderError):
    def __init__(self, address: str) -> None:
        super().__init__(f"refused: {address} is a private address, and a public site led there")


def site_of(url: str) -> str:
    """The host without `www.`, and the port unless it is the scheme's own."""
    return _site("/".join(url.split("/", 3)[:3]))


@lru_cache(maxsize=4096)
def _site(origin: str) -> str:
    parts = urlsplit(origin)
    host = (parts.hostname or "").rstrip(".").removeprefix("www.")
    return host if parts.port in (None, 443 if parts.scheme == "https" else 80) else f"{host}:{parts.port}"


def as_written(written: str, canonical: str) -> str:
    """What to ask for: the canonical origin, which is the one that was judged, and the rest as written.

    What looks like a session id may be what a redirect or the user means to send.
    """
    rest = _AFTER_ORIGIN.match(written.strip())
    if rest is None or "\\" in written:
        return canonical
    origin = "/".join(canonical.split("/", 3)[:3])
    return f"{origin}/{quote(rest[1], safe=PRINTABLE, errors='replace')}"


@lru_cache(maxsize=4096)
def is_private(address: str) -> bool:
    """True for all that is not a public unicast address, also when it is wrapped in IPv6."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        if ip.is_site_local:
            return True
        wrapped = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 or int(ip) < 2**32 else None
        ip = ip.ipv4_mapped or ip.sixtofour or wrapped or ip
    return not ip.is_global or ip.is_multicast


def private_address_of(host: str) -> str | None:
    """One of the host's addresses that is private, if it has any. Blocks on the resolver."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return None
    return next((address for info in found if is_private(address := str(info[4][0]))), None)


NO_HTTPS = "this site does not answer over HTTPS; write its address with http://"


def is_plain_http(error: BaseException) -> bool:
    """Whether a TLS handshake was answered by something that is no TLS, in the words of any OpenSSL."""
    text = f"{error!r} {error}".lower().replace("_", " ")
    return any(
        sign in text for sign in ("wrong version number", "record layer failure", "packet length too long")
    )
