"""The process in which pdfium runs, so that a crash or a hang costs one document.

It is run as a script and imports nothing of wmspider. A request is a line of JSON and then the
file's bytes. The answer is lines of JSON: each property; `page` for each page; `note` for each filled field
or comment; `file`, in base64, with its `name` for each attachment; and `end` with a problem or null.
"""

from __future__ import annotations

import base64
import contextlib
import ctypes
import json
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, pairwise
from typing import Any, NamedTuple

_PASSWORD_FIELD = 1 << 13
_XFA_DATA = re.compile(rb"<xfa:data[\s>].*</xfa:data\s*>", re.DOTALL)


class _Line(NamedTuple):
    """pdfium joins hyphenated lines, so a line may end lower on the page than it begins."""

    text: str
    first_y: float
    last_y: float
    height: float


def main() -> None:
    # The parent decides when to stop; it closes our input.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _limit_resources(int(sys.argv[1]))
    while line := sys.stdin.buffer.readline():
        request = json.loads(line)
        for answer in _answers(sys.stdin.buffer.read(request["size"]), request):
            print(json.dumps(answer), flush=True)
        _allow(0)


def _limit_resources(memory: int) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))


def _allow(seconds: float) -> None:
    """Have the system end this process after so much processor time, even in the middle of C code."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _answers(body: bytes, request: dict[str, Any]) -> Iterator[Mapping[str, str | None]]:
    import pypdfium2

    deadline = time.process_time() + request["seconds"]
    _allow(request["page_seconds"])
    try:
        pdf = pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        yield {"end": "locked with a password" if "password" in str(error).lower() else "damaged"}
        return
    problem, room = None, request["characters"]
    with contextlib.closing(pdf):
        for key in ("Title", "CreationDate", "Author"):
            with contextlib.suppress(ValueError):
                yield {key: pdf.get_metadata_value(key)[:500].replace("\0", "")}
        with contextlib.suppress(pypdfium2.PdfiumError):
            pdf.init_forms()
        is_filled = False
        for number in range(len(pdf)):
            _allow(request["page_seconds"])
            try:
                with contextlib.closing(pdf[number]) as page:
                    text = _page_text(page.get_textpage()).replace("\0", "")
                    extras = list(_annotations(pdf, page))
            except pypdfium2.PdfiumError:
                problem, text, extras = problem or f"damaged on page {number + 1}", "", []
            room -= len(text) + sum(len(value) for extra in extras for value in extra.values())
            if room < 0 or time.process_time() > deadline:
                problem = f"too long to read beyond page {number}"
                break
            yield {"page": text}
            yield from extras
            is_filled = is_filled or any("field" in extra for extra in extras)
        _allow(request["page_seconds"])
        # An XFA form that also has ordinary fields holds each value twice.
        for answer in chain(() if is_filled else _xfa_data(pdf), _attachments(pdf)):
            room -= len(answer["file"]) // 4  # attachments may be three times the limit on text
            if room < 0:
                problem = problem or "too long to read all its attachments"
                break
            yield answer
    yield {"end": problem}


def _annotations(pdf: Any, page: Any) -> Iterator[dict[str, str]]:
    """What was typed into the page's fields, written in its comments or pinned to it."""
    from pypdfium2 import raw

    typed = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN or kind == raw.FPDF_ANNOT_LINK:
            pass
        elif kind != raw.FPDF_ANNOT_WIDGET:
            if note := _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"):
                yield {"note": note}
            if attachment := raw.FPDFAnnot_GetFileAttachment(annotation):
                yield from _file(attachment)
        elif pdf.formenv and raw.FPDFAnnot_GetFormFieldType(pdf.formenv, annotation) in typed:
            is_secret = raw.FPDFAnnot_GetFormFieldFlags(pdf.formenv, annotation) & _PASSWORD_FIELD
            if not is_secret and (value := _string(raw.FPDFAnnot_GetFormFieldValue, pdf.formenv, annotation)):
                yield {"note": value, "field": ""}
        raw.FPDFPage_CloseAnnot(annotation)


def _attachments(pdf: Any) -> Iterator[dict[str, str]]:
    from pypdfium2 import raw

    for index in range(raw.FPDFDoc_GetAttachmentCount(pdf)):
        yield from _file(raw.FPDFDoc_GetAttachment(pdf, index))


def _xfa_data(pdf: Any) -> Iterator[dict[str, str]]:
    """The values of a form that only Adobe's reader draws, as an XML file."""
    from pypdfium2 import raw

    for index in range(raw.FPDF_GetXFAPacketCount(pdf)):
        if data := _XFA_DATA.search(_bytes(raw.FPDF_GetXFAPacketContent, pdf, index)):
            # These files break their lines inside tags.
            xml = b'<?xml version="1.0"?>' + re.sub(rb"\s+(/?>)", rb"\1", data[0])
            yield {"file": base64.b64encode(xml).decode(), "name": "form.xml"}


def _file(attachment: Any) -> Iterator[dict[str, str]]:
    from pypdfium2 import raw

    if data := _bytes(raw.FPDFAttachment_GetFile, attachment):
        name = _string(raw.FPDFAttachment_GetName, attachment)
        yield {"file": base64.b64encode(data).decode(), "name": name or "attachment"}


def _string(getter: Callable[..., int], *arguments: object) -> str:
    """pdfium tells a value's size in a first call, and fills a buffer in a second."""
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").replace("\0", "").strip()


def _bytes(getter: Callable[..., int], *arguments: object) -> bytes:
    size = ctypes.c_ulong()
    getter(*arguments, None, 0, size)
    buffer = ctypes.create_string_buffer(size.value)
    getter(*arguments, buffer, size.value, size)
    return buffer.raw


def _page_text(page: Any) -> str:
    """The page's lines, with an empty one where a gap or a change of size shows a new paragraph."""
    import pypdfium2

    text: str = page.get_text_range()
    try:
        lines = list(_lines(page, text))
    except pypdfium2.PdfiumError:
        return text
    steps = [above.last_y - below.first_y for above, below in pairwise(lines)]
    pieces = [line.text for line in lines[:1]]
    for index, (above, below) in enumerate(pairwise(lines)):
        usual = min(
            (step for step in steps[max(index - 1, 0) : index + 2] if step > below.height / 2), default=0
        )
        resized = max(above.height, below.height) > 1.25 * min(above.height, below.height)
        # A name may run on past a picture, or in another font.
        is_name = above.text.split()[-1].istitle() and above.text[-1].isalpha() and below.text[0].isupper()
        spaced = 0 < 1.35 * usual < steps[index]
        apart = (spaced and resized) if is_name else (spaced or resized)
        pieces.append("\n" + below.text if apart and not below.text[0].islower() else below.text)
    return "\n".join(pieces)


def _lines(page: Any, text: str) -> Iterator[_Line]:
    from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex

    for found in re.finditer(r"\S(?:[^\r\n]*\S)?", text):
        first, last = (
            page.get_charbox(FPDFText_GetCharIndexFromTextIndex(page, at), loose=True)
            for at in (found.start(), found.end() - 1)
        )
        yield _Line(found[0], first[1], last[1], first[3] - first[1])


if __name__ == "__main__":
    main()
