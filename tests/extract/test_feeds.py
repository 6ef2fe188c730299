import gzip
import json
from base64 import b64encode
from html import escape

import pytest

from tests.extract.samples import read, texts
from wmspider.extract import Unreadable

RSS = """<?xml version="1.0" encoding="windows-1250"?>
<rss version="2.0"><channel><image><title>Logo</title></image><title>Vesti &amp; sport</title><link>/</link>
<item><title>Stara</title><link>/stara?a=1&copy=2&amp;b=3</link>
  <pubDate>Mon, 01 Jun 2026 10:00:00 +0200</pubDate>
  <description>&lt;p&gt;Boris &lt;b&gt;T&lt;/b&gt;adi&amp;#263; &scaron;eta.&lt;/p&gt;</description></item>
<item><title><![CDATA[Tadić & </item>Nikolić]]></title><guid>http://127.0.0.1/nova</guid>
  <pubDate>Mon, 01 Jun 2026 09:00:00 GMT</pubDate><description>Prvi red<br>bez kraja</description></item>
<!-- <item><link>/skrivena</link></item> -->
<item><description>Tadić je re […]</description><guid isPermaLink="false">http://127.0.0.1/id</guid>
  <content:encoded><![CDATA[<p>Tadić je rekao.</p><script>x</script>]]></content:encoded></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/"><title>Blog</title>
<entry><title>a &lt;b&gt; c</title><link rel="edit" href="/edit"/><link href="prva?a=1&amp;b=2"/>
  <updated>2026-01-01T00:00:00Z</updated><source><title>Drugi</title></source>
  <content type="xhtml"><div><p>Ta<b>dić</b></p><p>1 &lt; 2</p></div></content></entry>
<entry><title type="html">&lt;i&gt;Nova&lt;/i&gt;</title><link rel="alternate" href="druga"></link>
  <published>2025-01-01T00:00:00Z</published><updated>2026-02-01T00:00:00+01:00</updated></entry></feed>"""
SITEMAP = """<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>/bez-datuma</loc></url>
<url><image:image><image:loc>/slika.jpg</image:loc></image:image>
  <loc> /stara </loc><lastmod>2025-03-01</lastmod></url>
<url><loc>/vest</loc><news:news><news:publication_date>2026-03-02T10:00Z</news:publication_date></news:news></url>
<url><loc><![CDATA[/nova?a&b]]></loc><lastmod>2026-03-01T10:00:00+01:00</lastmod></url></urlset>"""


@pytest.mark.parametrize("content_type", ["application/rss+xml", "text/html", "text/plain", None])
def test_an_ill_formed_rss_feed_gives_its_text_and_links(content_type):
    feed = read(RSS.encode("cp1250"), content_type)
    assert (feed.kind, feed.title) == ("feed", "Vesti & sport")
    assert feed.links == ["http://127.0.0.1/nova", "/stara?a=1&copy=2&b=3"]
    assert texts(feed) == [
        "Stara",
        "Boris Tadić šeta.",
        "Tadić & Nikolić",
        "Prvi red bez kraja",
        "Tadić je rekao.",
    ]
    assert feed.blocks[1].entry == ("/stara?a=1&copy=2&b=3", "Stara")


def test_an_updated_atom_entry_comes_first():
    feed = read(ATOM)
    assert (feed.title, feed.base, feed.links) == (
        "Blog",
        "http://127.0.0.1/blog/",
        ["druga", "prva?a=1&b=2"],
    )
    assert texts(feed) == ["a <b> c", "Tadić", "1 < 2", "Nova"]


def test_rss_1_is_a_feed():
    feed = read(
        '<rdf:RDF xmlns="http://purl.org/rss/1.0/"><channel><title>V</title><items><rdf:Seq/></items></channel>'
        "<item rdf:about='/a'><title>Tadić</title><link>/a</link></item></rdf:RDF>"
    )
    assert (feed.title, texts(feed), feed.links) == ("V", ["Tadić"], ["/a"])


def test_a_feed_survives_a_warning_before_it_and_a_cut_end():
    feed = read("<br /><b>Warning</b>: x\n" + RSS[: RSS.index("<description>Prvi")], "text/html")
    assert len(feed.links) == 2


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_sitemap_lists_its_pages_newest_first(pack):
    sitemap = read(pack(SITEMAP.encode()), "application/octet-stream")
    assert (sitemap.kind, sitemap.blocks) == ("sitemap", [])
    assert sitemap.links == ["/vest", "/nova?a&b", "/stara", "/bez-datuma"]


def test_a_sitemap_index_is_its_own_kind():
    index = read(
        "<s:sitemapindex xmlns:s='x'><s:sitemap><s:loc>/1.xml.gz</s:loc></s:sitemap></s:sitemapindex>"
    )
    assert (index.kind, index.links) == ("sitemap-index", ["/1.xml.gz"])


