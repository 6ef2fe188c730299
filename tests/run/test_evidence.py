"""What becomes of a clip's article, over whole runs."""

import hashlib

import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.frontier.conftest import SITE, Web
from tests.support.news import OTHER, WIRE
from tests.support.site import Reply
from wmspider.store.clips import changes, reading

HOUR, DAY, PATH = 3600, 86400, "/vesti/1/krediti"
OURS, EDITED = WIRE[0], WIRE[0].replace("Banka Morava", "Jedna banka")
GONE, TO_FRONT = Reply(status=404), Reply(status=301, headers={"Location": "/"})


def page(*paragraphs, title="Novi krediti", aside=""):
    text = "".join(f"<p>{each}</p>" for each in paragraphs)
    head = '<meta name="author" content="Ana Lipić">'
    return f"{head}<article><h1>{title}</h1>{text}</article><aside>{aside}</aside>"


def front(*paths):
    return "<h1>Novine</h1>" + "".join(f'<p><a href="{path}">Vest</a></p>' for path in ("/o-nama", *paths))


class Desk(Web):
    """One article has been clipped, and nothing links to it any more."""

    def __init__(self, workspace, mail, alarm="changes = true", topic="", **job):
        super().__init__(workspace)
        self.mail = mail
        workspace.env["WMSPIDER_SMTP_URL"] = mail.url
        self.job(**{"query": None, "revisit": "0s"} | job)
        workspace.home.topics.mkdir()
        (workspace.home.topics / "banka.toml").write_text(
            f'language = "sr"\nphrases = "Banka Morava"\n{topic}\n[alarm]\nemail = "pr@example.org"\n{alarm}'
        )
        self.pages = {"/": front(PATH), "/o-nama": page(*OTHER, title="O nama"), PATH: page(*WIRE)}
        self.run()
        self.pages["/"] = front()

    def answer(self, *replies, after=60):
        """A run for each. Returns the clip's status."""
        for self.pages[PATH] in replies:
            self.run(after)
        return self.clip().status

    def clip(self):
        with self.workspace.store() as store:
            return reading.by_id(store, [1])[0]

    def history(self):
        with self.workspace.store() as store:
            return changes.of_clip(store, 1)

    def told(self):
        """The messages about changes."""
        return [each for each in self.mail.messages if "SHA-256" in each.get_body(("plain",)).get_content()]


@pytest.fixture
def desk(workspace, mail):
    return Desk(workspace, mail)


def test_an_edit_is_recorded_with_both_copies_and_told_once(desk, workspace):
    edited = page(EDITED, *WIRE[1:])
    assert desk.answer(page(OURS, OTHER[0], aside="Novo")) == "live"
    assert desk.answer(edited, edited, page(EDITED, OTHER[1])) == "changed"
    (change,), (message,) = desk.history(), desk.told()
    assert change.sentences == [(OURS, EDITED)]
    assert desk.clip().mentions[0].sentence == OURS
    assert SITE + PATH in message.get_body(("plain",)).get_content()
    assert "[-Banka Morava-] {+Jedna banka+} od" in message.get_body(("plain",)).get_content()
    shown = workspace.run("wmspider", "evidence", "1", "-o", "dokazi").out
    assert "[-Banka Morava-] {+Jedna banka+} od" in shown
    for html in (page(*WIRE), edited):
        digest = hashlib.sha256(html.encode()).hexdigest()
        assert digest in shown
        assert (workspace.path / f"dokazi/{digest}.html").read_bytes() == html.encode()
    assert "no clip 9" in workspace.run("wmspider", "evidence", "9").err


def test_a_page_that_flaps_is_told_of_once(desk):
    assert desk.answer(*[page(*WIRE[1:]), page(*WIRE)] * 2) == "live"
    assert [each.sentences for each in desk.history()] == [[(OURS, None)], []] * 2
    assert len(desk.told()) == 1


@pytest.mark.parametrize(
    "replies",
    [
        [GONE, Reply(status=410)],
        [Reply(status=503)] * 3 + [GONE] * 2,
        [TO_FRONT],
        [Reply(status=302, headers={"Location": "/?error=404"})],
    ],
)
def test_a_deletion_is_told_once(desk, replies):
    desk.pages["/?error=404"] = front()
    assert desk.answer(*replies[:-1]) == "live"
    assert desk.answer(replies[-1]) == "deleted"
    assert desk.answer(replies[-1]) == "deleted"
    assert len(desk.history()) == len(desk.told()) == 1


