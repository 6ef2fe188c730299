import re
from dataclasses import replace

import lxml.html
import pytest
from sqlalchemy import Engine, event

from tests.support.clips import clipped
from tests.support.site import page
from tests.support.stored import record
from tests.web.test_roles import REPRINTED
from wmspider.alerts.topics import register, review
from wmspider.alerts.topics.reporting import queue_reports
from wmspider.mentions.edits import Edit
from wmspider.store.archive import articles
from wmspider.store.archive.writing import Archiving
from wmspider.store.clips import actions, changes, figures, reading
from wmspider.store.clips.reading import ClipMention, Filter, State
from wmspider.store.clips.writing import Policy, text_copy
from wmspider.store.delivery import batches, outbox
from wmspider.web.desk.showing import marked

HELD = Policy("banka", review=True)
LONG = "Sednica je trajala do kasno u noć, a odbornici su raspravljali o putevima, školama i vodovodu. " * 3


@pytest.fixture
def news(workspace, db):
    """Clips 1 and 2 are one story. 1 to 3 wait in `banka`; 4 is the third's article in `sindikat`."""
    db.clock.now = 1_798_500_000.0  # 28 December 2026
    workspace.topic("banka", review=True, alarm={"email": "pr@example.org"})
    workspace.topic("sindikat")
    one = {"topics": [HELD], "title": "Otvorena poslovnica"}
    record(
        db,
        clipped("http://a.test/1", REPRINTED, published="2026-12-27T10:00:00Z", authors=("Ana Ilić",), **one),
        clipped("http://b.test/2", REPRINTED, published="2026-12-25T10:00:00Z", **one),
        clipped(
            "http://a.test/3",
            "Uvod <b>.",
            "Tadić ćuti.",
            topics=[HELD, "sindikat"],
            title="<i>Tišina",
            published="2026-12-26",
        ),
    )


@pytest.fixture
def ana(news, as_user):
    return as_user("analyst", name="ana")


def do(client, command, *ids, **data):
    data |= {"csrf": client.token(), "do": command, "id": list(ids)}
    return client.post("/clips/act", data=data, headers={"X-Live": "1"}).json


def listed(client, path):
    return [[int(n) for n in each.xpath("li/@data-id")] for each in client.page(path).find_class("story")]


def values(db, name):
    return [getattr(clip, name) for clip in reading.by_id(db, [1, 2, 3, 4])]


def text(client, path, element):
    return " ".join(client.page(path).get_element_by_id(element).text_content().split())


def test_the_queue_is_by_topic_and_story_with_the_text_beside_it(ana):
    assert listed(ana, "/clips") == [[1, 2], [3]]
    assert listed(ana, "/clips?topic=sindikat") == [[4]]
    assert text(ana, "/clips", "topics") == "All topics banka 3 sindikat"
    (pane,) = ana.page("/clips/3").xpath("//*[@id='reading']")
    assert pane.xpath(".//h2/text()") == ["<i>Tišina"]
    assert [p.text_content() for p in pane.find_class("prose")[0]] == ["Uvod <b>.", "Tadić ćuti."]
    assert pane.xpath(".//mark/text()") == ["Tadić"]


def send_alerts(db, topic):
    """Returns the clips that left."""
    key, sent = outbox.topic_key(topic), []
    for route in batches.queues(db, key):
        batches.create(db, key, route, batches.Cutoff(), lambda sizes: [sum(sizes)] if sizes else [])
        while batch := batches.claim(db, key, route):
            sent += batches.clip_ids(db, batch)
            batches.mark_sent(db, batch)
    return sent


def test_a_word_is_marked_only_where_it_matched():
    mention = ClipMention("Reka Morava i Banka ", "Morava", ".", "", None, "body")
    assert marked("Reka Morava i Banka Morava.", [mention, mention]) == [
        ("Reka Morava i Banka ", False),
        ("Morava", True),
        (".", False),
    ]


