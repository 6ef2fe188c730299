"""Searching a page's blocks for several queries, within limits. Every caller uses this one searcher."""