def test_an_outage_a_wall_or_a_notice_is_neither_edit_nor_deletion(desk):
    desk.pages["/login"] = "<p>Prijavite se.</p>"
    paywall = (
        '<script type="application/ld+json">{"@type":"NewsArticle","isAccessibleForFree":false}</script>'
    )
    replies = [
        *(Reply(status=status) for status in (404, 503, 404, 403, 403, 500)),
        "<title>Sajt je u održavanju</title><h1>Sajt je u održavanju</h1><p>Vratite se kasnije.</p>",
        page("Naši inženjeri upravo menjaju servere, hvala na strpljenju.", title="Samo trenutak"),
        Reply(status=302, headers={"Location": f"/login?next={PATH}"}),
        paywall + page("Pretplatite se da biste pročitali ceo tekst."),
        page(*WIRE),
    ]
    assert [desk.answer(each) for each in replies] == ["live"] * len(replies)
    assert not desk.history()


def test_a_site_that_is_down_as_a_whole_has_deleted_nothing(desk):
    desk.pages = {}
    assert desk.answer(GONE, GONE) == "live"
    desk.pages["/"] = "<p>Uskoro novi sajt.</p>"
    assert desk.answer(TO_FRONT) == "live"


@pytest.mark.parametrize("deletion", [GONE, TO_FRONT])
def test_an_article_may_come_back_as_it_was_or_edited(desk, deletion):
    assert desk.answer(*[deletion] * 4) == "deleted"
    assert desk.answer(page(*WIRE)) == "live"
    assert desk.answer(deletion, deletion) == "deleted"
    assert desk.answer(page(EDITED, *WIRE[1:])) == "changed"
    assert [each.kind for each in desk.history()] == ["deleted", "restored", "deleted", "changed"]
    assert len(desk.told()) == 2


def test_a_deleted_article_is_asked_for_daily_until_its_watch_ends(workspace, mail):
    desk = Desk(workspace, mail, revisit="auto", watch="3d")
    desk.answer(GONE, GONE, GONE)
    asked = [desk.answer(GONE, after=wait) and PATH in desk.asked for wait in (HOUR, DAY, HOUR, 2 * DAY)]
    assert asked == [False, True, False, False]


@pytest.mark.parametrize("old_address", [GONE, Reply(status=301, headers={"Location": "/privreda/krediti"})])
def test_an_article_that_has_moved_is_watched_at_its_new_address(desk, old_address):
    desk.pages |= {"/": front("/privreda/krediti"), "/privreda/krediti": page(*WIRE)}
    assert desk.answer(old_address, old_address) == "live"
    desk.pages |= {"/": front(), "/privreda/krediti": page(EDITED, *WIRE[1:])}
    assert desk.answer(old_address) == "changed"


def test_an_edit_is_noticed_behind_a_new_title_and_address(desk):
    desk.pages["/vesti/1/zajmovi"] = page(EDITED, *WIRE[1:], title="Zajmovi")
    assert desk.answer(Reply(status=301, headers={"Location": "/vesti/1/zajmovi"})) == "changed"
    assert desk.history()[0].sentences == [(OURS, EDITED)]


def test_nobody_is_told_unless_the_topic_asks(workspace, mail):
    desk = Desk(workspace, mail, alarm="")
    assert desk.answer(TO_FRONT) == "deleted"
    assert not desk.told()


def test_a_held_clips_change_waits_for_its_approval(workspace, mail):
    desk = Desk(workspace, mail, topic="review = true")
    desk.answer(TO_FRONT)
    assert not desk.told()
    assert workspace.run("wmspider", "approve", "1").code == 0
    desk.answer(TO_FRONT)
    assert len(desk.told()) == 1


def test_a_digest_holds_changes_back_too(workspace, mail):
    desk = Desk(workspace, mail, alarm='changes = true\ndigest = "daily 03:00"')
    desk.answer(TO_FRONT)
    assert not desk.told()
    desk.answer(TO_FRONT, after=DAY)
    assert len(desk.told()) == 1


@pytest.mark.parametrize(("language", "word"), [("en", "deleted"), ("sr", "obrisan"), ("sr-Cyrl", "обрисан")])
def test_changes_are_told_in_the_alarms_language(workspace, mail, language, word):
    desk = Desk(workspace, mail, alarm=f'changes = true\nlanguage = "{language}"')
    desk.answer(TO_FRONT)
    (message,) = desk.told()
    assert word in message["Subject"] and word in message.get_body(("plain",)).get_content()


def test_a_topics_copies_are_exported_as_warc(desk, workspace):
    name = "banka.warc.gz"
    desk.answer(edited := page(EDITED, *WIRE[1:]))
    assert workspace.run("wmspider", "clips", "banka", "-o", name).code == 0
    with (workspace.path / name).open("rb") as file:
        bodies = [each.content_stream().read() for each in ArchiveIterator(file)]
    assert bodies[1:3] == [page(*WIRE).encode(), edited.encode()]
