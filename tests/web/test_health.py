"""What a job cannot see is shown in the job list, the API and the shell."""

import json

import pytest

from tests.frontier.conftest import SITE, Web
from tests.frontier.samples import article, front
from tests.support.site import Reply


@pytest.fixture
def blind(workspace, db):
    web = Web(workspace)
    web.job()
    paths = [f"/vest{n}" for n in range(6)]
    web.pages = dict.fromkeys(paths, Reply(status=403)) | {"/": front(*paths, "/slika.jpg")}
    web.run()
    return web


def test_the_job_list_names_the_cause_and_the_remedy_until_the_site_recovers(client, blind):
    page = client.page("/")
    assert page.find_class("state")[0].text == "Blind"
    assert page.find_class("trouble")[0].text.startswith(
        "news.test: the site refuses wmspider (6 of the last 6 new pages: HTTP 403 Forbidden). Ask the site"
    )
    serbian = client.page("/", headers={"Accept-Language": "sr"}).find_class("trouble")[0].text
    assert "sajt odbija wmspider (6 od poslednjih 6 novih stranica" in serbian
    blind.pages |= {path: article() for path in blind.pages if path != "/"}
    blind.run(after=60)
    assert not client.page("/").find_class("trouble")


def test_the_api_tells_of_a_blind_spot_and_keeps_the_released_states(client, blind):
    job = client.get("/api/jobs/news").json
    assert job["state"] == "idle"
    assert [(spot["subject"], spot["symptom"]) for spot in job["blind"]] == [("news.test", "refused")]
    assert client.get("/health").json["blind"] == ["news"]


def test_unread_pages_are_counted_and_listed_page_by_page(client, blind):
    first = client.get("/api/jobs/news/pages?reason=refused&limit=4").json
    second = client.get(first["next"]).json
    assert first["counts"] == {"refused": 6, "not-text": 1} and second["next"] is None
    urls = sorted(page["url"] for page in first["items"] + second["items"])
    assert urls == [f"{SITE}/vest{n}" for n in range(6)]
    assert client.page("/jobs/news/pages?reason=not-text").xpath("//ul[@class='failures']//a/@href") == [
        f"{SITE}/slika.jpg"
    ]
    assert client.get("/api/jobs/news/pages?reason=typo").status_code == 400


def test_the_shell_shows_the_same(workspace, blind):
    assert "news: news.test: the site refuses wmspider" in workspace.run("wmspider", "status").out
    table = workspace.run("wmspider", "pages", "news", "--limit", "2").out
    assert "The site refuses it" in table and "These are the newest 2" in table
    lines = workspace.run("wmspider", "pages", "news", "--reason", "refused", "--jsonl").out.splitlines()
    assert [json.loads(line)["cause"] for line in lines] == ["HTTP 403 Forbidden"] * 6
