"""What kind of document some bytes are. Content outranks the header, and the header the name."""

from __future__ import annotations

import re
import zlib

from w3lib.encoding import read_bom

from wmspider.extract.limits import STRAY_OUTPUT
from wmspider.text.decoding import decode_text

OTHER = "other"
HEAD = 4096

_BINARY = re.compile(
    rb"""\x89PNG | \xff\xd8\xff | GIF8[79]a | II\*\0 | MM\0\* | RIFF....(?:WEBP|WAVE|AVI) | \0\0\0.ftyp
      | \x1a\x45\xdf\xa3 | OggS\0 | fLaC | ID3[\2-\4] | FLV\x01 | Rar!\x1a | 7z\xbc\xaf | \xfd7zXZ | BZh\d1AY
      | \x28\xb5\x2f\xfd | \x7fELF | \0asm | wOF[F2] | \xd0\xcf\x11\xe0 | \{\\rtf | %!PS | .{257}ustar[\0 ]
    """,
    re.VERBOSE | re.DOTALL,
)
_CONTROLS = bytes([*range(8), *range(14, 26), *range(28, 32)])
_PROLOG = re.compile(
    r"(?>(?:\s++|<\?.*?>|<!--.*?-->|<!DOCTYPE\s(?!html)(?>(?:[^>\[]|\[.*?\])*)>)*)", re.S | re.I
)
_ROOT = re.compile(r"<(?:[\w.-]+:)?([\w.-]+)[\s>/]")
_ROOTS = {"rss": "feed", "feed": "feed", "rdf": "feed", "urlset": "sitemap", "sitemapindex": "sitemap"}
_LATE_ROOT = re.compile(
    rb"(<\?xml\s[^<>]*+>\s*+(?:<[?!][^<>]*+>\s*+){0,9})?<(?:rdf:)?(rss|feed|RDF|urlset|sitemapindex)[\s>]"
)
_WHOLE_PAGE = re.compile(r"<(?:!doctype\s+html|html)", re.IGNORECASE)
_JSON_START = re.compile(r'(?:\[\s*){0,9}\{\s*"|(?:\[\s*){1,9}"')
_JSON_FEED = re.compile(r'\{\s*"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org')
_URL_LINE = re.compile(r"^https?://\S+\s*$", re.IGNORECASE | re.MULTILINE)
_HTML_START = re.compile(
    r"<(?:!doctype\s+html|html|head|body|meta|title|script|style|link|div|p|h[1-6]|table|ul|br|span|a|b|font"
    r"|center|frameset|article|section|main)[\s>/]",
    re.IGNORECASE,
)
_HEADERS = re.compile(r"(?:From [^\n]*\n)?(?>(?:[!-9;-~]+:[^\n]*\n(?>(?:[ \t][^\n]*\n)*))+)")
_MAIL_FIELD = re.compile(
    r"^(received|return-path|message-id|mime-version|from|to|date|subject):", re.I | re.M
)

_UNREAD_TYPES = (
    "image/",
    "video/",
    "audio/",
    "font/",
    "text/css",
    "text/javascript",
    "application/javascript",
)
_TYPES = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "message/rfc822": "mail",
    "application/pdf": "pdf",
    "application/x-javascript": OTHER,
}
_EXTENSIONS = {"html": "html", "htm": "html", "xhtml": "html", "eml": "mail", "pdf": "pdf"}
_EXTENSIONS |= {"docx": "zip", "odt": "zip"}
_OFFICE_TYPES = ("wordprocessingml", "opendocument.text", "msword")
_OFFICE_MEMBER = re.compile(
    rb"\[Content_Types\]\.xml|_rels/|docProps/|word/|customXml/|mimetype|META-INF/|Configurations2/"
    rb"|Thumbnails/|(?:content|styles|meta|settings)\.xml|manifest\.rdf"
)


def is_binary_format(body: bytes) -> bool:
    """Whether the bytes begin as a format does that has no text encoding."""
    return body.startswith((b"PK\3\4", b"\x1f\x8b")) or b"%PDF-" in body[:1024] or bool(_BINARY.match(body))


