"""Pages as they were served, each stored once under its SHA-256."""

import hashlib
from collections.abc import Iterable

from sqlalchemy import Connection, delete

from wmspider.items import Copy
from wmspider.store.prepared import Prepared
from wmspider.store.tables import is_referred_to
from wmspider.store.tables.findings import copies

_ADD = Prepared.insert_new(copies)


def keep(connection: Connection, copy: Copy) -> str:
    """Returns the digest by which to refer to the copy."""
    digest = hashlib.sha256(copy.body).hexdigest()
    row = {name: getattr(copy, name) for name in ("body", "media_type", "extension", "encoding")}
    _ADD(connection, row | {"digest": digest})
    return digest


def drop_unused(connection: Connection, digests: Iterable[str | None]) -> None:
    unused = ~is_referred_to(copies.c.digest)
    connection.execute(delete(copies).where(copies.c.digest.in_(set(digests)), unused))
