"""Users, their tokens and their private feed addresses."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from wmspider.errors import WmspiderError
from wmspider.home import Home

if TYPE_CHECKING:
    from wmspider.store import Store
    from wmspider.store.accounts.roles import User

commands = typer.Typer()
_user = typer.Typer(help="Accounts for the control centre and the API.", no_args_is_help=True)
commands.add_typer(_user, name="user")


class _Role(StrEnum):
    """The store's roles, named here so that the command line starts without the store."""

    ADMIN = "admin"
    ANALYST = "analyst"
    CLIENT = "client"


_ROLES = "An admin does everything, an analyst reviews and edits topics, a client reads its own topics."
_Name = Annotated[str, typer.Argument(metavar="NAME", help="The name that the user logs in with.")]
_Topics = Annotated[
    list[str] | None, typer.Option("--topic", metavar="TOPIC", help="A client's topic. Repeat it for more.")
]
_Stdin = Annotated[bool, typer.Option("--password-stdin", help="Read the password from standard input.")]
_Label = Annotated[str, typer.Option(help="What it is for, to tell it from the others later.")]


@contextmanager
def _opened(name: str) -> Iterator[tuple[Store, User]]:
    from wmspider.store import Store
    from wmspider.store.accounts import users

    with Store.open(Home.find()) as store:
        if not (user := users.by_name(store, name)):
            raise WmspiderError(f"no user {name!r}; `wmspider user list` lists them")
        yield store, user


def _password(from_stdin: bool) -> str | None:
    """None if there is nobody to ask."""
    from wmspider.text.decoding import decode_text

    if from_stdin:
        return decode_text(sys.stdin.buffer.read(10_000)).partition("\n")[0].removesuffix("\r")
    if not sys.stdin.isatty():
        return None
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


def _note(text: str) -> None:
    print(f"wmspider: {text}", file=sys.stderr)


def _note_topics(store: Store, topics: Sequence[str] | None) -> None:
    """A topic that turns out to replace a deleted one loses its clients, so that must be known first."""
    if topics:
        from wmspider.alerts.topics import register

        register(store, Home.find())


def _describe(store: Store, user: User, topics: Sequence[str]) -> None:
    role = f"an {user.role}" if user.is_staff else f"a client of {', '.join(user.topics) or 'no topic'}"
    print(f"{user.name} is {role}.")
    if topics and user.is_staff:
        _note(f"--topic has no effect: an {user.role} sees every topic")
    for topic in sorted(set(user.topics) - Home.find().topic_files().keys()):
        _note(f"there is no topic {topic!r} in {Home.find().topics} yet")
    _warn_of_access(store)


def _warn_of_access(store: Store) -> None:
    from wmspider.store.accounts import users

    everyone = users.every(store)
    if Home.find().password or any(user.is_admin for user in everyone):
        return
    state = "no user is an admin" if everyone else "no user is left, so anyone on this machine is let in"
    _note(f"{state}; add an admin, unless `wmspider serve` has WMSPIDER_PASSWORD")


def _table(*rows: Sequence[object]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@_user.command()
def add(
    name: _Name,
    role: Annotated[_Role, typer.Option(help=_ROLES, case_sensitive=False)],
    topics: _Topics = None,
    password_stdin: _Stdin = False,
) -> None:
    """Add a user. From then on, everybody must log in."""
    from wmspider.store import Store
    from wmspider.store.accounts import users
    from wmspider.store.accounts.roles import Role

    password = _password(password_stdin)
    with Store.open(Home.find()) as store:
        _note_topics(store, topics)
        user = users.add(store, name, Role(role), topics or (), password)
        _describe(store, user, topics or ())
    if password is None:
        _note(f"{user.name} has no password, and cannot log in until `wmspider user password` sets one")


@_user.command()
def edit(
    name: _Name,
    role: Annotated[_Role | None, typer.Option(help=_ROLES, case_sensitive=False)] = None,
    topics: _Topics = None,
) -> None:
    """Change a user's role, or replace a client's topics."""
    from wmspider.store.accounts import users
    from wmspider.store.accounts.roles import Role

    with _opened(name) as (store, user):
        _note_topics(store, topics)
        _describe(
            store, users.assign(store, user, Role(role or user.role), topics or user.topics), topics or ()
        )


@_user.command()
def password(name: _Name, password_stdin: _Stdin = False) -> None:
    """Set a user's password, and end their sessions."""
    from wmspider.store.accounts import users

    with _opened(name) as (store, user):
        if (given := _password(password_stdin)) is None:
            raise WmspiderError("there is no terminal to ask on; use --password-stdin")
        users.set_password(store, user, given)
        print(f"{user.name} has a new password, and is logged out.")


@_user.command("list")
def list_users() -> None:
    """List the users, with their roles and topics."""
    from wmspider.store import Store
    from wmspider.store.accounts import users

    with Store.open(Home.find()) as store:
        rows = [(user.name, user.role, ", ".join(user.topics)) for user in users.every(store)]
    _table(("User", "Role", "Topics"), *rows) if rows else print("There are no users.")


@_user.command()
def remove(name: _Name) -> None:
    """Remove a user. Their sessions, tokens and feed addresses stop working at once."""
    from wmspider.store.accounts import users

    with _opened(name) as (store, user):
        users.remove(store, user)
        print(f"{user.name} is removed.")
        _warn_of_access(store)


@_user.command()
def token(name: _Name, label: _Label = "") -> None:
    """Print a new token, with which a program has the user's rights. It is shown only now."""
    from wmspider.store.accounts import credentials

    with _opened(name) as (store, user):
        print(credentials.issue(store, user, credentials.Kind.TOKEN, label))


@_user.command()
def feed(
    name: _Name,
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="One that the user may see.")],
    label: _Label = "",
) -> None:
    """Print the path of a new private feed of a topic's approved clips. It is shown only now."""
    from wmspider.store.accounts import credentials

    with _opened(name) as (store, user):
        if not (topic in Home.find().topic_files() and user.sees(topic)):
            raise WmspiderError(f"{user.name} has no topic {topic!r}")
        print(
            credentials.feed_path(credentials.issue(store, user, credentials.Kind.FEED, label, topic=topic))
        )


@_user.command()
def tokens() -> None:
    """List everybody's tokens and private feed addresses, without their secrets."""
    from wmspider.store import Store
    from wmspider.store.accounts import credentials, users
    from wmspider.store.accounts.roles import OWNER
    from wmspider.text.times import iso

    with Store.open(Home.find()) as store:
        found, names = (
            credentials.listed(store),
            {user.id: user.name for user in (OWNER, *users.every(store))},
        )
    rows = [
        (
            each.id,
            names[each.user_id],
            f"feed of {each.topic or each.job}" if each.topic or each.job else each.kind,
            iso(each.created_at),
            iso(each.used_at) or "never",
            each.label,
        )
        for each in found
    ]
    _table(("Id", "User", "Kind", "Made", "Last used", "Label"), *rows) if rows else print("There are none.")


@_user.command()
def revoke(
    number: Annotated[int, typer.Argument(metavar="ID", min=1, max=2**62, help="As `user tokens` lists it.")],
) -> None:
    """Revoke a token or a private feed address."""
    from wmspider.store import Store
    from wmspider.store.accounts import credentials

    with Store.open(Home.find()) as store:
        if not credentials.revoke(store, number):
            raise WmspiderError(f"no token or feed address {number}; `wmspider user tokens` lists them")
    print(f"{number} is revoked.")
