"""Clips' copies as a WARC file, which web archives' tools can check and replay."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from typing import Any
from urllib.parse import quote

from wmspider import __version__
from wmspider.store import Store
from wmspider.store.clips import changes, reading
from wmspider.store.clips.reading import Clip, PageCopy
from wmspider.store.findings import mentions
from wmspider.text.times import iso


def records(
    store: Store, clips: Iterable[Clip], describe: Callable[[Clip], dict[str, Any]], *, gzip: bool = False
) -> Iterator[bytes]:
    """For each clip: its pages, their later copies, and a `metadata` record with what `describe` gives.

    Response headers are not kept, so a page is a `resource`. A copy that is the archive's text is a
    `conversion`.
    """
    from warcio.warcwriter import WARCWriter

    output = BytesIO()
    writer = WARCWriter(output, gzip=gzip, warc_version="1.1")

    def write(kind: str, url: str, at: float, body: bytes, media_type: str, headers: dict[str, Any]) -> str:
        record = writer.create_warc_record(
            quote(url, safe="%/:=&?~#+!$,;'@()*[]"),
            kind,
            BytesIO(body),
            len(body),
            warc_content_type=media_type,
            warc_headers_dict={"WARC-Date": iso(at), **headers},
        )
        writer.write_record(record)
        return str(record.rec_headers["WARC-Record-ID"])

    def write_copy(clip: Clip, page: PageCopy) -> str | None:
        if (copy := mentions.copy(store, page.copy)) is None:
            return None
        media_type = copy.media_type + (f"; charset={copy.encoding}" if copy.encoding else "")
        digests = dict.fromkeys(("WARC-Block-Digest", "WARC-Payload-Digest"), f"sha256:{page.copy}")
        kind = "resource" if page.copy_url else "conversion"
        return write(kind, page.copy_url or clip.url, page.copied_at, copy.body, media_type, digests)

    def taken() -> bytes:
        written = output.getvalue()
        output.seek(0)
        output.truncate()
        return written

    info = {"software": f"wmspider {__version__}", "format": "WARC File Format 1.1"}
    writer.write_record(writer.create_warcinfo_record("", info))
    yield taken()
    for clip in clips:
        history = changes.of_clip(store, clip.id)
        later = [PageCopy(each.copy, each.url, each.at) for each in history if each.copy]
        first, *_ = (write_copy(clip, page) for page in [*reading.copies_of(store, clip), *later])
        facts = describe(clip) | {"changes": list(map(change_as_json, history))}
        body = json.dumps(facts, ensure_ascii=False).encode(errors="replace")
        refers = {"WARC-Refers-To": first} if first else {}
        write("metadata", clip.url, clip.found_at, body, "application/json", refers)
        yield taken()


def change_as_json(change: changes.Change) -> dict[str, Any]:
    sentences = [edit._asdict() for edit in change.sentences]
    return {
        "kind": change.kind,
        "at": iso(change.at),
        "cause": change.cause,
        "sha256": change.copy,
        "sentences": sentences,
    }
