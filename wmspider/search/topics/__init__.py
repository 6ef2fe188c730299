"""Searching each article for all topics at once."""

from wmspider.search.topics.topic_set import TopicSet

__all__ = ["TopicSet"]
