"""The schema. Any change to it needs a migration in `../migrations/versions/`."""

from wmspider.store.tables import crawling, delivery, findings, scheduling
from wmspider.store.tables.base import metadata

__all__ = ["crawling", "delivery", "findings", "metadata", "scheduling"]