def test_declared_entities_are_never_expanded(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("tajna")
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    doctype = f'<!DOCTYPE rss [<!ENTITY e0 "ha">{entities}<!ENTITY f SYSTEM "{secret.as_uri()}">]>'
    feed = f"<?xml version='1.0'?>{doctype}<rss><item><title>Tadić &e10; &f;</title></item></rss>"
    assert texts(read(feed)) == ["Tadić &e10; &f;"]
    assert texts(read(feed.replace("rss", "tei"))) == ["Tadić &e10; &f;"]


def test_a_gzip_bomb_is_refused():
    bomb = gzip.compress(SITEMAP.encode()) + gzip.compress(b" " * 10_000_000) * 500
    with pytest.raises(Unreadable, match="unpacks to more than 50 MB") as refusal:
        read(bomb)
    assert not refusal.value.skipped


def test_a_cut_gzip_file_is_damaged():
    with pytest.raises(Unreadable, match="damaged"):
        read(gzip.compress(SITEMAP.encode())[:-20])


def test_other_xml_is_read_as_text():
    document = read(
        "<?xml version='1.0'?><tei>\n<s>Boris <hi>T</hi>adi&#263;</s>\n<s>Kraj</s><s>Opet</s></tei>"
    )
    assert texts(document) == ["Boris Tadić", "Kraj", "Opet"]


TEXT = "Stigao je Tadić & sin."
HTML = "<p>Stigao je <b>T</b>adi&#263; &amp; sin.</p>"
PLAIN = escape(TEXT)


def rss(item, head=""):
    return f'<rss version="2.0"><channel>{head}<item>{item}</item></channel></rss>'


def atom(entry, head=""):
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{head}<entry>{entry}</entry></feed>'


@pytest.mark.parametrize("feed", [rss, atom])
@pytest.mark.parametrize(
    "fields",
    [
        *(
            f"<{name}>{PLAIN}</{name}>"
            for name in ("itunes:summary", "dc:description", "ns2:encoded", "fulltext")
        ),
        f"<media:group><media:content><media:title>{PLAIN}</media:title></media:content></media:group>",
        f"<media:content url='/a'><credit>Foto</credit><media:text>{PLAIN}</media:text></media:content>",
        f"<summary>{PLAIN}</summary><itunes:subtitle>Stigao je Tadić…</itunes:subtitle>",
        f"<br><b>Notice</b>: x<br><summary>{PLAIN}</summary>",
        f"<summary>{escape(escape(HTML))}</summary>",
        f"<summary><![CDATA[{escape(HTML)}]]></summary>",
        f"<summary>{escape(f'<![CDATA[{HTML}]]>')}</summary>",
        f"<summary type='html'>{escape(HTML.replace('&', '&amp;'))}</summary>",
        "<title>Stigao je Tadi&amp;#263; &amp;amp; sin.</title>",
        "<title><![CDATA[Stigao je Tadi&cacute; &amp; sin.]]></title>",
        f"<content mode='base64'>{b64encode(HTML.encode()).decode()}</content>",
    ],
)
def test_an_entrys_text_is_read_once_in_any_field_and_escaping(feed, fields):
    assert texts(read(feed(fields))) == [TEXT]


def test_angle_brackets_that_are_no_html_stay_text():
    assert texts(read(rss("<title>Gost &lt;Boris Tadić&gt; kasni</title>"))) == ["Gost <Boris Tadić> kasni"]


def test_prefixed_xhtml_keeps_its_paragraphs():
    assert texts(read(atom("<content type='xhtml'><x:p>Boris</x:p><x:p>Ana</x:p></content>"))) == [
        "Boris",
        "Ana",
    ]


def test_a_cut_feed_keeps_half_a_text_but_not_half_a_link():
    assert texts(read("<rss><item><description>Tadić je")) == ["Tadić je"]
    assert read("<rss><item><title>A</title><link>/ve").links == []


@pytest.mark.parametrize(
    ("before", "after", "content_type"),
    [
        ("Deprecated: x in /a.php on line 3\n", "", "text/html"),
        (
            "<br /><b>Warning</b>: x<br />\n" * 400,
            "<!-- cached --><script>a()</script>",
            "application/rss+xml",
        ),
        ("\n\ufeff\ufeff<?xml version='1.0'?>", "\0\0", None),
        ("<html><body>", "</body></html>", "text/xml"),
    ],
)
@pytest.mark.parametrize(
    "body", [rss("<link>/a</link>"), atom("<link href='/a'>"), "<urlset><url><loc>/a</loc></url></urlset>"]
)
def test_stray_output_around_a_feed_or_sitemap_is_ignored(before, after, content_type, body):
    assert read(before + body + after, content_type).links == ["/a"]


def test_a_page_text_or_mail_that_quotes_a_feed_is_no_feed():
    quoted = "<?xml version='1.0'?>" + rss("<title>A</title>")
    assert read(f"<!doctype html><p>Tadić<textarea>{quoted}", "text/html").kind == "html"
    assert read(f"Tadić piše:\n{quoted}", url="note.txt").kind == "text"
    assert read(f"From: a@example.org\nMessage-ID: <1@x>\n\nTadić {quoted}").kind == "mail"


def test_xml_base_counts_on_every_element():
    feed = read(
        '<rss xml:base="/x/"><channel xml:base="y/z/"><item xml:base="../a/"><link xml:base="b/">1</link>'
        '<description xml:base="c/"><a href="2">Tadić</a></description></item><item><link>3</link></item>'
    )
    assert (feed.base, feed.links) == ("http://127.0.0.1/x/y/z/", ["http://127.0.0.1/x/y/a/b/1", "3"])
    assert feed.blocks[0].links == (("http://127.0.0.1/x/y/a/c/2", "Tadić"),)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (rss("<link>/a</link>", "<atom:link rel='next' href='?p=2&amp;a'/>"), "?p=2&a"),
        (atom("<link href='/a'/>", "<link rel='prev-archive' href='/2025'/>"), "/2025"),
        (atom("<link href='/a'/>").replace("</feed>", "<link href='/2' rel='next'/></feed>"), "/2"),
        (atom("<link href='/a'/><link rel='next' href='/b'/>", "<link rel='self' href='/'/>"), None),
    ],
)
def test_a_paged_feed_names_its_next_page_apart_from_its_entries(body, expected):
    assert (read(body).next_page, read(body).links) == (expected, ["/a"])


