"""Topics' side of alerts: what each does with a clip, which files are which topic, and delivery."""

from wmspider.alerts.topics.dispatching import TopicDispatcher
from wmspider.alerts.topics.policies import policy, review, tell_parted
from wmspider.alerts.topics.registry import register

__all__ = ["TopicDispatcher", "policy", "register", "review", "tell_parted"]
