"""Adding, changing and removing users, and checking their passwords."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from wmspider.errors import Message, WmspiderError
from wmspider.store.accounts.roles import OWNER, Role, User
from wmspider.store.database import Store, upsert
from wmspider.store.findings import reads
from wmspider.store.tables.accounts import credentials, unread_mentions, user_topics, users

SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 1000
# No colon, which ends the name in Basic authentication.
_NAME = re.compile(r"\w(?:[\w.@+ -]{0,98}\w)?")
# OWASP's parameters. A feed reader may send its password with every request.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


class UserError(WmspiderError):
    """What was given for a user cannot be taken."""


def folded(name: str) -> str:
    """Names that differ only in case are one."""
    return unicodedata.normalize("NFC", name.strip().casefold())


def _typed(password: str) -> bytes:
    """The same on keyboards that compose č in different ways."""
    return unicodedata.normalize("NFC", password).encode(errors="replace")


def _hash(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        limits = {"least": SHORTEST_PASSWORD, "most": LONGEST_PASSWORD}
        raise UserError(Message("a password has from {least} to {most} characters", **limits))
    return _HASHER.hash(_typed(password))


@cache
def _nobody_s_hash() -> str:
    return _HASHER.hash("")


def _found(store: Store, *conditions: ColumnElement[bool]) -> list[User]:
    query = select(users.c.id, users.c.name, users.c.role, user_topics.c.topic).outerjoin(user_topics)
    topics: dict[tuple[int, str, str], list[str]] = {}
    with store.read() as connection:
        for number, name, role, topic in connection.execute(query.where(*conditions)):
            topics.setdefault((number, name, role), []).extend(filter(None, [topic]))
    return [User(*row[:2], Role(row[2]), tuple(sorted(its))) for row, its in topics.items()]


def every(store: Store) -> list[User]:
    """By name."""
    return sorted(_found(store), key=lambda user: folded(user.name))


def exist(store: Store) -> bool:
    with store.read() as connection:
        return connection.scalar(select(users.c.id).limit(1)) is not None


def by_id(store: Store, user_id: int) -> User | None:
    return next(iter(_found(store, users.c.id == user_id)), None)


def by_name(store: Store, name: str) -> User | None:
    return next(iter(_found(store, users.c.folded_name == folded(name))), None)


def with_password(store: Store, name: str, password: str) -> User | None:
    """The user, if this is their password. An unknown name takes as long as a wrong password."""
    with store.read() as connection:
        stored = connection.scalar(select(users.c.password).where(users.c.folded_name == folded(name)))
    try:
        _HASHER.verify(stored or _nobody_s_hash(), _typed(password))
    except (VerificationError, InvalidHashError):
        return None
    return by_name(store, name) if stored else None


def add(
    store: Store, name: str, role: Role, topics: Collection[str] = (), password: str | None = None
) -> User:
    """Raises UserError. A user with no password cannot log in, but can be given tokens."""
    name = unicodedata.normalize("NFC", name.strip())
    if not _NAME.fullmatch(name):
        raise UserError(Message("a name has up to 100 letters and digits, with spaces or . _ @ + - inside"))
    hashed = None if password is None else _hash(password)
    row = {"name": name, "folded_name": folded(name), "role": Role.CLIENT.value, "password": hashed}
    with store.write() as connection:
        user_id = connection.scalar(
            upsert(connection, users).on_conflict_do_nothing().returning(users.c.id), row
        )
        if user_id is None or folded(name) == OWNER.name:
            raise UserError(Message("the name {name} is taken", name=name))
        return _assign(connection, User(user_id, name, Role.CLIENT), role, topics)


def assign(store: Store, user: User, role: Role, topics: Collection[str]) -> User:
    """Set the role and, for a client, the topics. It holds from the user's next request."""
    with store.write() as connection:
        return _assign(connection, user, role, topics)


def _assign(connection: Connection, old: User, role: Role, topics: Collection[str]) -> User:
    new = User(old.id, old.name, role, tuple(sorted(set(topics))) if role is Role.CLIENT else ())
    connection.execute(update(users).where(users.c.id == new.id).values(role=role.value))
    connection.execute(delete(user_topics).where(user_topics.c.user_id == new.id))
    if new.topics:
        connection.execute(insert(user_topics), [{"user_id": new.id, "topic": each} for each in new.topics])
    if new.is_staff != old.is_staff:
        connection.execute(delete(unread_mentions).where(unread_mentions.c.user_id == new.id))
    if new.is_staff and not old.is_staff:
        reads.start(connection, new.id)
    return new


def set_password(store: Store, user: User, password: str) -> None:
    """It ends the user's sessions. Raises UserError."""
    hashed = _hash(password)
    with store.write() as connection:
        connection.execute(update(users).where(users.c.id == user.id).values(password=hashed))
        sessions = (credentials.c.user_id == user.id, credentials.c.kind == "session")
        connection.execute(delete(credentials).where(*sessions))


def remove(store: Store, user: User) -> None:
    """With their sessions, tokens, feed addresses and read marks."""
    with store.write() as connection:
        connection.execute(delete(users).where(users.c.id == user.id))