def is_unreadable_type(content_type: str | None, first_bytes: bytes) -> bool:
    """Whether a download that begins so can be given up: an image, a video, an archive and the like."""
    if first_bytes.startswith(b"\x1f\x8b"):
        try:
            first_bytes = zlib.decompressobj(31).decompress(first_bytes, HEAD)
        except zlib.error:
            return False
    if len(first_bytes) < 64:
        return bool(_BINARY.match(first_bytes))
    kind = sniff(first_bytes, content_type)
    if kind != "zip" or any(word in (content_type or "").lower() for word in _OFFICE_TYPES):
        return kind == OTHER
    if first_bytes.startswith(b"mimetypeapplication/", 30):
        return not first_bytes.startswith(b"vnd.oasis.opendocument.text", 50)
    return not _OFFICE_MEMBER.match(first_bytes, 30)


def sniff(body: bytes, content_type: str | None, url: str = "") -> str:
    """One of html, text, xml, json, feed, sitemap, text-sitemap, pdf, mail, zip, gzip and `OTHER`."""
    head = body[:HEAD]
    if head.startswith(b"PK\3\4"):
        return "zip"
    if head.startswith(b"\x1f\x8b"):
        return "gzip"
    if re.search(rb"%PDF-\d\.\d[ \t]*[\r\n%]", head[:1024]) and not _HTML_START.match(_text(head)):
        return "pdf"
    media_type = (content_type or "").partition(";")[0].strip().lower()
    extension = url.partition("?")[0].rpartition(".")[2].lower()
    named = _TYPES.get(media_type) or (None if media_type == "text/plain" else _EXTENSIONS.get(extension))
    text = _text(head)
    is_mail = _is_mail(text, named == "mail")
    if kind := _root_kind(text, named) or (not is_mail and _late_kind(body, text, media_type, extension)):
        return kind
    if _HTML_START.match(text, _prolog_end(text)):
        return "html"
    if _BINARY.match(head) or _is_binary(text):
        # A document that was announced and is not there is damaged, which is worth reporting.
        return named if named in ("pdf", "zip") and not _BINARY.match(head) else OTHER
    if is_mail:
        return "mail"
    if _JSON_START.match(text):
        return "json"
    if url.startswith(("http://", "https://")) and "<" not in text and _URL_LINE.search(text):
        return "text-sitemap"
    if named == OTHER or media_type.startswith(_UNREAD_TYPES):
        return OTHER
    if named in ("html", "pdf", "zip"):
        return named if named == "html" or not media_type else "text"
    return "xml" if text.startswith("<?xml") or media_type.endswith("xml") else "text"


def _text(head: bytes) -> str:
    return (decode_text(head) if read_bom(head)[0] else head.decode("latin-1")).lstrip()


def _prolog_end(text: str) -> int:
    return prolog.end() if (prolog := _PROLOG.match(text)) else 0


def _root_kind(text: str, named: str | None) -> str | None:
    name = root[1].lower() if (root := _ROOT.match(text, _prolog_end(text))) else ""
    return OTHER if name == "svg" and named != "html" else _ROOTS.get(name)


def _late_kind(body: bytes, text: str, media_type: str, extension: str) -> str | None:
    """A feed or sitemap after a server's stray output. A page or a text that quotes one is neither."""
    announced = media_type.endswith(("/xml", "rss+xml", "atom+xml", "rdf+xml", "json"))
    if not announced and (_WHOLE_PAGE.match(text, _prolog_end(text)) or extension in ("txt", "md")):
        return None
    if _JSON_START.match(text):
        return None
    if _JSON_FEED.search(text):
        return "json"
    root = _LATE_ROOT.search(body, 0, STRAY_OUTPUT)
    # RDF is also metadata inside other XML, and `feed` is a common word.
    if not root or (root[2] in (b"RDF", b"feed") and not re.search(rb"<(?:item|entry)[\s>]", body)):
        return None
    ends_it = body[-HEAD:].rstrip().endswith(root[2] + b">")
    return _ROOTS[root[2].decode().lower()] if announced or root[1] or ends_it else None


def _is_binary(text: str) -> bool:
    data = text.rstrip("\0").encode("latin-1", "replace")
    return not data or (len(data) - len(data.translate(None, _CONTROLS))) * 25 > len(data) + 25


def _is_mail(text: str, named: bool) -> bool:
    headers = _HEADERS.match(text + "\n")
    if headers is None:
        return False
    fields = {name.lower() for name in _MAIL_FIELD.findall(headers[0])}
    return (
        named or (len(fields) >= 2 and bool(fields - {"from", "to", "date", "subject"})) or len(fields) >= 4
    )
