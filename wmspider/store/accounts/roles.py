"""Roles, and what a user in each may see."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from wmspider.store.clips.reading import ALL, Filter


class Role(StrEnum):
    """Each may do all that those before it may."""

    CLIENT = "client"
    ANALYST = "analyst"
    ADMIN = "admin"


@dataclass(frozen=True, slots=True)
class User:
    """`topics` are a client's. Staff see every topic."""

    id: int | None
    name: str
    role: Role
    topics: tuple[str, ...] = ()

    def has(self, role: Role) -> bool:
        """Whether the user's role is this one or a higher one."""
        return list(Role).index(self.role) >= list(Role).index(role)

    @property
    def is_admin(self) -> bool:
        return self.has(Role.ADMIN)

    @property
    def is_staff(self) -> bool:
        return self.has(Role.ANALYST)

    @property
    def clips(self) -> Filter:
        """All the clips that the user may see. Narrow every filter with `wanted.within(user.clips)`."""
        return ALL if self.is_staff else Filter(self.topics)

    def sees(self, topic: str) -> bool:
        return self.is_staff or topic in self.topics


# Whoever has `WMSPIDER_PASSWORD`, or sits at the machine while there is neither a password nor a user.
OWNER = User(None, "owner", Role.ADMIN)
