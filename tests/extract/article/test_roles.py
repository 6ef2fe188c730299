import gc
import gzip
import json
import re
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extract.article.pages import (
    BODY,
    DISCUSSIONS,
    LEAD,
    MENU,
    OTHERS,
    SITE,
    STORY,
    TEASERS,
    TEXT,
    TITLE,
    URL,
    each,
    paragraph,
    read,
    role_of,
    text,
)
from wmspider.extract import extract
from wmspider.extract.article import ArticleSelectors, Role, read_article


@pytest.mark.parametrize(
    ("inset", "role"),
    [
        ("<p><b>PROČITAJTE JOŠ:</b> <a href=/v>Umetak o nekoj drugoj temi</a></p>", Role.TEASER),
        ("<p>Прочитајте и: <a href=/v>Umetak o nekoj drugoj temi</a>.</p>", Role.TEASER),
        (f"<div><a href=/v>Naslov neke druge vesti</a><div>{paragraph('Umetak')}</div></div>", Role.TEASER),
        ("<figure><img src=a><figcaption>Umetak ispod slike</figcaption></figure>", Role.CAPTION),
        ("<p>Foto: Umetak</p>", Role.CAPTION),
        (f"<div class=slika><img src=a><p>{paragraph('Umetak')}</p></div>", Role.CAPTION),
        (f"<div class=newsletter-box><p>{paragraph('Umetak')}</p></div>", Role.FURNITURE),
        ("<h2>Umetak</h2><p><a href=/v>Naslov neke druge vesti</a></p>", Role.BODY),
        ("<ul><li>Umetak<li>Drugo</ul>", Role.BODY),
        ("<h2 id=vreme-za-umetak>Vreme za Umetak</h2>", Role.BODY),
        ("<blockquote><p>Gotovo je.</p><footer>Ana Umetak</footer></blockquote>", Role.BODY),
        ("<div class=embed-social><p>Umetak sa mreže</p></div>", Role.BODY),
        (f"<div class=media-text><img src=a><div><p>{paragraph('Umetak')}</div></div>", Role.BODY),
        ("<table><tr class=player><td>Umetak<td>12</table>", Role.BODY),
        ("<div class=social-embed><blockquote><p>Umetak sa mreže</p></blockquote></div>", Role.BODY),
        (f"<aside><p>{paragraph('Umetak')}</p></aside>", Role.BODY),
        (f"<div style='display:none'><p>{paragraph('Umetak')}</p></div>", Role.BODY),
        ("<p><a href=/v>Umetak je juče podneo ostavku</a>.</p>", Role.BODY),
        ("<p>Umetak: <a href=/v>ministar je juče podneo ostavku</a>.</p>", Role.BODY),
        ("<p>Povezani su sa <a href=/v>firmom Umetak iz Kragujevca</a>.</p>", Role.BODY),
        ("<p><a href=http://drugi.example/>Umetak sa nekog drugog sajta</a></p>", Role.BODY),
    ],
)
def test_what_stands_amid_the_text_has_its_own_role(inset, role):
    article = read(
        f"<h1>{TITLE}</h1><div>{each('<p>{}</p>', TEXT[:2])}{inset}{each('<p>{}</p>', TEXT[2:])}</div>"
    )
    assert role_of(article, "Umetak") is role
    assert set(TEXT) <= set(article.texts(Role.BODY))


def test_links_between_paragraphs_take_no_paragraph_with_them():
    links = [f"<p><a href={href}>{headline}</a></p>" for href, headline, _ in OTHERS]
    body = each("<p>{}</p>{}", zip(TEXT, [*links, ""], strict=True))
    assert text(read(f"<h1>{TITLE}</h1><div>{body}</div>")) == TEXT


def test_an_article_that_lists_other_sites_keeps_its_text():
    items = each("<div><h2><a href=http://drugi.example{}>{}</a></h2><p>{}</p></div>", OTHERS)
    declared = json.dumps({"@type": "Article", "headline": TITLE})
    article = read(f"<script type=application/ld+json>{declared}</script><h1>{TITLE}</h1><div>{items}</div>")
    assert {excerpt for *_, excerpt in OTHERS} <= set(text(article))


@pytest.mark.parametrize(
    "lead", ["<p class=lead>{}</p>", "<div>{}</div>", "<p class=teaser>{}</p>", "<h2>{}</h2>"]
)
def test_the_lead_stands_between_the_title_and_the_text(lead):
    article = read(f"<h1>{TITLE}</h1><div>Piše: Ana Lipić</div>{lead.format(LEAD)}<div>{BODY}</div>")
    assert (article.texts(Role.LEAD), article.texts(Role.BODY)) == ([LEAD], TEXT)


