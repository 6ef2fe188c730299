import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extract.article.pages import (
    BODY,
    LEAD,
    MENU,
    SITE,
    STORY,
    TITLE,
    URL,
    linked,
    read,
)
from wmspider.extract import Metadata, extract
from wmspider.extract.article import Role, read_article


@pytest.mark.parametrize(
    "declared",
    [
        linked(
            {"@type": "NewsArticle", "headline": TITLE, "datePublished": "2026-12-28", "author": "Ana Lipić"}
        ),
        linked(
            {
                "@graph": [
                    {"@type": "Person", "@id": "#a", "name": "Ana Lipić"},
                    {
                        "@type": ["BlogPosting"],
                        "headline": TITLE,
                        "datePublished": "2026-12-28",
                        "author": [{"@id": "#a"}],
                    },
                ]
            }
        ),
        f'<script type="application/ld+json">//<![CDATA[\n{{"@type": "Article", "headline": "{TITLE}\n",'
        '"datePublished": "2026-12-28", "author": {"name": "Ana Lipi&#263;"},};//]]></script>',
        f"<meta property=og:title content='{TITLE} | Glasnik'><meta name=author content='Ana Lipić'>"
        "<meta property=article:published_time content=2026-12-28>"
        "<meta property=article:author content=http://a/b>",
        f"<meta name=DC.title content='{TITLE}'><meta name=DC.creator content='Ana Lipić'>"
        "<meta name=DC.date content=2026-12-28>",
    ],
)
def test_what_a_page_declares_is_read(declared):
    article = read(f"<title>Glasnik</title>{declared}{BODY}")
    assert (article.title, article.published, article.authors) == (TITLE, "2026-12-28", ("Ana Lipić",))


VALUES = st.recursive(
    st.sampled_from([None, 1, True, "Article", "\ud800", "2026-13-45", ""]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "@id", "@value"]), inner)
    ),
    max_leaves=4,
)


KEYS = ["@graph", "headline", "author", "publisher", "datePublished", "articleBody", "isAccessibleForFree"]


@given(st.dictionaries(st.sampled_from(KEYS), VALUES))
def test_linked_data_of_any_shape_leaves_the_title(data):
    assert read(linked({"@type": "Article", **data}) + STORY).title == TITLE


def test_a_feed_fills_in_what_the_page_does_not_say():
    article = read(BODY, hint=Metadata(TITLE, "2026-12-28", ("Ana Lipić",)))
    assert (article.title, article.published, article.authors) == (TITLE, "2026-12-28", ("Ana Lipić",))


@pytest.mark.parametrize(
    "markup",
    [
        f"<title>{TITLE} - Politika - Glasnik</title>{BODY}",
        f"<title>Glasnik :: {TITLE}</title>{BODY}",
        f"<title>Glasnik</title><h1><a href=/>Glasnik</a></h1><ul>{MENU}</ul><h2>{TITLE}</h2>{BODY}",
        f"<title>{TITLE}</title><h1>Vesti iz kraja</h1><ul>{MENU}</ul><div class=x>{TITLE}</div>{BODY}",
        f"<title>{TITLE}</title><h2>Arhiva</h2><h2><a href={URL}>{TITLE.replace('za ', 'za&nbsp;')}</a></h2>"
        + BODY,
        f"<title>Opština Donji Lug</title><h1>Opština Donji Lug</h1><div><h2>{TITLE}</h2><p>1.2.2026.{BODY}",
        f"<title>Vlada</title><h1>Vesti</h1><div><p>Niš, 1.2.2026.</p><h2>{TITLE}</h2>{BODY}</div>",
        f"<title>{TITLE}</title><h1><span>UŽIVO</span> {TITLE}</h1>{BODY}",
    ],
)
def test_the_title_is_without_the_site_and_labels(markup):
    assert read(markup).title == TITLE


def test_a_title_keeps_its_own_dash_and_its_end():
    title = f"{TITLE} - kaže ministar"
    markup = (
        f"<title>{title} - Glasnik</title><meta property=og:title content='{title[:30]}'><h1>{title}</h1>"
    )
    assert read(markup + BODY).title == title


def test_a_feed_is_teasers_for_its_entries():
    feed = (
        f"<rss><channel><item><title>{TITLE}</title><link>/v</link><description>{LEAD}"
        "</description></item></channel></rss>"
    )
    article = read_article(extract(feed.encode(), url=URL), URL)
    assert (article.is_article, article.texts(Role.TEASER)) == (False, [TITLE, LEAD])
    assert set(article.targets.values()) == {f"{SITE}/v"}


def test_a_short_title_is_not_replaced_by_its_subtitle():
    assert read(f"<h1>Kraj jedne ere</h1><div><h2>{TITLE}</h2>{BODY}</div>").title == "Kraj jedne ere"
    dated = f"<article><h1>Kraj jedne ere</h1><div><h2>{TITLE}</h2><p>1.2.2026.</div>{BODY}</article>"
    assert read(dated).title == "Kraj jedne ere"
