"""Normalize, tokenize, lookup, locate and alert: from a page to its stored mentions and clips."""
