"""What the web may not do to paths and secrets, although a file written by hand may."""

import io
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.waiting import dead_url
from tests.web.graphs import grf
from wmspider.home import Home
from wmspider.job import Job, JobError
from wmspider.web.editor import rules, source
from wmspider.web.editor.fields import paths
from wmspider.web.editor.source import MASK

URL, SECOND, OTHER = dead_url(), dead_url(), dead_url()
HOST = urlsplit(dead_url()).netloc
WITH_SECRETS = f"""\
url = ["{URL}", "{SECOND}"]
query = "Tadić"
proxy = "http://ana:SECRET1@{HOST}"
# password = "SECRET2"

[headers]
X-Token = "${{SITE_TOKEN}}" # SECRET3

[auth]
user = "SECRET4"
password = "SECRET5"

[login]
url = "{URL}login"
fields = {{ pin = "SECRET6" }}

[alarm]
notify = [
    "json://{HOST}/SECRET7",
    "json://{HOST}/SECRET8",
]
"""


@pytest.fixture
def secretive(home, monkeypatch):
    monkeypatch.setenv("SITE_TOKEN", "SECRET9")
    path = home.jobs / "news.toml"
    path.write_text(WITH_SECRETS, encoding="utf-8")
    return path


@pytest.fixture
def outside(tmp_path, home):
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "private.grf").write_text(grf("tajna"))
    (home.path / "link").symlink_to(folder)
    return folder


def new(client, shown=None, **typed):
    return client.submit("/new", shown, **{"name": "news", "url": URL, "kind": "query", "query": "a"} | typed)


def as_text(client, change):
    shown = client.page("/jobs/news/text").get_element_by_id("text").value[1:]
    assert change(shown) != shown
    return client.submit("/jobs/news/text", text=change(shown))


def upload(name, text):
    return io.BytesIO(text.encode()), name


@pytest.mark.parametrize("field", paths(Job))
def test_no_path_leaves_the_home_or_reaches_its_own_files(client, home, outside, workspace, field):
    workspace.job("other", url=URL)
    chosen = (
        {"source": field} if field in ("folder", "mailbox") else {"kind": "graph"} if field == "graph" else {}
    )
    form = client.get("/new")
    for path in (outside, "../outside", "..\\outside", "~", "link", "link/private.grf"):
        assert "inside the home" in client.errors(new(client, form, **chosen, **{field: str(path)}))[field], (
            path
        )
    for path in (".", "var", "var/runs/x.txt", "jobs", "jobs/other.toml", ".git", "docs/../var"):
        assert "own files" in client.errors(new(client, form, **chosen, **{field: path}))[field], path
    assert list(home.job_files()) == ["other"]


def test_a_reader_is_set_only_on_its_own_kind_of_file(client, home):
    (home.path / "server.env").write_text("TOKEN=SECRET")
    reply = new(client, dictionaries="server.env")
    assert "must end in" in client.errors(reply)["dictionaries"]


def test_a_path_written_by_hand_may_stay_but_not_spread(client, workspace, outside):
    workspace.job(folder=str(outside), graph=str(outside / "private.grf"), query=None)
    assert client.submit("/jobs/news/edit", interval="1h").status_code == 303
    assert as_text(client, lambda text: text.replace("1h", "2h")).status_code == 303
    assert "alarm.location" in client.errors(
        client.submit("/jobs/news/edit", **{"alarm.location": str(outside)})
    )
    reply = as_text(client, lambda text: text + f'alarm = "null; {outside}"\n')
    assert (reply.status_code, workspace.load().interval, workspace.load().alarm.location) == (
        422,
        7200,
        None,
    )


def test_graphs_and_dictionaries_can_be_uploaded(client, workspace, home):
    files = {
        "graph-files": upload("graphs/Glavni.GRF", grf(":Ime")),
        "graph-subgraphs": [upload("../../Ime.grf", grf("<N+Hum>"))],
        "dictionaries-files": [upload("imena.dic", "Tadić,.N+Hum\n")],
    }
    refused = new(client, kind="graph", interval="x", **files)
    assert client.errors(client.submit("/new", refused, interval="")) == {}
    job = workspace.load()
    assert sorted(path.name for path in job.graph.parent.iterdir()) == ["Glavni.GRF", "Ime.grf"]
    assert {job.graph.parent.parent, job.dictionaries[0].parent.parent} == {home.jobs / "uploads"}


