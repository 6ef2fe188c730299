"""All the SQL, by subject. Each module's functions take the `Store` first."""

from wmspider.store.database import Store, StoreError

__all__ = ["Store", "StoreError"]
