"""What identifies a mail message wherever it is kept, and whether it is one of our own alerts."""

from __future__ import annotations

import hashlib
import re
from typing import NamedTuple
from urllib.parse import quote

from wmspider.reports.marks import OUR_DOMAIN, OUR_HEADER

_FIELD = re.compile(rb"^([!-9;-~]+)[ \t]*:(.*(?:\n[ \t].*)*)", re.MULTILINE)
# Mail programs add and change other headers as a message is read, flagged and moved.
_LASTING = (b"message-id", b"from", b"date", b"subject")
_OUR_ID = f"@{OUR_DOMAIN}>".encode()
_REPLY = re.compile(rb"(=\?[\w-]+\?q\?)?(re|odg|aw|sv)(:|=3a)", re.IGNORECASE)


class Identity(NamedTuple):
    """`digest` is of the content, and is the same in an mbox, in a Maildir and over IMAP."""

    url: str
    digest: str
    ours: bool


def identify(message: bytes) -> Identity:
    head, _, body = message.replace(b"\r\n", b"\n").lstrip().partition(b"\n\n")
    fields = {name.lower(): b" ".join(value.split()) for name, value in reversed(_FIELD.findall(head))}
    if b">From " in body:
        body = re.sub(rb"(?m)^>+From ", b"From ", body)
    digest = hashlib.blake2b(digest_size=16)
    for part in (*(fields.get(name, b"") for name in _LASTING), body.rstrip()):
        digest.update(part + b"\0")
    named = re.match(rb"[^<]*<([^<>]{1,250})>|(\S{1,250})$", fields.get(b"message-id", b""))
    name = quote(named[1] or named[2], safe="@+=$") if named else digest.hexdigest()
    return Identity(f"mid:{name}", digest.hexdigest(), _is_ours(fields, head, body))


def _is_ours(fields: dict[bytes, bytes], head: bytes, body: bytes) -> bool:
    """An alert, or anything that carries one back: a bounce, a forward, an automatic answer.

    A person's reply is searched, since it may say something new and cannot loop by itself.
    """
    if OUR_HEADER.lower().encode() in fields or fields.get(b"x-application") == b"wmspider":
        return True
    if _OUR_ID not in head and _OUR_ID not in body:
        return False
    automatic = (
        fields.get(b"auto-submitted", b"no").lower() != b"no"
        or fields.get(b"precedence", b"").lower() in (b"auto_reply", b"junk")
        or fields.get(b"content-type", b"").lower().startswith(b"multipart/report")
        or fields.get(b"return-path") == b"<>"
    )
    answers = _OUR_ID in fields.get(b"references", b"") + fields.get(b"in-reply-to", b"")
    subject = fields.get(b"subject", b"")
    return automatic or not (answers and _REPLY.match(_unencoded(subject)))


def _unencoded(subject: bytes) -> bytes:
    """The start of a subject that may be in Base64."""
    from base64 import b64decode

    start = re.match(rb"=\?[\w-]+\?[bB]\?([A-Za-z0-9+/]{8})", subject)
    return b64decode(start[1]) if start else subject
