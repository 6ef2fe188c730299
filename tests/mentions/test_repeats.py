from tests.support.site import Reply, page

LEAD = "Predsednik Boris Tadić izjavio je danas u Briselu da Srbija zaslužuje status kandidata."


def test_teasers_cut_differently_are_one_mention_with_their_article(workspace, site):
    site.pages["/"] = page(*(f"<a href=/vest>{LEAD[:cut]}...</a>" for cut in (40, 60)), links=["/rss"])
    item = f"<item><title>Vest</title><link>/vest</link><description>{LEAD[:52]} […]</description></item>"
    site.pages["/rss"] = Reply(f"<rss><channel>{item}</channel></rss>")
    site.pages["/vest"] = page(f"{LEAD} Sutra se vraća.")
    workspace.job(url=site.url, revisit=0)
    assert workspace.crawl().mentions("url") == [f"{site.url}/vest"]

    edited, other = LEAD.replace("status", "mesto"), LEAD[:38] + "Parizu..."
    site.pages["/vest"] = page(edited)
    site.pages["/"] = page(f"<a href=/vest>{LEAD[:47]}…</a>", f"<a href=/vest>{other}</a>")
    assert workspace.crawl().mentions() == sorted([edited, other])


def test_a_new_ignore_pattern_repeats_no_alert_and_hides_no_news(workspace, site):
    site.pages["/"] = page("Ocena: 4,5 Tadić i Tadić ćute", "Tadić putuje. Ocena: 1,0")
    workspace.job(url=site.url)
    assert len(workspace.crawl().mentions()) == 3

    site.pages["/"] = page("Ocena: 4,6 Tadić i Tadić ćute", "Ocena: 2,0 Tadić govori")
    workspace.job(url=site.url, ignore=[r"Ocena: \d,\d"])
    assert workspace.crawl().mentions() == ["Tadić govori"]


def test_a_post_that_trails_off_hides_no_later_post(workspace, site):
    site.pages["/"] = page("Tadić je rekao da će...", "Tadić je rekao da će pobediti.")
    workspace.job(url=site.url)
    assert len(workspace.crawl().mentions()) == 2


def test_excerpts_and_labels_alert_once_and_the_article_is_saved_once(workspace, site, mail):
    headline = "Tadić: nema izbora do proleća"
    item = f"<title>{headline}</title><link>/vest?ref=rss</link><description>{LEAD[:52]} […]</description>"
    site.pages["/rss"] = Reply(f"<rss><channel><item>{item}</item></channel></rss>")
    site.pages["/"] = (
        f'<meta charset="utf-8"><h2><a href="/vest">{headline} (VIDEO)</a></h2><p>{LEAD[:64]} […]</p>'
    )
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    alarm = {"location": "saved", "email": "desk@example.org"}
    workspace.job(url=[site.url, f"{site.url}/rss"], outlet="Glasnik", revisit=0, alarm=alarm)
    site.pages["/vest"] = Reply("", 503)
    first = workspace.crawl()
    assert [url.partition("?")[0] for url in first.mentions("url")] == [f"{site.url}/vest"] * 2
    assert (first.mentions("role"), first.mentions("outlet")) == (["teaser"] * 2, ["Glasnik"] * 2)
    assert "Glasnik" in mail.text() and "(teaser)" in mail.text()
    before = set((workspace.path / "saved").iterdir())

    site.pages["/vest"] = f'<meta charset="utf-8"><h1>{headline}</h1><p>Piše: Ana Lipić</p><p>{LEAD}</p>'
    assert workspace.crawl().mentions() == []
    (copy,) = (path for path in set((workspace.path / "saved").iterdir()) - before if path.suffix == ".html")
    assert copy.read_text("utf-8") == site.pages["/vest"]
    assert len(list((workspace.path / "saved").iterdir())) == len(before) + 2
    table = workspace.run("wmspider", "export", "news", "--role", "title", "--author", "lipic").out
    assert table.splitlines()[1].endswith('"title","Glasnik","","Ana Lipić"') and len(table.splitlines()) == 2