def test_a_byline_and_a_date_among_the_paragraphs_are_not_the_text():
    article = read(f"<div><h1>{TITLE}</h1><p>Piše: Ana Lipić</p><p>28.12.2026. 09:15</p>{BODY}</div>")
    assert text(article) == TEXT


def test_the_next_article_on_the_same_page_is_not_the_text():
    following = f"<article><h1>Sasvim druga vest dana</h1>{each('<p>{}</p>', [LEAD] * 5)}</article>"
    assert text(read(f"<title>{TITLE}</title><article>{STORY}</article>{following}")) == TEXT


def test_roles_follow_the_blocks_that_select_and_remove_leave():
    markup = f"<ul>{MENU}</ul><main>{STORY}<div>{TEASERS['cards']}</div></main>"
    article = read(markup, select=["main"], remove=["h3"])
    assert list(article.roles) == [Role.TITLE, *[Role.BODY] * 4, *[Role.TEASER] * 3]
    assert list(article.targets.values()) == [SITE + href for href, *_ in OTHERS]


def test_selectors_correct_every_part():
    article = read(
        f"{STORY}<div class=a><b>Pravi naslov</b></div><p class=b>Pravi uvod<div class=c><p>Prvi"
        "<p class=x>Anketa"
        "<p>Drugi</div><i class=d title=x>3. mart 2026.</i><p><u>Ana Lipić</u> "
        "<u>Petar Javorović</u><p class=e>Bravo",
        selectors=ArticleSelectors((".a b",), (".b",), (".c",), (".d",), ("u",), (".e",), (".x",)),
    )
    assert (article.title, article.published) == ("Pravi naslov", "2026-03-03")
    assert article.authors == ("Ana Lipić", "Petar Javorović")
    assert (text(article), article.texts(Role.COMMENT)) == (["Pravi uvod", "Prvi", "Drugi"], ["Bravo"])


def test_a_selector_that_finds_nothing_changes_nothing():
    assert read(STORY, selectors=ArticleSelectors(*[(".gone",)] * 7)) == read(STORY)


PIECES = [
    *TEASERS.values(),
    *DISCUSSIONS.values(),
    STORY,
    LEAD,
    "x",
    "<div>",
    "</div>",
    "<h1>",
    "<a href='http://['>",
]


PIECES += [
    "<span class=lead>",
    "<template>",
    "</template>",
    "<br>",
    "<time>",
    "<x-y>",
    "</a>",
    "<td>",
    "<script>",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from([URL, "saved.html", "http://["]))
def test_any_markup_gets_a_role_for_each_block(pieces, url):
    article = read("".join(pieces), url)
    assert len(article.roles) == len(article.blocks)
    assert all(article.roles[at] is Role.TEASER for at in article.targets)


def test_depth_loses_no_text():
    assert text(read("<div>" * 20_000 + BODY)) == TEXT


def test_a_page_is_freed_without_the_collector():
    """Compiled, an inner function is a cycle, which would keep each page's whole outline."""
    read(BODY)
    gc.collect()
    gc.disable()
    try:
        read(BODY)
        assert gc.collect() == 0
    finally:
        gc.enable()


def test_real_articles_are_found(shared):
    def grams(text):
        words = re.findall(r"\w+", text.casefold())
        return set(zip(words, words[1:], words[2:], words[3:], strict=False)) or {()}

    precisions, recalls = [], []
    for name, answer in list(json.loads((shared / "articles/articles.json").read_bytes()).items())[::3]:
        document = extract(gzip.decompress((shared / f"articles/{name}.html.gz").read_bytes()), url=name)
        article = read_article(document, name)
        due, found = grams(answer["body"]), grams(" ".join(text(article)))
        assert article.is_article, name
        precisions.append(len(due & found) / len(found))
        recalls.append(len(due & found) / len(due))
    assert mean(precisions) > 0.92
    assert mean(recalls) > 0.97


def test_text_that_is_folded_under_read_more_is_still_the_articles():
    rest = [paragraph(f"Nastavak {number}") for number in range(5)]
    folded = f"<div class=read-more><a href=#>Više</a><div>{each('<p>{}</p>', rest)}</div></div>"
    assert text(read(f"<article><h1>{TITLE}</h1><div>{BODY}{folded}</div></article>")) == TEXT + rest


def test_a_line_that_is_repeated_under_every_picture_is_not_taken_for_the_text():
    appeal = "Kakav je vaš utisak o ovoj slici? Podelite ga sa svojim prijateljima."
    slides = f"<div><div class=utisak>{appeal}</div></div>" * 12
    found = text(read(f"<h1>{TITLE}</h1><article><div>{each('<p>{}</p>', TEXT[:2])}</div></article>{slides}"))
    assert found == TEXT[:2]