def test_undo_takes_back_ones_own_steps_in_turn_with_their_alerts(ana, db, as_user):
    assert do(ana, "state:approved", 1, 2)["message"] == "Approved 2 clips."
    do(ana, "tone:negative", 1, 3)
    do(ana, "tag", 1, 2, text="kredit, uprava, kredit")
    do(ana, "tag", 1, text="-kredit")
    do(ana, "comment", 1, text="Proveriti iznos")
    do(as_user("admin"), "tone:positive", 4)
    assert values(db, "tags") == [("uprava",), ("kredit", "uprava"), (), ()]
    assert outbox.backlog(db)["topic/banka"].waiting == 2
    assert "ana Tone: Negative" in text(ana, "/clips/1", "history")
    assert "Proveriti iznos" in text(ana, "/clips/1", "reading")
    assert [do(ana, "undo")["ids"] for _ in range(6)] == [[1], [1], [1, 2], [1, 3], [1, 2], []]
    assert values(db, "state") == ["held", "held", "held", "approved"]
    assert (values(db, "tone"), values(db, "tags")) == ([None, None, None, "positive"], [()] * 4)
    assert "Proveriti iznos" not in text(ana, "/clips/1", "reading")
    assert "topic/banka" not in outbox.backlog(db)


@pytest.mark.parametrize("command", ["undo", "state:rejected", "state:held"])
def test_taking_back_an_approval_says_if_the_client_has_the_clip(ana, db, command):
    do(ana, "state:approved", 3)
    assert do(ana, command, 3)["kind"] == ""
    do(ana, "state:approved", 1)
    assert send_alerts(db, "banka") == [1]
    answer = do(ana, command, 1)
    assert answer["kind"] == "warning" and answer["message"].endswith(". 1 clip had been sent already.")


def test_a_clip_in_a_mailed_report_counts_as_sent(ana, db, workspace, home):
    workspace.topic("sindikat", alarm={"report": "daily"})
    register(db, home)
    record(db, clipped("http://c.test/9", "Tadić kaže da.", topics=["sindikat"]))
    db.clock.now += 2 * 86400
    assert queue_reports(db, home) == []
    assert do(ana, "state:rejected", 5)["message"] == "Rejected 1 clip. 1 clip had been sent already."


def test_undo_names_its_clip(ana):
    assert do(ana, "tone:neutral", 3)["can_undo"] and not do(ana, "tone:neutral", 3)["can_undo"]
    assert do(ana, "undo")["message"] == "Undone for 1 clip: <i>Tišina."


def test_a_deleted_topic_s_clips_can_be_rejected_but_not_approved(ana, db, home):
    home.topic_file("banka").unlink()
    assert do(ana, "state:approved", 1)["message"].startswith("The topic banka is deleted")
    do(ana, "state:rejected", 2)
    assert values(db, "state")[:2] == ["held", "rejected"]


@pytest.mark.parametrize("parted", [1, 2])
def test_a_clip_that_proves_to_be_no_reprint_gets_its_alert_once(ana, db, workspace, parted):
    workspace.topic("banka", review=True, once_per="story", alarm={"email": "pr@example.org"})
    do(ana, "state:approved", 1, 2)
    assert send_alerts(db, "banka") == [2]
    do(ana, "split", parted)
    assert send_alerts(db, "banka") == [1]
    do(ana, "undo")
    do(ana, "split", parted)
    assert send_alerts(db, "banka") == []


def test_undoing_a_join_alerts_the_clip_that_it_had_made_a_reprint(ana, db, workspace, home):
    workspace.topic("banka", once_per="story", alarm={"email": "pr@example.org"})
    do(ana, "state:approved", 3)
    do(ana, "join", 1, 3)
    review(db, home, [1], State.APPROVED)
    assert send_alerts(db, "banka") == [3]
    do(ana, "undo")
    assert send_alerts(db, "banka") == [1]


