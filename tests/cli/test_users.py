import pytest

from wmspider.store.accounts import credentials, users
from wmspider.store.accounts.credentials import Kind


@pytest.fixture
def user(workspace):
    workspace.topic("banka")
    return lambda *arguments, stdin=None: workspace.run("wmspider", "user", *arguments, stdin=stdin)


def test_a_user_is_added_changed_and_removed(user, workspace):
    options = ("--role", "client", "--topic", "banka", "--topic", "bnaka", "--password-stdin")
    added = user("add", "Đorđe", *options, stdin="\ufeff duga lozinka č\r\n")
    assert added.out == "Đorđe is a client of banka, bnaka.\n"
    assert "no topic 'bnaka'" in added.err and "no user is an admin" in added.err
    assert "has no password" in user("add", "ana", "--role", "admin").err
    assert user("edit", "đorđe", "--topic", "banka").err == ""
    assert user("list").out == "User   Role    Topics\nana    admin\nĐorđe  client  banka\n"
    user("password", "ana", "--password-stdin", stdin="nova lozinka")
    with workspace.store() as store:
        assert users.with_password(store, "Đorđe", " duga lozinka č").topics == ("banka",)
        assert users.with_password(store, "ana", "nova lozinka").is_admin
    user("remove", "Đorđe")
    assert "anyone on this machine is let in" in user("remove", "ana").err


def test_a_token_is_printed_alone_and_can_be_revoked(user, workspace):
    user("add", "morava", "--role", "client", "--topic", "banka")
    (token,) = user("token", "morava", "--label", "intranet").out.split()
    assert user("feed", "morava", "banka").out.startswith("/feeds/private/")
    listed = user("tokens").out
    assert "intranet" in listed and "feed of banka" in listed and token not in listed
    with workspace.store() as store:
        assert credentials.use(store, Kind.TOKEN, token)[0].name == "morava"
        user("revoke", "1")
        assert credentials.use(store, Kind.TOKEN, token) is None


def test_a_mistake_is_named_and_changes_nothing(user, workspace):
    workspace.topic("sindikat")
    user("add", "morava", "--role", "client")
    for arguments, cause in (
        (("add", "MORAVA", "--role", "admin"), "the name MORAVA is taken"),
        (("add", "ana", "--role", "admin", "--password-stdin"), "from 8 to 1000 characters"),
        (("password", "morava"), "use --password-stdin"),
        (("token", "nobody"), "no user 'nobody'"),
        (("feed", "morava", "sindikat"), "morava has no topic 'sindikat'"),
        (("revoke", "7"), "no token or feed address 7"),
    ):
        result = user(*arguments)
        assert (result.code, result.out) == (1, "") and cause in result.err
    assert user("list").out.split()[3:] == ["morava", "client"]
