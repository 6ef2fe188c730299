import pytest

from tests.extract.article.pages import (
    BODY,
    LEAD,
    MENU,
    OTHERS,
    SITE,
    STORIES,
    TEASERS,
    TEXT,
    TITLE,
    URL,
    each,
    paragraph,
    read,
    role_of,
    target_of,
    text,
)
from wmspider.extract import extract
from wmspider.extract.article import Role, read_article

UNLINKED_CARDS = {
    "an overlay": "<div><a class=over href={}></a><h3>{}</h3><p>{}</p></div>",
    "an overlay at the end": "<div><h3>{1}</h3><p>{2}</p><a href={0}></a></div>",
    "a picture": "<div><a href={}> <img src=a> </a><h3>{}</h3><p>{}</p></div>",
    "a button": "<div><h3>{1}</h3><p>{2}</p><a href={0}>Otvori vest</a></div>",
}


@pytest.mark.parametrize("story", STORIES)
@pytest.mark.parametrize("box", TEASERS)
def test_a_related_box_is_teasers_for_its_links(story, box):
    article = read(f"<ul>{MENU}</ul>" + STORIES[story].format(TEASERS[box]))
    assert (article.is_article, article.texts(Role.TITLE), text(article)) == (True, [TITLE], TEXT)
    for href, _, excerpt in OTHERS:
        assert (role_of(article, excerpt), target_of(article, excerpt)) == (Role.TEASER, SITE + href)


@pytest.mark.parametrize("url", [f"{SITE}/", f"{SITE}/politika?strana=2"])
@pytest.mark.parametrize("box", TEASERS)
def test_a_page_of_teasers_is_a_listing(box, url):
    footer = f"<div>{paragraph('Impresum')}</div>"
    article = read(f"<link rel=next href=?strana=3><h1>Politika</h1><div>{TEASERS[box]}</div>{footer}", url)
    assert (article.is_article, article.next_page, article.obstacle) == (False, None, None)
    assert [target_of(article, excerpt) for *_, excerpt in OTHERS] == [SITE + href for href, *_ in OTHERS]


def test_a_blog_that_shows_whole_posts_is_a_listing():
    article = read(
        each(f"<article><h2><a href={{}}>{{}}</a></h2><p>{{}}</p>{BODY}</article>", OTHERS), f"{SITE}/blog"
    )
    assert not article.is_article
    assert target_of(article, OTHERS[1][2]) == SITE + OTHERS[1][0]


def test_a_listing_that_declares_itself_an_article_is_still_a_listing():
    declared = (
        "<meta property=og:type content=article><meta property=article:published_time content=2026-01-02>"
    )
    assert not read(
        f"{declared}<h1>Politika</h1><div>{TEASERS['cards'] * 2}</div>", f"{SITE}/politika"
    ).is_article


@pytest.mark.parametrize(
    "markup", ["<p>Tadić je stigao.", "Tadić je stigao.", "<h2>Vest</h2><ul><li>Tadić je stigao."]
)
def test_a_doubtful_page_is_an_article(markup):
    article = read(f"{markup}<ul>{MENU}</ul>")
    assert (article.is_article, text(article)) == (True, ["Tadić je stigao."])


def test_a_related_box_with_one_link_for_all_its_excerpts_is_not_the_text():
    cards = each("<div onclick=go()><p>{}</p></div>", [paragraph(f"Vest {number}") for number in range(5)])
    box = f"<div class=related-news>{cards}<a href=/vesti>Sve vesti iz rubrike</a></div>"
    assert text(read(f"<article><h1>{TITLE}</h1><div>{BODY}{box}</div></article>")) == TEXT


@pytest.mark.parametrize("card", UNLINKED_CARDS)
@pytest.mark.parametrize("own", [TEXT[:2], []])
def test_cards_whose_headline_is_no_link_are_teasers(card, own):
    head = f"<h1>{TITLE if own else 'Vesti'}</h1><div>{each('<p>{}</p>', own)}</div>"
    article = read(f"<main>{head}<div>{each(UNLINKED_CARDS[card], OTHERS)}</div></main>")
    assert (article.is_article, text(article)) == (bool(own), own)
    assert [target_of(article, excerpt) for *_, excerpt in OTHERS] == [SITE + href for href, *_ in OTHERS]


@pytest.mark.parametrize("link", ["{}.jpg", "http://drugi.example{}"])
def test_sections_whose_pictures_open_no_article_are_the_text(link):
    sections = each(f"<div><a href={link}><img src=a></a><h3>{{}}</h3><p>{{}}</p></div>", OTHERS)
    assert {excerpt for *_, excerpt in OTHERS} <= set(text(read(f"<h1>{TITLE}</h1><div>{sections}</div>")))


@pytest.mark.parametrize("card", UNLINKED_CARDS)
@pytest.mark.parametrize("own", [TEXT[:2], TEXT[:1], []])
def test_the_items_of_a_list_or_a_gallery_are_the_text(card, own):
    article = read(f"<h1>{TITLE}</h1><div>{each('<p>{}</p>', own)}{each(UNLINKED_CARDS[card], OTHERS)}</div>")
    assert article.is_article
    assert {excerpt for *_, excerpt in OTHERS} <= set(text(article))


def test_a_page_with_no_body_tag_has_its_teaser():
    article = read_article(
        extract(f"<h2><a href=/v>{TITLE}</a></h2><p>{LEAD}…</p>".encode(), url=URL), f"{SITE}/"
    )
    assert target_of(article, LEAD) == f"{SITE}/v"


def test_a_table_of_titles_with_a_link_in_each_row_is_a_listing():
    rows = each("<tr><td>1.2.2026.<td>{1}<td><a href={0}>Detaljnije</a>", OTHERS)
    article = read(f"<h1>Saopštenja</h1><table>{rows}</table>")
    assert (article.is_article, target_of(article, OTHERS[1][1])) == (False, SITE + OTHERS[1][0])


def test_the_main_story_of_a_front_page_is_a_teaser():
    story = f"<div><h1><a href={URL}>{TITLE}</a></h1><p>{LEAD}</p></div>"
    assert target_of(read(story + TEASERS["cards"], f"{SITE}/"), LEAD) == URL


@pytest.mark.parametrize(
    ("path", "dated", "is_article"),
    [
        ("/tag/most/", "", False),
        ("/autor/ana/page/2", "", False),
        ("/rubrika/most", "<p>1.2.2026.", True),
        ("/rubrika/4451-most.html", "", True),
    ],
)
def test_a_section_with_an_introduction_is_a_listing(path, dated, is_article):
    page = f"<h1>Sve vesti o novom mostu na Moravi</h1>{dated}<p>{LEAD}</p><div>{TEASERS['cards']}</div>"
    assert read(page, SITE + path).is_article is is_article


def test_a_line_under_many_headlines_does_not_make_an_article():
    topics = each("<li><a href=/t/{0}>Tema pod brojem {0} na forumu</a><p>1.2.2026.", range(20))
    assert not read(f"<h1>Banke i krediti</h1><ul>{topics}</ul><div>{LEAD}</div>").is_article


@pytest.mark.parametrize(
    ("title", "is_article"),
    [
        ("Tražena stranica nije pronađena", False),
        ("Грешка 404: страна не постоји", False),
        ("Oops! Page not found", False),
        ("404 radnika ostalo bez posla", True),
        ("Stranica nije pronađena ni posle tri dana", True),
    ],
)
def test_a_page_that_says_it_was_not_found_is_no_article(title, is_article):
    article = read(f"<h1>{title}</h1><p>{LEAD}</p>")
    assert (article.is_article, article.obstacle) == (is_article, None)
