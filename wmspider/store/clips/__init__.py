"""Clips: the articles that satisfy a topic, with their mentions, copies and review."""