def test_an_analyst_does_not_overwrite_what_another_has_just_done(ana, db, as_user):
    boris, seen = as_user("analyst", name="boris"), actions.latest(db)
    do(boris, "state:rejected", 1, seen=seen)
    answer = do(ana, "state:approved", 1, 2, seen=seen)
    assert answer["kind"] == "warning" and "changed by boris" in answer["message"]
    assert do(ana, "tone:neutral", 1, seen=seen)["kind"] == ""
    assert values(db, "state")[:2] == ["rejected", "approved"]
    fresh = ana.page("/clips/rows?id=1").get_element_by_id("fresh")
    assert "Rejected · boris" in fresh.text_content()
    do(ana, "state:approved", 1, seen=fresh.get("data-seen"))
    assert "changed by ana" in do(boris, "undo")["message"]
    assert values(db, "state")[0] == "approved"


def test_a_rejected_clip_stays_so_and_is_in_no_count(ana, db):
    do(ana, "state:approved", 1, 2)
    do(ana, "state:rejected", 2)
    record(
        db, clipped("http://b.test/2", REPRINTED, "Tadić opet.", topics=[HELD], title="Otvorena poslovnica")
    )
    assert text(ana, "/clips", "states") == "To review 1 Approved 2 Both 3 Rejected"
    assert listed(ana, "/clips?state=rejected") == [[2]]
    assert listed(ana, "/clips/1") == [[1]]
    assert "b.test" not in ana.get("/charts").text


def test_a_correction_holds_in_every_topic_and_moves_the_clip_in_the_charts(ana, db):
    ana.set_cookie("zone", "Europe%2FBelgrade")
    assert list(figures.of(db, Filter()).authors) == []
    (form,) = ana.page("/clips/3").xpath("//*[@id='correct']/form[1]")
    typed = {"title": " Nov  naslov ", "day": "2026-11-02", "time": "09:30", "authors": "Iva, Luka"}
    assert (
        ana.post("/clips/act", data=dict(form.form_values()) | typed | {"do": "correct"}).status_code == 303
    )
    assert values(db, "title")[2:] == ["Nov naslov"] * 2
    assert values(db, "published")[2:] == ["2026-11-02T08:30:00Z"] * 2
    found = figures.of(db, Filter())
    assert (list(found.authors), list(map(str, found.days))) == (["Iva", "Luka"], ["2026-11-02"])
    do(ana, "undo")
    assert (values(db, "title")[3], values(db, "published")[3]) == ("<i>Tišina", "2026-12-26")


def test_a_correction_outlasts_the_whole_text_of_a_teaser(ana, db):
    record(db, clipped("http://c.test/9", "Tadić kaže", topics=[HELD], partial=True))
    do(ana, "correct", 5, title="Pravi naslov")
    record(db, clipped("http://c.test/9", "Tadić kaže da.", LONG, topics=[HELD], authors=("Iva",)))
    (clip,) = reading.by_id(db, [5])
    assert (clip.partial, clip.title, clip.authors) == (False, "Pravi naslov", ("Iva",))


def test_stories_are_split_and_joined_and_both_are_undone(ana):
    do(ana, "split", 2)
    assert listed(ana, "/clips") == [[1], [3], [2]]
    do(ana, "join", 2, other=3)
    assert listed(ana, "/clips") == [[1], [3, 2]]
    do(ana, "undo")
    assert listed(ana, "/clips") == [[1], [3], [2]]
    do(ana, "undo")
    assert listed(ana, "/clips") == [[1, 2], [3]]


@pytest.mark.parametrize(
    ("command", "data", "cause"),
    [
        ("tag", {"text": "x" * 41}, "40 characters"),
        ("tag", {"text": ",".join("abcdefghijklm")}, "12 tags"),
        ("comment", {"text": "x" * 2001}, "2000 characters"),
        ("correct", {"title": " "}, "Give a title"),
        ("correct", {"title": "Novo", "day": "2026-02-30"}, "valid date"),
        ("correct", {"title": "Novo", "day": "0001-01-01"}, "valid date"),
        ("join", {}, "two or more"),
        ("join", {"other": 99}, "no clip 99"),
    ],
)
def test_a_mistaken_command_is_explained_and_changes_nothing(ana, db, command, data, cause):
    answer = do(ana, command, 1, **data)
    assert answer["kind"] == "error" and cause in answer["message"]
    assert actions.latest(db) == 0


