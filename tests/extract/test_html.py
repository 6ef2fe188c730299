import gzip
import json
import re
from contextlib import nullcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extract.samples import URL, read, texts
from wmspider.errors import WmspiderError
from wmspider.extract import Block, Unreadable, check_selector, limits, normalized
from wmspider.extract.limits import MAX_BLOCKS


def page(markup, **options):
    return read(markup, "text/html", **options)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>Stigao je <b>Boris</b>&nbsp;<i>T</i>adi&#263;.", ["Stigao je Boris Tadić."]),
        ("<p>Ta&shy;di<wbr>ć<!-- x -->e<script>y</script>m", ["Tadićem"]),
        ("<h1>a</h1>b<ul><li>c<li>d</ul><table><td>e<td>f</table>g<hr>h", list("abcdefgh")),
        ("<p>Boris<br>Tadić<br> <br>Drugi pasus", ["Boris Tadić", "Drugi pasus"]),
        ("<title>a</title><style>b</style><script>'</p>c'</script><!-- d --><p>e", ["e"]),
        ("<p>a</p><template><p>b<template>c</template>d</p></template><p>e", ["a", "e"]),
        ("<template><table><tr><td><div>a</template><p>b", ["b"]),
        ("<TEMPLATE><p>a</p></TEMPLATE><p>b", ["b"]),
        ("<p>a</p></template><p>b", ["a", "b"]),
        ("<div><template shadowrootmode=open><p>a</p></template></div>", ["a"]),
        ("<p>a</p><iframe><b>b</b></iframe><svg><title>c</title><text>d</text></svg>", ["a", "d"]),
        ("<noscript><p>a</p></noscript><div hidden>b</div>", ["a", "b"]),
        ("<p>a</p></body></html><p>b</p></html>c", ["a", "b", "c"]),
        ("<p>a<script>never closed", ["a"]),
        ("a</body>b<body>c</html>d", list("abcd")),
        ("<p>a<TEMPLATE><div>b</TEMPLATE ><p>c", ["a", "c"]),
        ("<p>Boris&#11;Tadić", ["Boris Tadić"]),
        ("<script><!-- w('<script></script>a') --></script>b", ["b"]),
        ("<script><!-- w('<script>') --></script>a<script><!-- </script>b", ["ab"]),
        pytest.param(f"<p>a &#{'9' * 5000}; b", ["a \ufffd b"], id="a reference of 5,000 digits"),
        ("<p>a < b & c\0d", ["a < b & cd"]),
        ("<p>Ta&#1;dić &#27; ćuti", ["Tadić ćuti"]),
        ("<a href=/1>vesti</a><a href=/2>sport</a>", ["vesti sport"]),
        ("<a href=/1>Ta</a><a href=/1>dić</a>em", ["Tadićem"]),
        ("<span>Politika</span><span>Tadić</span><time>danas</time>", ["Politika Tadić danas"]),
        ("<a href=/1>Stigao Tadić</a><span>pre 5 minuta</span>", ["Stigao Tadić pre 5 minuta"]),
        ("<span>Mc</span><span>Donald</span>", ["McDonald"]),
    ],
)
def test_text_is_what_a_reader_sees(markup, expected):
    assert texts(page(markup)) == expected


@pytest.mark.parametrize(
    "markup",
    [
        "<x-section>govori</x-section><x-title>tadić</x-title>",
        "govori<img src=a.png>tadić",
        "govori<svg><path d=M0 /></svg>tadić",
        "govori<input type=checkbox>tadić",
        "govori<iframe src=a>x</iframe>tadić",
        "govori<video src=a></video>tadić",
        "govori<q>tadić</q>",
        "govori<i class='fa fa-camera'></i>tadić",
        "govori<span class=sr-only>tadić</span>",
        "<span class='a visually-hidden'>govori</span>tadić",
        "<span hidden>govori</span>tadić",
        "<b style='display: block'>govori</b>tadić",
        "<b style='margin-right:4px'>govori</b>tadić",
        "<span class=mr-2>govori</span><span>tadić</span>",
        "<div class='d-flex'><span>govori</span><span>tadić</span></div>",
        "<del>govori</del><ins>tadić</ins>",
        "<label>govori</label><label>tadić</label>",
        "<svg><text><tspan x=0>govori</tspan><tspan x=0>tadić</tspan></text></svg>",
        "<mark>govori</mark>Tadić",
        "<span class=a>GOVORI</span><span class=b>TADIĆ</span>",
    ],
)
def test_words_that_stand_apart_on_screen_are_not_glued(markup):
    assert [text.lower() for text in texts(page(markup))] == ["govori tadić"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<span style='float:left'>T</span>adić", "Tadić"),
        ("<x-name>Tadić</x-name>em", "Tadićem"),
        ("<span class=s1>Tadi</span><span class=s2>ćima</span>", "Tadićima"),
        ("Tadi<span id=mark></span>ćem", "Tadićem"),
        ("Tadić<img src=a.png>, kaže", "Tadić, kaže"),
        ("Tadić<span class=badge>12</span>", "Tadić12"),
    ],
)
def test_markup_that_parts_no_words_leaves_the_text_alone(markup, expected):
    assert texts(page(markup)) == [expected]


