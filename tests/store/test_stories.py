from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from tests.support.news import BACKGROUND, OTHER, WIRE
from tests.support.stored import article, record
from wmspider.store import erasure, tables
from wmspider.store.archive import articles, stories
from wmspider.store.archive.writing import Archiving


def publish(store, outlet, *paragraphs, job="news", private=False):
    """Returns the article's id."""
    url = f"http://{outlet}.example/vest"
    record(store, article(url, *paragraphs, title=outlet), job=job, archiving=Archiving(private=private))
    return next(each.id for each, _ in articles.every(store, articles.Filter([job])) if each.url == url)


def groups(store, *ids):
    story = stories.of(store, ids)
    return sorted({tuple(each for each in ids if story[each] == number) for number in story.values()})


def count(store, table):
    with store.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def test_reprints_share_a_story_and_background_joins_nothing(store):
    a, b = publish(store, "a", *WIRE, BACKGROUND), publish(store, "b", *OTHER, BACKGROUND)
    c, d = publish(store, "c", *WIRE[:2], job="other"), publish(store, "d", "Kratko.")
    assert count(store, tables.stories.story_keys) == 0, "a crawl pays only for the articles that are clipped"
    assert groups(store, a, b, c, d) == [(a, c), (b,), (d,)]


def test_a_rewritten_article_keeps_its_story_and_is_found_by_either_text(store):
    a = publish(store, "a", *WIRE)
    before = stories.of(store, [a])
    publish(store, "a", *OTHER, *WIRE)
    assert stories.of(store, [a]) == before
    b, c = publish(store, "b", *WIRE), publish(store, "c", *OTHER, *WIRE[:1])
    assert groups(store, a, b, c) == [(a, b, c)]


def test_a_private_article_shows_in_no_shared_story(store):
    a, b = publish(store, "a", *WIRE), publish(store, "b", *WIRE, job="inbox", private=True)
    c = publish(store, "c", *WIRE, job="inbox", private=True)
    assert groups(store, a, b, c) == [(a,), (b, c)]
    with pytest.raises(stories.StoryError, match="private"):
        stories.join(store, [a, b])


def test_a_split_and_a_join_last(store):
    a, b, c = publish(store, "a", *WIRE), publish(store, "b", *WIRE[:2]), publish(store, "c", *OTHER)
    assert groups(store, a, b, c) == [(a, b), (c,)]
    stories.split(store, [b])
    publish(store, "b", *WIRE[:2], "Dopuna vesti stiže uskoro.")
    with store.write() as connection:
        stories.story_of(connection, b)
    assert groups(store, a, b, c) == [(a,), (b,), (c,)]
    assert stories.join(store, [c, a]) == stories.of(store, [a])[a]
    d = publish(store, "d", *OTHER)
    assert groups(store, a, b, c, d) == [(a, c, d), (b,)]
    with pytest.raises(stories.StoryError, match="no such"):
        stories.split(store, [a, 999])


def test_after_a_split_each_side_gets_its_own_reprints(store):
    a, b = publish(store, "a", *WIRE[:2]), publish(store, "b", *WIRE)
    assert groups(store, a, b) == [(a, b)]
    stories.split(store, [b])
    c, d = publish(store, "c", *WIRE[:2]), publish(store, "d", *WIRE)
    assert groups(store, a, b, c, d) == [(a, c), (b, d)]


def test_reprints_that_arrive_at_once_make_one_story(store):
    ids = [publish(store, outlet, *WIRE) for outlet in "abcd"]
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda each: stories.of(store, [each])[each], ids))) == 1


def test_keys_go_with_their_articles_and_no_id_is_given_twice(store):
    a = publish(store, "a", *WIRE)
    first = stories.of(store, [a])[a]
    erasure.erase(store, "news")
    assert count(store, tables.stories.story_keys) == count(store, tables.stories.story_articles) == 0
    b = publish(store, "b", *WIRE)
    assert stories.of(store, [a, b]) == {b: first + 1}