def test_odd_filters_are_refused_or_find_nothing(ana):
    for query in ("since=x", "until=9999-12-31", "tone=x", "topic=nema", "story=-1", "status=x"):
        assert {ana.get(f"{path}?{query}").status_code for path in ("/clips", "/charts")} <= {400, 404}
    for query in ("since=2026-12-28&until=2026-01-01", "outlet=%00%25", "author=%25", "since=20300101"):
        assert listed(ana, f"/clips?{query}") == []
        assert "No clips here" in ana.get(f"/charts?{query}").text


def test_a_missed_article_is_added_under_the_address_guards(ana, as_user, db, site, workspace):
    site.pages["/vest"] = page("Juče je Tadić stigao.", LONG, title="Propušteno")
    site.pages["/druga"] = page("Nikoga nije bilo.", LONG[:200], title="Bez pomena")
    refused = ana.send("/clips/add", topic="banka", url=f"{site.url}/vest")
    assert refused.status_code == 422 and "only an admin" in refused.text and not site.hits
    assert as_user("admin").send("/clips/add", topic="banka", url=f"{site.url}/vest").location == "/clips/5"
    workspace.job(url=site.url, outlet="Glasnik")
    assert ana.send("/clips/add", topic="banka", url=f"{site.url}/druga").location == "/clips/6"
    assert "query does not find it" in ana.get("/clips/6").text
    found, other = reading.by_id(db, [5, 6])
    assert (found.state, found.title, found.mentions[0].match) == ("held", "Propušteno", "Tadić")
    assert other.outlet == "Glasnik" and "ana Added" in text(ana, "/clips/6", "history")
    assert ana.get("/clips/5/original").text == site.pages["/vest"]
    do(ana, "state:rejected", 5)
    assert ana.send("/clips/add", topic="banka", url=f"{site.url}/vest").location == "/clips/5"
    assert reading.by_id(db, [5])[0].state == "rejected"
    for url, cause in ((f"{site.url}/nema", "HTTP 404"), ("file:///vest.html", "http://")):
        assert cause in ana.send("/clips/add", topic="banka", url=url).text
    # The other topics still get it from the job that meets it later.
    record(
        db,
        clipped(
            f"{site.url}/vest", "Juče je Tadić stigao.", LONG.strip(), topics=["sindikat"], title="Propušteno"
        ),
    )
    assert reading.by_id(db, [7])[0].article_id == found.article_id


def test_an_added_article_that_is_too_old_to_alert_says_so(ana, db):
    for url, day, is_told in (
        ("http://c.test/8", "2026-12-27", False),
        ("http://c.test/9", "2026-11-01", True),
    ):
        record(db, clipped(url, "Tadić kaže da.", topics=[], published=day))
        shown = ana.get(ana.send("/clips/add", topic="banka", url=url).location)
        assert ("none will be sent" in shown.text) == is_told


def test_adding_a_page_that_a_private_job_also_reads_leads_to_its_one_clip(ana, db, workspace):
    workspace.job(url="http://a.test/")
    workspace.job("paid", url="http://a.test/", private=True)
    workspace.topic("banka", review=True, jobs=["paid", "news"])
    again = clipped("http://a.test/1", REPRINTED, topics=[], title="Otvorena poslovnica")
    record(db, again, job="paid", archiving=Archiving(private=True))
    assert ana.send("/clips/add", topic="banka", url="http://a.test/1").location == "/clips/1"


