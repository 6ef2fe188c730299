"""Scrapyd: the embedded server, its process launcher, the deployed egg and a client of its API."""