def test_a_sitemap_index_dates_its_sitemaps():
    index = (
        "<sitemapindex><sitemap><loc>/1</loc><lastmod>1970-01-02</lastmod></sitemap><sitemap><loc>/2</loc>"
    )
    assert read(index).dated == [(86400, "/1"), (float("-inf"), "/2")]


@pytest.mark.parametrize("content_type", ["text/plain", "text/html", None])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_list_of_urls_is_a_sitemap(content_type, pack):
    links = ["http://127.0.0.1/a?b&copy=1", "http://127.0.0.1/ć"]
    sitemap = read(pack(f"\ufeff# Mapa\r\n{links[0]} \r\n\r\n{links[1]}".encode()), content_type)
    assert (sitemap.kind, sitemap.links, texts(sitemap)) == ("sitemap", links, ["# Mapa"])


def test_a_text_with_a_url_in_it_is_no_sitemap():
    document = read("Tadić piše:\nhttp://127.0.0.1/a\n", "text/plain")
    assert (document.kind, document.links) == ("text", [])


JSON_FEED = {
    "version": "https://jsonfeed.org/version/1.1",
    "title": "Glasnik",
    "next_url": "/2.json",
    "items": [
        {"id": "http://127.0.0.1/1", "content_text": "Ana\n\nŽarko", "title": None},
        {
            "url": "/b",
            "title": "Vest",
            "content_html": HTML,
            "content_text": "x",
            "date_modified": "2026-01-01",
        },
        7,
    ],
}


@pytest.mark.parametrize("before", ["", "<b>Warning</b>: x\n"])
@pytest.mark.parametrize("content_type", ["application/feed+json", "text/html", "text/javascript"])
def test_a_json_feed_is_a_feed(before, content_type):
    feed = read(before + json.dumps(JSON_FEED).replace("/", "\\/") + "<!-- 3 ms -->", content_type)
    assert (feed.kind, feed.title, feed.next_page) == ("feed", "Glasnik", "/2.json")
    assert (feed.links, texts(feed)) == (["/b", "http://127.0.0.1/1"], ["Ana", "Žarko", "Vest", TEXT])
    assert feed.blocks[-1].entry == ("/b", "Vest")


@pytest.mark.parametrize(
    "body",
    [
        json.dumps([{"id": 1e30, "link": "http://127.0.0.1/tadic", "a": {"b": HTML}, "c": None}]),
        json.dumps({"a": TEXT}) + "\n" + json.dumps({"b": [TEXT]}),
        json.dumps({"a": TEXT})[:-2],
    ],
)
def test_other_json_gives_its_strings_without_escapes(body):
    assert texts(read(body, "application/json")) == [TEXT]


def test_text_that_only_begins_like_json_is_read_whole():
    assert texts(read('["Ne"], reče Tadić.')) == ['["Ne"], reče Tadić.']
