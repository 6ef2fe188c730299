"""The tokenizer gives the walker what lxml's parser would."""

import gzip
import random
from html.entities import html5
from itertools import product

import pytest
from lxml import etree

from wmspider.extract.formats.tags import tag_named
from wmspider.extract.formats.tokenizer import walk
from wmspider.extract.formats.walker import Walker
from wmspider.text.normalize import normalize_text

# Not `template`, whose end lxml may ignore, nor `html`, `head` and `body`, which it adds where they lack.
NAMES = """a address area b base big blockquote br button caption center col colgroup dd desc dir div dl dt
    embed fieldset font form frame frameset h1 h4 hr i iframe img input legend li link listing menu meta
    noembed noframes noscript object ol optgroup option p param pre rt s script section select small span
    strike style svg table tbody td textarea tfoot th thead time title tr tt u ul xmp x-y unknown""".split()  # noqa: SIM905
COMMON = ["a", "div", "li", "p", "span", "table", "td", "tr", "ul"]
PIECES = [
    *"<>=\"'/-&; \n\t\fć1",
    *"</ /> <! <? <!-- --> --!> <![CDATA[ ]]> ab HREF &amp; &copy &notit; &# &#263; &#x107".split(),  # noqa: SIM905
    *"&#0; &#150; &#xD800; &#x110000; <p <SCRIPT> <script </script <style> </style <title> </title".split(),  # noqa: SIM905
    *("<textarea>", "<plaintext>", "<a href", "<meta ", "</Script >", "\r\n", "\r"),
]


class Relay:
    """A target for lxml's parser."""

    def __init__(self):
        self.walker, self.pieces = Walker(), []

    def data(self, text):
        self.pieces.append(text)

    def start(self, tag, attributes):
        self.pass_text()
        self.walker.start(tag_named(tag), dict(attributes))

    def end(self, tag):
        self.pass_text(is_script=tag == "script")
        self.walker.end(tag_named(tag))

    def close(self):
        self.pass_text()
        self.walker.flush()
        return self.walker

    def pass_text(self, is_script=False):
        text, self.pieces = "".join(self.pieces), []
        if is_script:
            self.walker.script(text, 0, len(text))
        elif text.strip(" \n\t\f") or (text and not self.walker.is_between_blocks()):
            self.walker.text(text)


def by_lxml(markup):
    parser = etree.HTMLParser(target=Relay(), encoding="utf-8", huge_tree=True)
    parser.feed(markup.encode())
    return parser.close()


def seen(walker):
    elements = zip(walker.tags, walker.attributes, walker.starts, walker.ends, strict=True)
    return {
        "blocks": [(text, block.links) for block in walker.blocks if (text := normalize_text(block.text))],
        "elements": [element for element in elements if element[0] not in ("html", "body")],
        "links": (walker.hrefs, walker.embedded, walker.base),
        "head": (walker.title, walker.declarations, walker.linked_data),
        "scripts": [*filter(None, walker.scripts())],
    }


def assert_agree(markup):
    page = f"<html><body>{markup} ."
    assert seen(walk(page)) == seen(by_lxml(page)), markup


def test_every_pair_of_elements_nests_alike():
    for outer, inner in product(NAMES, repeat=2):
        assert_agree(f"<{outer} id=1><{inner} id=2><p>a </{outer}><p>b </{inner}>c")


@pytest.mark.parametrize("seed", range(4))
def test_stray_and_unclosed_tags_nest_alike(seed):
    choose = random.Random(seed).choice

    def piece():
        name = choose(choose([NAMES, COMMON]))
        return choose([f"<{name}>", f"<{name} href=/{name}>", f"</{name}>", f"</{name}>", f"<{name}/>", "a "])

    for _ in range(1000):
        assert_agree("".join(piece() for _ in range(20)))


@pytest.mark.parametrize("seed", range(4))
def test_broken_syntax_is_read_alike(seed):
    chance = random.Random(seed)
    for _ in range(3000):
        assert_agree("".join(chance.choices(PIECES, k=chance.randint(1, 16))))


def test_every_named_reference_is_read_alike_in_text_and_in_a_link():
    assert_agree("".join(f"<p><a href='?&{name}=&{name}x&{name}.'>&{name}x&{name}</a>" for name in html5))


def test_a_tag_that_is_cut_off_or_holds_a_bracket_is_not_taken_for_one_met_before():
    markups = ["<a href='a>b'>1", "<a href='a>c'>2", "<a href=d", "<a href=d>3", "<a href=d"]
    assert [walk(markup).hrefs for markup in markups] == [["a>b"], ["a>c"], [], ["d"], []]


@pytest.mark.parametrize("folder", ["pages", "articles"])
def test_real_pages_are_read_alike(shared, folder):
    files = sorted((shared / folder).glob("*.html.gz"))
    assert len(files) > 50
    for file in files:
        page = gzip.decompress(file.read_bytes()).decode(errors="replace").removeprefix("\ufeff")
        assert seen(walk(page)) == seen(by_lxml(page)), file.name