def test_a_changed_or_deleted_article_shows_its_diff_and_both_copies(ana, db):
    with db.write() as connection:
        version = articles.version(connection, reading.by_id(db, [3])[0].version_id)
        later = version._replace(content=replace(version.content, title="Kasnije"))
        edits = [Edit("Tadić ćuti.", "Tadić govori.")]
        changes.note_text(connection, 3, edits, "u", db.clock(), lambda: text_copy(connection, later).copy)
    shown = ana.page("/clips/3")
    assert (shown.xpath("//del/text()"), shown.xpath("//ins/text()")) == (["ćuti"], ["govori"])
    with db.write() as connection:
        changes.note_deletion(connection, 3, "u", db.clock() + 1, "HTTP 404")
    both = ana.page("/clips/3/copies")
    assert "HTTP 404" in both.text_content()
    first, second = (ana.get(src) for src in both.xpath("//iframe/@src"))
    assert "Kasnije" in second.text and "Kasnije" not in first.text
    assert second.headers["Content-Security-Policy"].startswith("sandbox")
    assert ana.get("/clips/1/copy?change=1").status_code == 404
    with db.write() as connection:
        changes.note_deletion(connection, 1, "u", db.clock(), "http://a.test/")
    assert "Its address now leads to http://a.test/" in ana.get("/clips/1/copies").text


@pytest.mark.parametrize(
    "query", ["", "?since=&by=week", "?topic=banka&tone=negative", "?outlet=a.test&by=month"]
)
def test_every_figure_leads_to_just_its_clips(ana, query):
    ana.set_cookie("zone", "America%2FLos_Angeles")
    do(ana, "state:approved", 1, 2, 3)
    do(ana, "tone:negative", 1, 3)
    shown = ana.page("/charts" + query)
    links = shown.xpath("//*[starts-with(@id, 'by-')]//a[starts-with(@href, '/clips')]")
    for link in links:
        count = int(link.findtext("b") or re.search(r"(\d+)\s*$", link.text_content())[1])
        assert sum(map(len, listed(ana, link.get("href")))) == count, link.get("href")
    assert len(links) >= 6


def test_topics_stand_side_by_side_as_share_of_voice(ana):
    do(ana, "state:approved", 1, 2, 3)
    assert text(ana, "/charts?topic=banka&topic=sindikat", "by-topic") == "banka 375% sindikat 125%"


def test_a_client_lands_on_its_approved_clips_and_sees_no_notes(ana, as_user):
    do(ana, "state:approved", 1)
    do(ana, "tag", 1, text="interno")
    do(ana, "comment", 1, text="interno")
    do(ana, "tone:positive", 1)
    client = as_user("client", ["banka"], "morava")
    home = client.get("/", follow_redirects=True)
    assert lxml.html.fromstring(home.text).xpath("//li/@data-id") == ["1"] and "Positive" in home.text
    for path in ("/clips?state=all", "/clips/1", "/clips/1/pane", "/clips/1/copies", "/charts", "/api/clips"):
        assert not re.search(r"interno|\bana\b|b\.test|sindikat|Tišina", client.get(path).text), path
    assert listed(client, "/clips?tag=nema") == [[1]]
    assert {client.get(f"/clips/{n}{end}").status_code for n in (2, 4) for end in ("", "/copy")} == {404}


def test_a_program_sets_tone_tags_and_a_comment_under_its_users_name(ana, client):
    sent = {"tone": "neutral", "tags": ["a", "a", "b"], "comment": "Viđeno"}
    reply = client.patch("/api/clips/1", json=sent, headers=ana.bearer).json
    assert (reply["state"], reply["tone"], reply["tags"]) == ("held", "neutral", ["a", "b"])
    assert "ana Comment" in text(ana, "/clips/1", "history")
    for wrong in ({"tone": "angry"}, {"tags": "a"}, {"tags": ["a\nb"]}, {"comment": ""}, {}):
        assert client.patch("/api/clips/1", json=wrong, headers=ana.bearer).status_code == 422


