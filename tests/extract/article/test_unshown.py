import json

import pytest

from tests.extract.article.pages import (
    BODY,
    LEAD,
    MENU,
    OTHERS,
    STORY,
    TEXT,
    TITLE,
    each,
    linked,
    read,
    text,
)
from wmspider.extract.article import Obstacle, Role


@pytest.mark.parametrize("body", ["\n".join(TEXT), BODY, BODY.replace("<", "&lt;")])
def test_the_text_of_a_shell_is_taken_from_linked_data(body):
    declared = linked({"@type": "NewsArticle", "headline": TITLE, "articleBody": body})
    article = read(f"<ul>{MENU}</ul><div id=app>Učitavanje…</div><script src=a.js></script>{declared}")
    assert (article.is_article, article.obstacle, article.texts(Role.TITLE)) == (True, None, [TITLE])
    assert text(article) == TEXT


def test_linked_data_adds_nothing_to_a_page_that_shows_its_text():
    assert (
        read(linked({"@type": "Article", "articleBody": " ".join(TEXT)}) + STORY).blocks == read(STORY).blocks
    )


def test_the_text_of_a_shell_is_taken_from_its_script_unless_that_holds_many():
    def shell(*bodies):
        state = json.dumps(bodies).replace("<", "\\u003c")
        return read(f"<div id=app></div><script>state = {state}</script>")

    assert text(shell(BODY, BODY)) == TEXT
    assert shell(BODY, f"{BODY}<p>{LEAD}</p>").obstacle is Obstacle.SHELL


@pytest.mark.parametrize(
    ("markup", "partial"),
    [
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><div class=paywall><a href=/p>Kupi</a></div>", True),
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><p>Наставак текста доступан је само претплатницима.</p>", True),
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><div>Subscribe now to continue reading</div>", True),
        (
            f"<h1>{TITLE}</h1><p>{LEAD}</p>" + linked({"@type": "Article", "isAccessibleForFree": "False"}),
            True,
        ),
        (
            f"<h1>{TITLE}</h1><div class=paywall>{BODY * 4}</div>"
            + linked({"@type": "Article", "isAccessibleForFree": False}),
            False,
        ),
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><footer><p>Pretplatite se na Glasnik</footer>", False),
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><p>Kompletan sadržaj dostupan je samo korisnicima.</p>", True),
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><p>Samo za pretplatnike</p>", True),
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><p>🔒 Intervju je dostupan samo pretplatnicima.</p>", True),
        (f"{STORY}<p>Pretplatite se na štampano izdanje.</p>", False),
        (f"{STORY}<p>Komentarisanje je omogućeno samo pretplatnicima.</p>", False),
        (f"{STORY}<p>Paket je namenjen samo pretplatnicima te mreže.</p>", False),
        (f"<h1>{TITLE}</h1><p>{LEAD}</p><p>Operater ima više pretplatnika nego lane.</p>", False),
    ],
)
def test_a_teaser_before_a_paywall_is_a_partial_article(markup, partial):
    article = read(markup)
    assert (article.is_article, article.partial) == (True, partial)


@pytest.mark.parametrize(
    ("markup", "obstacle"),
    [
        ("<p>Sajt je u održavanju.", Obstacle.MAINTENANCE),
        (f"<ul>{MENU}</ul><h1>Радови на сајту</h1><p>Покушајте поново касније.", Obstacle.MAINTENANCE),
        ("<h1>503 Service Unavailable</h1>", Obstacle.MAINTENANCE),
        ("<p>Da biste nastavili, prihvatite kolačiće.", Obstacle.CONSENT),
        (
            f"<h1>Before you continue</h1><form><p>We use cookies to show ads.</p>{BODY}"
            "<button>Accept all</button></form>",
            Obstacle.CONSENT,
        ),
        ("<p>Uključite JavaScript i učitajte stranu ponovo.<script>go()</script>", Obstacle.SCRIPT_CHECK),
        ("<title>Just a moment...</title><script>go()</script>", Obstacle.SCRIPT_CHECK),
        (f"<ul>{MENU}</ul><div id=app></div><script src=a.js></script>", Obstacle.SHELL),
        (
            "<div id=app></div><noscript><iframe src=/t></iframe></noscript><script src=a.js></script>",
            Obstacle.SHELL,
        ),
        ("<iframe src=/vest></iframe><script src=a.js></script>", None),
        ("<h1>Vest dana</h1><p>Tadić je stigao.<script src=a.js></script>", None),
        (
            f"{STORY}<div class=cookies>Ovaj sajt koristi kolačiće.</div>"
            "<noscript>Uključite JavaScript.</noscript>",
            None,
        ),
        ("<h1>Pad sistema</h1><p>Piše: Ana Lipić<p>Sajt Banke Morava je od jutros nedostupan.", None),
        (
            "<h1>Banka Morava radi na sajtu do ponedeljka</h1>"
            "<p>Sistem Banke Morava biće nedostupan zbog održavanja.",
            None,
        ),
        (
            each("<h2><a href={}>{}</a></h2>", OTHERS) + "<p>Ovaj sajt koristi kolačiće.<script></script>",
            None,
        ),
    ],
)
def test_a_notice_in_the_place_of_a_page_is_told_from_an_article(markup, obstacle):
    article = read(markup)
    assert article.obstacle is obstacle
    assert not (obstacle and article.is_article)
