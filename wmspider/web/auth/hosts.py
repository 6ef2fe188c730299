"""Addresses and host names, as requests give them."""

from __future__ import annotations

import ipaddress
from urllib.parse import urlsplit


def ip(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """Raises ValueError for a name."""
    parsed = ipaddress.ip_address(address.strip("[]"))
    return getattr(parsed, "ipv4_mapped", None) or parsed


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip(host).is_loopback
    except ValueError:
        return False


def host_name(host: str) -> str:
    try:
        return (urlsplit(f"//{host}").hostname or "").removesuffix(".")
    except ValueError:
        return ""