@pytest.mark.parametrize("name", ["job.toml", "code.py", ".grf", "a\0.grf", "x" * 300 + ".grf"])
def test_other_files_cannot_be_uploaded(client, home, name):
    assert "graph" in client.errors(new(client, kind="graph", **{"graph-files": upload(name, "x")}))
    assert list(home.jobs.iterdir()) == []


@pytest.mark.parametrize("page", ["/new", "/workbench"])
@pytest.mark.parametrize("call", ["..:..:..:..:outside:private", "..:..:..:link:private"])
def test_a_subgraph_call_cannot_leave_the_home(client, outside, page, call):
    reply = client.submit(page, url=URL, kind="graph", **{"graph-files": upload("a.grf", grf(f":{call}"))})
    assert "outside the folder" in client.errors(reply)["graph"]
    assert "tajna" not in reply.text


@pytest.mark.parametrize("field", ["query", "unless"])
def test_an_expression_cannot_call_a_graph_outside_the_home(client, home, outside, field):
    (home.path / "graphs").mkdir()
    (home.path / "graphs" / "link").symlink_to(outside)
    typed = {"kind": "query", "query": "a", "repository": "graphs", field: "::link:private"}
    reply = client.submit("/workbench", **typed)
    assert "outside the folder" in client.errors(reply)[field]


def test_a_home_that_holds_the_program_does_not_give_it_away():
    package = Path(rules.__file__).parents[2]
    assert "own files" in rules.path_fault(
        "alarm.location", package / "web/static", Home(package.parent), None
    )


def test_no_page_shows_a_secret(client, secretive):
    pages = ["/", "/api/jobs", "/workbench?job=news"]
    pages += [f"/jobs/news{page}" for page in ("", "/edit", "/copy", "/text", "/delete")]
    slips = [
        ("", ""),
        ("[auth]", "[auth"),
        ("[headers]", "[heders]"),
        ('password = "', 'pasword: "'),
        ("]\n", "\n"),
    ]
    for right, wrong in [*slips, ('"SECRET5"', "SECRET5"), ("notify", "tell"), ('"', "")]:
        secretive.write_text(WITH_SECRETS.replace(right, wrong), encoding="utf-8")
        for page in pages:
            assert "SECRET" not in client.get(page, follow_redirects=True).text, (page, wrong)


def test_secrets_survive_edits_that_leave_their_dots(client, secretive):
    client.submit("/jobs/news/edit", query="Boris")
    as_text(client, lambda text: text.replace("Boris", "Ana"))
    assert secretive.read_text("utf-8") == WITH_SECRETS.replace("Tadić", "Ana")


def test_one_secret_can_be_added_or_removed_beside_kept_ones(client, secretive, workspace):
    typed = {"headers": f"X-Token: {MASK}\nX-New: a: b", "alarm.notify": f"json://{MASK}2", "proxy": ""}
    assert client.submit("/jobs/news/edit", **typed).status_code == 303
    job = workspace.load()
    assert {name: secret.source for name, secret in job.headers.items()} == {
        "X-Token": "${SITE_TOKEN}",
        "X-New": "a: b",
    }
    assert ([secret.source[-7:] for secret in job.alarm.notify], job.proxy) == (["SECRET8"], None)


def test_a_typed_secret_is_kept_unseen_while_the_form_is_corrected(client, workspace):
    refused = new(
        client, interval="x", cookies="id=SECRET1", **{"auth.user": "ana", "auth.password": "SECRET2"}
    )
    assert "SECRET" not in refused.text
    client.submit("/new", refused, interval="")
    job = workspace.load()
    assert (job.cookies["id"].source, job.auth.password.source) == ("SECRET1", "SECRET2")
    assert job.path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("field", ["headers", "cookies", "proxy", "alarm.notify"])
def test_the_web_cannot_name_an_environment_variable(client, secretive, field):
    value = "a: ${SITE_TOKEN}" if field in ("headers", "cookies") else OTHER + "${SITE_TOKEN}"
    assert "Environment variables" in client.errors(client.submit("/jobs/news/edit", **{field: value}))[field]
    escaped = as_text(client, lambda text: text + '[cookies]\na = "\\u0024{SITE_TOKEN}"\n')
    assert "Environment variables" in escaped.text
    assert secretive.read_text("utf-8") == WITH_SECRETS


