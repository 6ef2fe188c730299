"""A mail message: its subject, one version of its body, and the attachments that can be read."""

from __future__ import annotations

import codecs
import contextlib
import re
from email.errors import MessageError
from email.feedparser import BytesFeedParser
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from typing import Any

from wmspider.extract import limits
from wmspider.extract.article.dates import read_date
from wmspider.extract.block import Block
from wmspider.extract.document import Document, Metadata, Unreadable
from wmspider.extract.formats.attachments import Attachments, Reader
from wmspider.extract.formats.html import fragment_blocks
from wmspider.extract.formats.plain import paragraphs
from wmspider.extract.formats.transfer import payload, split_uuencoded, transfer_encoding
from wmspider.text.decoding import decode_text, recode
from wmspider.text.normalize import normalize_text

_ENCODED_WORDS = re.compile(r"(?:\s?=\?[\w*:.-]+\?[bq]\?[ !->@-~]*+\?=(?:\s+(?==\?))?)+", re.I | re.ASCII)
_QUOTE_MARKS = re.compile(r"(?>(?:> ?)*)")
_MAX_HEADER = 10_000
_MAX_HEADERS = 1000
_MAX_DEPTH = 50
_CHUNK = 64 * 1024


def read_mail(body: bytes, url: str, read_attachment: Reader) -> Document:
    message = _parsed(body.removeprefix(codecs.BOM_UTF8).lstrip())
    attachments = Attachments(read_attachment, "message")
    blocks = _message_blocks(message, attachments)
    return Document(
        kind="mail",
        media_type="message/rfc822",
        extension=".eml",
        base=url,
        title=_title(message),
        blocks=blocks,
        problems=attachments.problems,
        metadata=Metadata(
            _header(message, "subject"), read_date(_header(message, "date")), _senders(message)
        ),
    )


class _BoundedMessage(Message):
    """The standard parser is quadratic in a header's length, and recursive in a message's depth."""

    depth = 0

    def set_raw(self, name: str, value: str) -> None:
        if len(self) < _MAX_HEADERS:
            super().set_raw(name, value[:_MAX_HEADER])

    def get_content_maintype(self) -> str:
        """The parser would split a forwarded message into headers and body before decoding it."""
        maintype = super().get_content_maintype()
        return "application" if maintype == "message" and transfer_encoding(self) else maintype

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        if payload.depth > _MAX_DEPTH:
            raise Unreadable("the message is nested too deeply")
        super().attach(payload)


def _parsed(body: bytes) -> Message:
    limits.check_lines(max(body.count(b"\n"), body.count(b"\r")))
    parser = BytesFeedParser(_BoundedMessage)
    clock = limits.MarkupClock()
    try:
        for start in range(0, len(body), _CHUNK):
            parser.feed(body[start : start + _CHUNK])
            clock.check()
        return parser.close()
    except (ValueError, TypeError):
        raise Unreadable("the message is damaged") from None


def _message_blocks(message: Message, attachments: Attachments) -> list[Block]:
    subject = _header(message, "subject")
    return ([Block(subject)] if subject else []) + _part_blocks(message, attachments)


def _part_blocks(part: Message, attachments: Attachments) -> list[Block]:
    if not attachments.admit():
        return []
    if not part.is_multipart():
        return _leaf_blocks(part, attachments)
    children = [child for child in part.get_payload() if isinstance(child, Message)]
    if part.get_content_maintype() == "message":
        return [block for child in children for block in _message_blocks(child, attachments)]
    if part.get_content_subtype() == "encrypted":
        attachments.report("the message is encrypted")
        return []
    if part.get_content_subtype() == "alternative":
        # The versions say the same in other line breaks, so reading two could alert twice.
        children.sort(key=lambda child: not child.is_multipart() and child.get_content_type() != "text/html")
        return next(filter(None, (_part_blocks(child, attachments) for child in children)), [])
    return [block for child in children for block in _part_blocks(child, attachments)]