def test_the_text_of_a_link_is_parted_as_its_block_is():
    (block,) = page("<a href=/v>Stigao Tadić<span class=sr-only>novi prozor</span></a>").blocks
    assert block.links == (("/v", block.text),) == (("/v", "Stigao Tadić novi prozor"),)


INLINE = ["", "b", "i", "span", "em", "font", "a href=/x", "x-y"]


@given(st.lists(st.sampled_from(INLINE), min_size=13, max_size=13))
def test_inline_markup_never_splits_a_word(tags):
    letters = zip(tags, "Boris Tadićem", strict=True)
    markup = "".join(f"<{tag}>{letter}</{tag.split()[0]}>" if tag else letter for tag, letter in letters)
    assert texts(page(f"<p>{markup}</p>")) == ["Boris Tadićem"]


def test_depth_loses_nothing():
    assert texts(page("<div>" * 100_000 + "<p>Tadić")) == ["Tadić"]


def test_a_pile_of_unclosed_inline_elements_is_read():
    assert texts(page("govori" + "<span>" * 300_000 + "Tadić<wbr>a")) == ["govori Tadića"]


def test_many_scripts_with_an_unclosed_comment_are_read():
    assert texts(page("<script><!--\nvar a = 1;\n</script>" * 50_000 + "Tadić")) == ["Tadić"]


def test_half_of_an_emoji_in_declared_text_is_replaced():
    declared = json.dumps({"articleBody": "<p>Tadić je stigao \ud83d</p>"})
    document = page(f"<script type=application/ld+json>{declared}</script>")
    assert [block.text for block in document.blocks] == ["Tadić je stigao ?"]


def test_markup_that_takes_too_long_is_refused():
    with pytest.raises(Unreadable, match="seconds"):
        page("<b>" * 50_000 + "</u>" * 500_000, allowed=limits.Limits(html_seconds=0.1))


def test_too_many_blocks_are_refused():
    with pytest.raises(Unreadable, match="100 blocks"):
        page("<p>a" * 101, allowed=limits.Limits(blocks=100))


def test_links_are_raw_distinct_and_in_order():
    document = page(
        '<title> Vesti\n dana </title><base href="../b/"><base href="/late/">'
        '<a href=" x y ">1</a><a name=n>2</a>'
        '<a href="/č?a=1&copy=2&amp;b">3</a><a href="x y">4</a><map><area href=m></map>'
        "<template><a href=no>5</a></template><link href=style.css><img src=p.png>"
    )
    assert document.links == ["x y", "/č?a=1&copy=2&b", "m"]
    assert (document.base, document.title) == ("http://127.0.0.1/b/", "Vesti dana")


@pytest.mark.parametrize("href", ["file:///etc/", "http://[bad", "javascript:x", ""])
def test_a_base_that_is_not_on_the_web_is_ignored(href):
    assert page(f'<base href="{href}"><p>a').base == URL


@pytest.mark.parametrize(
    ("markup", "embedded"),
    [
        ("<frameset><frame src=a><frame src=b></frameset>", ["a", "b"]),
        ("<iframe src=a></iframe><embed type=application/pdf src=b><embed src=c.swf>", ["a", "b"]),
        ("<meta http-equiv=Refresh content=\"0; URL='/nova strana'\">", ["/nova strana"]),
        ('<meta http-equiv=refresh content="5;url=/a?b=1">', ["/a?b=1"]),
        ('<meta http-equiv=refresh content="60">', []),
    ],
)
def test_frames_and_refresh_targets_are_embedded(markup, embedded):
    assert page(markup).embedded == embedded


@pytest.mark.parametrize(
    "markup",
    [
        "<meta http-equiv=refresh content='0;URL=/nova'>",
        "<meta content=' 1.5 , url = /nova ' HTTP-EQUIV=' REFRESH'>",
        "<meta http-equiv=refresh content='0 /nova'>",
        "<meta http-equiv=refresh content='url=/nova'>",
        "<meta http-equiv=refresh content='0;;url:/nova;'>",
        "<meta http-equiv=refresh content='0; url=&quot;/nova&quot;'>",
        "<meta http-equiv=location content='URL=/nova'>",
        "<script>location='/nova'</script>",
        '<script>window.top.location.href = "\\/nov\\u0061";</script><p>Preusmeravanje…',
        "<script>document.location.replace(`/nova`)</script>",
        "<script>location.assign('/nova' + location.search)</script>",
        "<script>setTimeout(\"location.href='/nova'\", 500)</script>",
        "<script>var to = '/nova'; window.location = to;</script>",
        "<body onload=\"location.href='/nova'\">",
    ],
)
def test_a_page_that_has_moved_says_where(markup):
    document = page(markup)
    assert (document.moved_to, document.embedded) == ("/nova", ["/nova"])


