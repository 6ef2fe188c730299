"""Reaching a site: address guards, credentials, proxies, pacing and the blocking HTTP client."""