def test_work_on_a_few_clips_does_not_read_all_that_are_in_their_state(ana):
    plans = {}

    def explain(connection, cursor, sql, values, context, is_many):
        if re.search(r"clips\.(story_|article_)?id (IN \(\?|= \?)", sql) and not is_many:
            plans[sql] = str(cursor.execute(f"EXPLAIN QUERY PLAN {sql}", values).fetchall())

    event.listen(Engine, "before_cursor_execute", explain)
    try:
        for path in ("/clips", "/clips?topic=banka", "/clips/1", "/clips/rows?" + "&id=".join("0123456789")):
            assert ana.get(path).status_code == 200
        for command in ("state:approved", "tone:neutral", "split", "join", "undo", "state:rejected"):
            assert not do(ana, command, *((2,) if command == "split" else range(1, 60)))["kind"]
    finally:
        event.remove(Engine, "before_cursor_execute", explain)
    assert len(plans) > 10
    assert not (slow := [sql for sql, plan in plans.items() if "state_dated_at" in plan]), "\n".join(slow)


def test_a_day_s_review_by_keyboard_alone(news, db, served, tab):
    def press(*keys, then):
        for key in keys:
            tab.keyboard.press(key)
        tab.locator(then).wait_for()

    tab.goto(f"{served}/clips")
    press("s", "a", then="#clip-2.approved")
    press("3", "t", *"rat", "Enter", then="#clip-3[data-tone=negative] >> text=#rat")
    press("c", *"hm", "Enter", then="#reading[data-id='3'] .remark")
    press("r", then="#clip-3.rejected")
    press("k", "u", then="#clip-3.held[aria-current]")
    press("k", "e", then="#reading[data-id='2'] [name=title]:focus")
    press("End", "!", "Enter", then="#clip-2 >> text=poslovnica!")
    press("d", then=".story:nth-child(3)")
    press("Shift+J", "m", then=".story:has(#clip-2) #clip-3")
    assert values(db, "state") == ["approved", "approved", "held", "approved"]

    tab.set_viewport_size({"width": 360, "height": 700})
    tab.locator("#clip-3 .headline").click()
    tab.get_by_role("button", name="Approve").click()
    tab.locator("#clip-3.approved").wait_for(state="attached")
    tab.go_back()
    tab.locator("#filters summary").click()
    tab.locator("[name=outlet]").fill("b.test")
    tab.keyboard.press("Enter")
    tab.get_by_text("Nothing to review").wait_for()
    for path in ("/clips", "/clips/1", "/charts", "/clips/1/copies", "/clips/add"):
        tab.goto(served + path)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_undo_after_a_command_that_changed_nothing_leaves_the_one_before(news, db, home, served, tab):
    tab.route("**/clips/rows*", lambda route: route.abort())  # so that the other's decision stays unseen
    tab.goto(f"{served}/clips")
    tab.keyboard.press("a")
    tab.get_by_text("Approved 1 clip.").wait_for()
    review(db, home, [2], State.REJECTED)
    tab.keyboard.press("a")
    tab.get_by_text("just changed by the command line").wait_for()
    tab.keyboard.press("u")
    tab.get_by_text("nothing was undone").wait_for()
    assert values(db, "state")[:2] == ["approved", "rejected"]
    tab.goto(f"{served}/clips?topic=sindikat&state=held")
    tab.keyboard.press("u")
    tab.get_by_text("Undone for 1 clip: Otvorena poslovnica.").wait_for()
    assert values(db, "state")[:2] == ["held", "rejected"]


@pytest.mark.parametrize(
    ("keys", "states"),
    [("r*a", ["rejected", "approved", "approved"]), ("a*r", ["approved", "rejected", "rejected"])],
)
def test_deciding_all_the_rest_keeps_what_was_just_decided(news, db, served, tab, keys, states):
    tab.goto(f"{served}/clips")
    for key in keys:
        tab.keyboard.press(key)
    tab.get_by_text("2 clips. 1 clip keeps its decision.").wait_for()
    assert values(db, "state")[:3] == states
