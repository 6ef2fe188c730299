"""Outlets: adding many at once, and how each is doing."""