def _leaf_blocks(part: Message, attachments: Attachments) -> list[Block]:
    was_encoded, data = transfer_encoding(part), payload(part)
    name, media_type, content_type = _filename(part), part.get_content_type(), _header(part, "content-type")
    if not data.strip():
        return []
    is_multipart = media_type.startswith("multipart/")
    if is_multipart and was_encoded:  # its boundaries show only now
        return attachments.read(f"Content-Type: {content_type}\n\n".encode() + data, name, "message/rfc822")
    if name or not (is_multipart or media_type in ("text/plain", "text/html")):
        return attachments.read(data, name, content_type or media_type)
    data, files = split_uuencoded(data)
    try:
        blocks = attachments.counted(_body(part, data))
    except Unreadable as error:
        attachments.report(f"{media_type}: {error}")
        blocks = []
    for raw_name, content in files:
        if attachments.admit():
            blocks += attachments.read(content, _header_text(raw_name, content_type))
    return blocks


def _body(part: Message, data: bytes) -> list[Block]:
    limits.check_size(len(data), limits.MAX_TEXT)
    content_type = _header(part, "content-type")
    if "utf-7" in content_type.lower():
        data = recode(data, "utf-7")
    text = decode_text(data, content_type)
    if part.get_content_type() == "text/html":
        return fragment_blocks(text)
    if re.search(r'format="?flowed', content_type, re.IGNORECASE):
        deletes_space = re.search(r'delsp="?yes', content_type, re.IGNORECASE)
        text = re.sub(r"(?<!\n--) \r?\n(?!\r?\n)>* ?", "" if deletes_space else " ", text)
    return paragraphs(_unquoted(text))


def _unquoted(text: str) -> str:
    """Without the `>` of a reply, a quoted paragraph is the same mention as the original."""
    lines, depth = [], 0
    for line in text.splitlines():
        marks = found[0] if (found := _QUOTE_MARKS.match(line)) else ""
        # An mbox writes ">From" for a line that begins with "From".
        if marks.count(">") != depth and not line.startswith(">From "):
            lines.append("")
            depth = marks.count(">")
        lines.append(line[len(marks) :])
    return "\n".join(lines)


def _header(message: Message, name: str) -> str:
    """A header's text, whether it has encoded words or raw bytes in any encoding."""
    return _decoded_words(_raw_header(message, name))


def _raw_header(message: Message, name: str) -> str:
    raw = next((str(value) for key, value in message.raw_items() if key.lower() == name), "")
    if not raw.isascii() or "\0" in raw:
        charset = None if name == "content-type" else _header(message, "content-type")
        raw = _header_text(raw.encode(errors="surrogateescape"), charset)
    return raw


def _header_text(data: bytes, content_type: str | None) -> str:
    # The line's end shows that a last byte above 127 is a letter, and not UTF-8 that was cut short.
    return decode_text(data + b"\n", content_type).removesuffix("\n")


def _decoded_words(text: str) -> str:
    def decoded(run: re.Match[str]) -> str:
        try:
            words = decode_header(run[0].strip())
        except (MessageError, ValueError):
            return run[0]
        return " " * run[0][0].isspace() + "".join(
            _header_text(data, f"charset={charset}") if isinstance(data, bytes) else data
            for data, charset in words
        )

    return normalize_text(_ENCODED_WORDS.sub(decoded, text))


def _filename(part: Message) -> str:
    try:
        name = part.get_filename() or ""
    except (ValueError, LookupError, TypeError):
        return "attachment"
    return _decoded_words(decode_text(name.encode(errors="replace")))


def _senders(message: Message) -> tuple[str, ...]:
    """Each sender's name, or else address. An encoded name may hold a comma, so it is decoded last."""
    try:
        senders = getaddresses([normalize_text(_raw_header(message, "from"))])
    except RecursionError:  # comments inside comments
        return ()
    return tuple(filter(None, (_decoded_words(name) or address for name, address in senders)))


def _title(message: Message) -> str:
    sender = _header(message, "from").replace('"', "") or "(no sender)"
    title = f"{sender}: {_header(message, 'subject') or '(no subject)'}"
    date = _header(message, "date")
    with contextlib.suppress(ValueError, OverflowError, IndexError):
        date = f"{parsedate_to_datetime(date):%Y-%m-%d %H:%M %z}".strip()
    return f"{title} ({date})" if date else title
