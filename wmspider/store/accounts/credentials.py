"""Sessions, tokens and private feed addresses. Only the digest of a secret is stored."""

from __future__ import annotations

import hashlib
import re
import secrets
from dataclasses import dataclass, fields
from enum import StrEnum

from sqlalchemy import ColumnElement, delete, insert, select, update

from wmspider.store.accounts import users
from wmspider.store.accounts.roles import OWNER, User
from wmspider.store.database import Store
from wmspider.store.tables.accounts import credentials

SESSION_SECONDS = 30 * 86400
_USE_NOTED_EVERY = 3600  # so that most requests write nothing
_SECRET = re.compile("wms_[0-9a-f]{48}")


class Kind(StrEnum):
    SESSION = "session"
    TOKEN = "token"
    FEED = "feed"


@dataclass(frozen=True, slots=True)
class Credential:
    """With no `user_id`, the owner's. A feed's opens one `topic` or one `job`. `used_at` is to the hour."""

    id: int
    user_id: int | None
    kind: str
    label: str
    topic: str | None
    job: str | None
    created_at: float
    used_at: float | None


_CREDENTIALS = select(*(credentials.c[field.name] for field in fields(Credential)))


def is_secret(text: str) -> bool:
    """Whether it looks like one of ours, valid or not. Such text is no guess at a password."""
    return bool(_SECRET.fullmatch(text))


def feed_path(secret: str) -> str:
    return f"/feeds/private/{secret}.atom"


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _is_expired(store: Store) -> ColumnElement[bool]:
    is_old = credentials.c.created_at <= store.clock() - SESSION_SECONDS
    return (credentials.c.kind == Kind.SESSION.value) & is_old


def issue(
    store: Store, user: User, kind: Kind, label: str = "", *, topic: str | None = None, job: str | None = None
) -> str:
    """Returns the secret, which cannot be had again."""
    secret = f"wms_{secrets.token_hex(24)}"
    row = {
        "user_id": user.id,
        "kind": kind.value,
        "label": " ".join(label.split()),
        "topic": topic,
        "job": job,
    }
    with store.write() as connection:
        connection.execute(delete(credentials).where(_is_expired(store)))
        connection.execute(
            insert(credentials), row | {"digest": _digest(secret), "created_at": store.clock()}
        )
    return secret


def use(store: Store, kind: Kind, secret: str) -> tuple[User, Credential] | None:
    """Whose it is, with the rights that they have now, if it is still valid."""
    its = (credentials.c.digest == _digest(secret), credentials.c.kind == kind.value)
    with store.read() as connection:
        row = connection.execute(_CREDENTIALS.where(*its, ~_is_expired(store))).first()
    if row is None:
        return None
    found = Credential(*row)
    if kind is not Kind.SESSION and (found.used_at or 0) <= store.clock() - _USE_NOTED_EVERY:
        with store.write() as connection:
            connection.execute(update(credentials).where(*its).values(used_at=store.clock()))
    user = OWNER if found.user_id is None else users.by_id(store, found.user_id)
    return (user, found) if user else None


def _lasting(user: User | None) -> list[ColumnElement[bool]]:
    whose = [credentials.c.user_id == user.id] if user else []
    return [credentials.c.kind != Kind.SESSION.value, *whose]


def listed(store: Store, user: User | None = None) -> list[Credential]:
    """The tokens and feed addresses of one user, or of all, oldest first."""
    query = _CREDENTIALS.where(*_lasting(user)).order_by(credentials.c.id)
    with store.read() as connection:
        return [Credential(*row) for row in connection.execute(query)]


def revoke(store: Store, credential_id: int, user: User | None = None) -> bool:
    """Returns whether there was such a token or feed address, of this user if one is given."""
    gone = delete(credentials).where(credentials.c.id == credential_id, *_lasting(user))
    with store.write() as connection:
        return bool(connection.execute(gone).rowcount)


def end_session(store: Store, secret: str) -> None:
    with store.write() as connection:
        connection.execute(delete(credentials).where(credentials.c.digest == _digest(secret)))