@pytest.mark.parametrize("page", ["/jobs/news/edit", "/jobs/news/copy"])
@pytest.mark.parametrize(
    "change",
    [
        {"url": OTHER},
        {"url": f"{URL}\n{OTHER}"},
        {"url": f"{SECOND}\n{URL}"},
        {"login.url": f"{URL}echo"},
        {"proxy": OTHER},
        {"verify_tls": None},
        {"scope": "any"},
    ],
)
def test_kept_secrets_cannot_be_pointed_elsewhere(client, secretive, home, page, change):
    errors = client.errors(client.submit(page, **change))
    assert errors.keys() == {"headers", "auth.user", "auth.password", "login.fields"}
    assert (list(home.job_files()), secretive.read_text("utf-8")) == (["news"], WITH_SECRETS)


def test_a_job_can_move_once_its_secrets_are_typed_again(client, secretive, workspace):
    again = {"auth.user": "SECRET4", "auth.password": "SECRET5", "headers": "", "login.fields": "pin: 1"}
    assert client.submit("/jobs/news/edit", url=OTHER, **again).status_code == 303
    assert (workspace.load().url, len(workspace.load().alarm.notify)) == ((OTHER,), 2)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(f'["{URL}"', f'["{OTHER}"'),
        lambda text: text.replace('"Tadić"', f'"{MASK}5"'),
        lambda text: text.replace('"Tadić"', f'"""\npassword = "{MASK}5"\n"""'),
        lambda text: text.replace('"Tadić"', f'"""\n# password = "{MASK}2"\n"""'),
        lambda text: text + f'# look: "{MASK}5"\n',
        lambda text: text.replace("X-Token", "User-Agent"),
    ],
)
def test_the_text_editor_cannot_move_a_secret(client, secretive, change):
    reply = as_text(client, change)
    assert (reply.status_code, "SECRET" in reply.text) == (422, False)
    assert secretive.read_text("utf-8") == WITH_SECRETS


def test_a_broken_file_is_mended_without_typing_its_secrets_again(client, secretive):
    secretive.write_text(WITH_SECRETS.replace("[headers]", "[heders]").replace('"Tadić"', "Tadić"), "utf-8")
    as_text(client, lambda text: text.replace("[heders]", "[headers]").replace("Tadić", '"Tadić"'))
    assert secretive.read_text("utf-8") == WITH_SECRETS


@given(st.lists(st.sampled_from([*WITH_SECRETS.split("\n"), "[", '"""', "x = [", "'", "a b c"]), max_size=25))
def test_hiding_and_restoring_never_changes_a_file(lines):
    text = "\n".join(lines)
    try:
        restored = source.unmasked(source.masked(text), text, Path("news.toml"))
    except JobError:
        return
    assert restored == text


def test_a_mailbox_gets_only_the_variable_named_after_it(client, workspace, monkeypatch):
    mailbox = {"source": "mailbox", "mailbox": "imaps://desk@mail-1.example/INBOX"}
    variable = "IMAP_DESK_AT_MAIL__1_EXAMPLE"
    assert f"{variable} is not set" in client.errors(new(client, **mailbox))["password"]
    monkeypatch.setenv(variable, "SECRET")
    assert variable in client.errors(new(client, **mailbox, password="${WMSPIDER_PASSWORD}"))["password"]
    assert new(client, **mailbox).status_code == 303
    assert workspace.load().password.reveal() == "SECRET"
    assert "password" in client.errors(
        client.submit("/jobs/news/edit", mailbox="imaps://desk@mail.1.example/")
    )


def test_no_two_hosts_share_a_variable():
    boxes = ["a@b.c", "a@b-c", "a@b--c", "a@b.-c", "a@b..c", "a@b_c", "a_at_b@c", "a@at.b.c", "a@b.at.c"]
    names = [name for box in boxes if (name := rules.mailbox_variable(f"imaps://{box}/"))]
    assert len(names) == len(set(names)) == 6


def test_the_line_of_a_syntax_error_is_that_of_the_text_shown(client, secretive):
    secretive.write_text(WITH_SECRETS + "digest = run\n", "utf-8")
    page = client.page("/jobs/news/text")
    (line,) = page.xpath("//a/@data-line")
    assert page.get_element_by_id("text").value[1:].split("\n")[int(line) - 1] == "digest = run"
