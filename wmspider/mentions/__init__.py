"""The identity of a mention: pure rules, with no I/O."""

from wmspider.mentions.identity import RULE_VERSION, find_mentions

__all__ = ["RULE_VERSION", "find_mentions"]
