from tests.support.site import Reply, page
from wmspider.store.archive import articles
from wmspider.store.archive.articles import Filter

LEAD = "Predsednik Boris Tadić izjavio je danas u Briselu da Srbija zaslužuje status kandidata."
BODY = "Pregovori će se nastaviti u martu, kada se ministri ponovo sastaju da o tome razgovaraju."


def test_a_job_with_no_query_fills_the_archive(workspace, site):
    items = "".join(
        f"<item><title>{n}</title><link>/{n}</link><description>{LEAD}</description></item>" for n in "ab"
    )
    site.pages["/rss"] = Reply(f"<rss><channel>{items}</channel></rss>")
    site.pages["/a"], site.pages["/b"] = page(LEAD, BODY), Reply("", 403)
    (workspace.path / "jobs").mkdir(exist_ok=True)
    (workspace.path / "jobs/news.toml").write_text(f'url = "{site.url}/rss"\noutlet = "Glasnik"\ndelay = 0\n')
    assert "only fills the archive" in workspace.run("wmspider", "check").log
    assert workspace.crawl().mentions() == []
    with workspace.store() as store:
        found = {
            each.url: (each.outlet, each.partial, version.content.texts("lead", "body"))
            for each, version in articles.every(store, Filter())
        }
    assert found == {
        f"{site.url}/a": ("Glasnik", False, [LEAD, BODY]),
        f"{site.url}/b": ("Glasnik", True, [LEAD]),
    }
    assert "Briselu" in workspace.run("wmspider", "search", "news", "--query", "Tadić").log