@pytest.mark.parametrize(
    ("markup", "embedded"),
    [
        ("<script>if (location.href == '/a') go()</script>", []),
        ("<script>location.href = '/a?id=' + id</script>", []),
        ("<script>top.location = self.location</script>", []),
        ("<script>function out() {location = '/a'}</script><p>" + "Duga vest. " * 40, []),
        ("<meta http-equiv=refresh content='0;url=/a'><p>" + "Duga vest. " * 40, ["/a"]),
        ("<noscript><meta http-equiv=refresh content='0;url=/a'></noscript>", ["/a"]),
    ],
)
def test_a_page_with_its_own_content_or_no_sure_target_has_not_moved(markup, embedded):
    document = page(markup)
    assert (document.moved_to, document.embedded) == (None, embedded)


def test_a_block_knows_its_links_times_and_labels():
    document = page("<li><a href=/v>Tadić\n<b>stigao</b></a> <time>5.  maj</time> <span>12 pregleda</span>")
    assert list(map(normalized, document.blocks)) == [
        Block("Tadić stigao 5. maj 12 pregleda", (("/v", "Tadić stigao"),), ("5. maj",), ("12 pregleda",))
    ]
    assert len({*document.blocks, *document.blocks}) == 1


def test_a_link_around_blocks_is_in_each_of_them():
    blocks = page("<a href=/v><h2>Naslov</h2><p>Uvod</p></a><p>Dalje").blocks
    assert [block.links for block in blocks] == [(("/v", "Naslov"),), (("/v", "Uvod"),), ()]


LAYOUT = (
    "<nav><a href=/meni>Meni</a></nav><article><p>Prvi <span class=ad>oglas </span>pasus</p>"
    "<aside>Sa strane</aside></article>Između</html><div id=late>Kraj</div>"
)


@pytest.mark.parametrize(
    ("select", "remove", "expected"),
    [
        (["article"], [], ["Prvi oglas pasus", "Sa strane"]),
        (["article", "p", "#late"], ["aside, .ad"], ["Prvi pasus", "Kraj"]),
        ([], ["nav", "article"], ["Između", "Kraj"]),
        (["span", "a"], [], ["Meni", "oglas"]),
        (["table"], [], []),
    ],
)
def test_selectors_narrow_the_text_but_not_the_links(select, remove, expected):
    document = page(LAYOUT, select=select, remove=remove)
    assert (texts(document), document.links) == (expected, ["/meni"])


def test_a_page_too_deep_for_selectors_is_searched_whole():
    document = page("<div>" * 3000 + "<p>Tadić", select=["p"])
    assert texts(document) == ["Tadić"]
    assert "too deeply" in document.problems[0]


@pytest.mark.parametrize("selector", ["", "div >", "p::text", "a:nonsense", "svg|a"])
def test_a_bad_selector_is_named(selector):
    with pytest.raises(WmspiderError, match="CSS selector"):
        check_selector(selector)


def test_real_articles_are_kept_with_and_without_a_tree(shared):
    def grams(text):
        words = re.findall(r"\w+", text)
        return set(zip(words, words[1:], words[2:], words[3:], strict=False))

    shares = []
    for name, article in json.loads((shared / "pages/articles.json").read_bytes()).items():
        body = gzip.decompress((shared / f"pages/{name}.html.gz").read_bytes())
        found = texts(read(body))
        assert texts(read(body, remove=["blink"])) == found
        shares.append(len(grams(article["body"]) & grams(" ".join(found))) / len(grams(article["body"])))
    assert sum(shares) / len(shares) >= 0.99


@pytest.mark.parametrize("opening", [b"<html>", b'<?xml version="1.0"?><r>'])
def test_a_million_tags_are_refused_unread(opening):
    with pytest.raises(Unreadable, match="more than 1,000,000 tags"):
        read(opening + b"<b>a" * 1_000_000)


@pytest.mark.parametrize(
    "ending",
    [
        "<script>x",
        "<template><p>x",
        "<a href=/a><b>1",
        "<noscript><svg>",
        "<!-- x",
        "<p title='",
        "<plaintext>",
        None,
    ],
)
def test_a_page_that_breaks_off_or_is_refused_leaves_nothing_to_the_next(ending):
    page = "<title>Vest</title><p>Prvi <a href=/b>pasus</a><iframe src=/c></iframe><p>Drugi"
    alone = read(page)
    with nullcontext() if ending else pytest.raises(Unreadable):
        read("<title>Stara</title><base href=/x/>" + (ending or "<p>x" * (MAX_BLOCKS + 2)))
    assert read(page) == alone
