import gzip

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