@pytest.mark.parametrize(
    ("part", "piece"), [("blockquote", "<p>{}</p>"), ("ol", "<li>{}</li>"), ("p", "{}<br><br>")]
)
def test_the_text_goes_on_after_a_quotation_or_list_that_is_most_of_it(part, piece):
    points, last = [paragraph(f"Stav {number}") for number in range(8)], paragraph("Odgovor")
    story = f"<div><{part}>{each(piece, points)}</{part}><p>{last}</p></div>"
    assert text(read(f"<h1>{TITLE}</h1>{story}")) == [*points, last]


def test_a_text_in_one_paragraph_keeps_its_lead_and_takes_in_no_footer():
    lead, footer = "Odbornici su usvojili četiri zaključka.", "<div class=dno><p>Glasnik d.o.o. Niš</p></div>"
    page = f"<div><h1>{TITLE}</h1><div>{lead}</div><p>{each('{}<br><br>', TEXT)}</p>{footer}</div>"
    assert text(read(page)) == [lead, *TEXT]


@pytest.mark.parametrize(
    "page",
    [
        "<h1>{title}</h1><div>{body}<aside>{box}</aside></div>",
        "<article><h1>{title}</h1><div>{body}</div><div>{box}</div></article>",
    ],
)
def test_a_box_that_closes_the_text_is_a_part_of_it(page):
    box = f"<h3>Odgovor opštine</h3><p>{LEAD}</p>"
    assert text(read(page.format(title=TITLE, body=BODY * 2, box=box))) == [
        *TEXT * 2,
        "Odgovor opštine",
        LEAD,
    ]


def test_a_sidebar_beside_the_text_is_no_closing_box():
    assert text(read(f"<div>{STORY}<aside><h3>O nama</h3><p>{LEAD}</p></aside></div>")) == TEXT


@pytest.mark.parametrize("line", ["<h2>{}</h2>", "<ul><li>{}</ul>", "<h3><a href=#prvi>{}</a></h3>"])
def test_a_subtitle_or_a_key_point_needs_no_full_stop(line):
    point = "Radovi su trajali dve godine"
    assert text(read(f"<h1>{TITLE}</h1>{line.format(point)}<div>{BODY}</div>")) == [point, *TEXT]


def test_a_summary_in_the_box_of_the_date_is_the_lead():
    article = read(f"<h1>{TITLE}</h1><div class=post-meta><p>Juče<p>{LEAD}</div><div>{BODY}</div>")
    assert text(article) == [LEAD, *TEXT]


@pytest.mark.parametrize(
    ("ending", "role"),
    [
        ("<p>11. januar 2027. Sajam knjiga, Umetak</p>", Role.BODY),
        ("<p>Umetak, 11. januar 2027.</p>", Role.FURNITURE),
        ("<p>Objavljeno: 11. januar 2027. Umetak</p>", Role.FURNITURE),
        ("<p>Prijavite se za Umetak do petka, poručili su iz opštine.</p>", Role.BODY),
        ("<p>Prijavite se na naš bilten Umetak.</p>", Role.FURNITURE),
        ("<p>Preuzimanje delova teksta dozvoljeno je uz link na Umetak.</p>", Role.FURNITURE),
        ("<p>Preuzimanje sadržaja sa sajta Umetak zabranjeno je zakonom.</p>", Role.BODY),
        ("<p>Popust važi samo za pretplatnike mreže Umetak, saopštio je operater danas.</p>", Role.BODY),
        (f"<div><div>{LEAD}</div></div><div><div>Hvala, Umetak</div></div>", Role.BODY),
    ],
)
def test_a_last_line_is_text_unless_it_is_the_sites_own(ending, role):
    assert role_of(read(f"<h1>{TITLE}</h1><div>{BODY}{ending}</div>"), "Umetak") is role


def test_headings_that_link_to_other_sites_are_the_text_that_they_stand_in():
    items = each("<h2><a href=http://drugi.example{}>{}</a></h2><p>{}</p>", OTHERS)
    found = text(read(f"<h1>{TITLE}</h1><div><p>{LEAD}</p>{items}</div>"))
    assert found == [LEAD, *[part for _, *parts in OTHERS for part in parts]]


def test_the_title_said_again_is_no_subtitle():
    assert text(read(f"<h1>{TITLE}</h1><h2>Niš: {TITLE}</h2><div>{BODY}</div>")) == TEXT
