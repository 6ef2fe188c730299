import pytest

from tests.extract.article.pages import (
    BODY,
    COMMENTS,
    DISCUSSIONS,
    LEAD,
    OTHERS,
    STORIES,
    STORY,
    TEASERS,
    TEXT,
    TITLE,
    each,
    paragraph,
    read,
    role_of,
    text,
)
from wmspider.extract.article import Role


@pytest.mark.parametrize("story", STORIES)
@pytest.mark.parametrize("discussion", DISCUSSIONS)
def test_comments_are_not_the_text(story, discussion):
    article = read(STORIES[story].format(DISCUSSIONS[discussion]))
    assert text(article) == TEXT
    assert set(COMMENTS) <= set(article.texts(Role.COMMENT))


@pytest.mark.parametrize("comments", [[], COMMENTS])
@pytest.mark.parametrize("box", ["line breaks", "cards", "side by side"])
@pytest.mark.parametrize("between", ["", "<td>"])
def test_a_related_box_after_a_heading_of_comments_is_no_comment(comments, box, between):
    posts = each("<div><a href=/vest#c1>28. decembra 2026. u 9.15</a><p>{}</p></div>", comments)
    article = read(f"<table><tr><td>{STORY}<h3>Komentari</h3>{posts}{between}{TEASERS[box]}</table>")
    assert (text(article), article.texts(Role.COMMENT)) == (TEXT, comments)
    assert {role_of(article, excerpt) for *_, excerpt in OTHERS} == {Role.TEASER}


@pytest.mark.parametrize("opening", ["<div id=comments>", "<div><h3>Komentari</h3>"])
def test_a_short_article_outweighs_its_many_comments_and_teasers(opening):
    comments = each("<div><p>{0} {0}</p></div>", [paragraph(f"Primedba {n}") for n in range(100)])
    article = read(f"<h1>{TITLE}</h1><div><p>{TEXT[0]}</div>{TEASERS['cards']}{opening}{comments}</div>")
    assert (article.is_article, text(article), len(article.texts(Role.COMMENT))) == (True, TEXT[:1], 100)


def test_a_count_of_comments_above_the_text_hides_nothing():
    article = read(f"<div><h1>{TITLE}</h1><p>{LEAD}</p><h5>3 komentara</h5><div>{BODY}</div></div>")
    assert text(article) == [LEAD, *TEXT]


@pytest.mark.parametrize(
    "post",
    [
        "<div class='post bg1'><dl class=postprofile><dt>Mika</dl><div class=content>{}</div></div>",
        "<article class=message><a href=/members/mika.1/>Mika</a><div><div>{}</div></div></article>",
        "<div><table id=post7><tr><td><a class=username href=/x>Mika</a><td>{}</table></div>",
        "<div class=post><p class=poster>Mika<h5><a href=/t#msg1>Odg: Most</a></h5><div>{}</div></div>",
        "<table id=post7><tr><td><a class=username href=/x>Mika</a><td>{}</table>",
    ],
)
@pytest.mark.parametrize("opening", [TEXT[0], "Zna li ko?"])
def test_a_forum_thread_is_its_first_post_and_comments(post, opening):
    article = read(f"<h1>{TITLE}</h1><div>{each(post, [opening, *TEXT[1:]])}</div>")
    assert article.is_article
    assert opening in text(article)
    assert set(TEXT[1:]) <= set(article.texts(Role.COMMENT))


def test_a_live_blog_is_no_thread():
    posts = each("<div class=post><span class=author>Ana Lipić</span><p>{}</p></div>", TEXT)
    assert text(read(f"<h1>{TITLE}</h1><div class=live-blog>{posts}</div>")) == TEXT


def test_two_signed_rows_of_an_article_are_no_thread():
    rows = each("<div><div class=post-col><span class=author>Ana</span><p>{}</p></div></div>", TEXT[:2])
    assert read(f"<h1>{TITLE}</h1><div>{rows}</div>").texts(Role.COMMENT) == []
