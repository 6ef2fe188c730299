"""Mentions, their keys, and the pages on which they were seen."""
