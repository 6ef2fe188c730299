import csv
import io
import json
import re
from pathlib import Path

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

import wmspider
from tests.support.news import OTHER, WIRE
from tests.support.site import Reply, page
from tests.topics.conftest import news
from wmspider.job.fields import settings
from wmspider.job.query import Query
from wmspider.job.topic import Topic

PACKAGE = Path(wmspider.__file__).parent


def test_a_crawl_clips_mails_saves_and_exports_once(agency, site):
    workspace = agency.workspace
    entry = f"<item><title>Banka Morava raste</title><link>{site.url}/zatvoreno</link></item>"
    site.pages["/rss"] = Reply(
        f'<rss version="2.0"><channel>{entry}</channel></rss>', 200, {"Content-Type": "text/xml"}
    )
    site.pages["/"] = page(links=["/krediti", "/strajk"])
    site.pages["/krediti"], site.pages["/strajk"] = page(*WIRE, title="Krediti"), page(*OTHER, title="Štrajk")
    site.pages["/zatvoreno"] = Reply(status=402)
    workspace.job(url=[site.url, f"{site.url}/rss"], query="Zaposleni", retries=0)
    agency.topic("banka", {"location": "saved"}, query=None, language="sr", phrases=["banke Morava"])
    agency.topic("torn").write_text("query =")
    first, second = workspace.crawl(), workspace.crawl()
    assert (first.code, first.mentions("match"), second.items) == (0, ["Zaposleni"], []), first.log
    assert "The topic torn is skipped" in first.log and "2 new clips, 4 alerts sent" in first.log
    exported = [item["clip"] for item in first.items if not item["mentions"]]
    assert [(clip["url"], clip["partial"]) for clip in exported] == [
        (f"{site.url}/krediti", False),
        (f"{site.url}/zatvoreno", True),
    ]
    listed = map(json.loads, workspace.run("wmspider", "clips", "banka").out.splitlines())
    assert sorted(listed, key=lambda clip: clip["id"]) == exported
    assert [agency.mail.text().count(clip["url"]) for clip in exported] == [1, 1]
    assert [path.read_text("utf-8") for path in (workspace.path / "saved").glob("*.html")] == [
        site.pages["/krediti"]
    ]


def test_a_csv_feed_has_clips_unless_they_could_pass_for_the_jobs_mentions(agency, site):
    def crawl(name, **fields):
        agency.workspace.job(name, url=f"{site.url}/{name}", **fields)
        feed = agency.workspace.path / f"{name}.csv"
        log = agency.workspace.run("scrapy", "crawl", "monitor", "-a", f"job={name}", "-O", feed).log
        rows = csv.DictReader(io.StringIO(feed.read_text("utf-8-sig")))
        return {(row["match"], row.get("topic"), row.get("clip")) for row in rows}, "only the job's" in log

    site.pages["/one"], site.pages["/two"] = page("Tadić i most.", *WIRE), page("Tadić i put.", *OTHER)
    agency.topic("a")
    assert crawl("one", query=None) == ({("Tadić", "a", "1")}, False)
    assert crawl("two", query="Zaposleni") == ({("Zaposleni", None, None)}, True)


def test_review_export_and_status_from_the_command_line(agency):
    def say(*words):
        return agency.workspace.run("wmspider", *words)

    agency.run(news(1, title="=1+1", published="2026-03-01"), news(2, published="2026-03-02T10:00:00Z"))
    agency.topic("a", review=True, timezone="America/New_York")
    agency.topic("torn").write_text("query =")
    assert say("backfill", "a").out == "Articles found for a: 2. New clips: 2, held for review.\n"
    assert say("clips", "a").out == ""
    assert say("approve", 1, 2, 2).out == "Clips approved: 2.\n"
    text = say("clips", "a", "--format", "CSV", "--since", "1.3.2026.", "--until", "2026-03-01").out
    (row,) = csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))
    assert (row["title"], row["published"], row["matches"]) == ("'=1+1", "2026-03-01", "Tadić")
    status = say("status").out
    assert (
        re.search(r"a +ok +2 +0", status) and re.search(r"torn +broken", status) and "torn.toml:1" in status
    )
    assert "ok" in say("test-alert", "a").out and agency.mails("a")[0]["Subject"] == "[a] Test alert"
    for words, cause in [
        (("clips", "aa"), "did you mean 'a'"),
        (("clips", "a", "-o", "x.doc"), "the format must be"),
        (("clips", "a", "--state", "new"), "--state must be"),
        (("reject", 7), "no clip has the id 7"),
        (("backfill", "torn"), "torn.toml:1"),
        (("status", "topics/none"), "no topic 'none'"),
    ]:
        done = say(*words)
        assert (done.code, cause in done.err, "Traceback" in done.err) == (1, True, False), done.err


def test_every_field_of_a_topic_is_documented():
    docs = "".join((PACKAGE.parent / "docs" / name).read_text("utf-8") for name in ("topics.md", "alerts.md"))
    names = [name.removeprefix("alarm.") for name in settings(Topic).keys() - settings(Query).keys()]
    assert [name for name in names if f"{name}`" not in docs] == []


def test_every_word_of_a_mail_has_its_serbian():
    with (PACKAGE / "reports/sr.po").open("rb") as file:
        catalog = read_po(file)
    found = list(extract_from_dir(PACKAGE / "alerts/templates", [("*", "jinja2")]))
    found += extract_from_dir(PACKAGE / "reports/client", [("*.py", "python"), ("**.txt", "jinja2")])
    assert found and [text for _, _, text, *_ in found if text not in catalog] == []
