"""Files, URLs and standard input, read into texts to search."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from wmspider.errors import WmspiderError

if TYPE_CHECKING:
    from wmspider.extract import Document
    from wmspider.job import Job

T = TypeVar("T")
_LARGEST = 500_000_000


class Source(NamedTuple):
    """No match crosses from one of its `texts` to the next. One that `is_verbatim` is a single text."""

    name: str
    texts: Sequence[str]
    is_verbatim: bool = False


def read_source(name: str, job: Job | None = None, *, plain_whole: bool = False) -> Source:
    """The blocks that a crawl would search. With `plain_whole`, plain text stays one text, as in Unitex."""
    from wmspider.extract import decode_text
    from wmspider.extract.sniff import sniff
    from wmspider.text.normalize import normalize_text

    body, content_type, url = _bytes(name, job)
    if not body.strip():
        return Source(name, [])
    if plain_whole and sniff(body, content_type, url) == "text":
        return Source(name, [decode_text(body, content_type)], is_verbatim=True)
    document = _document(name, job, body, content_type, url)
    return Source(name, [text for block in document.blocks if (text := normalize_text(block.text))])


def read_roles(name: str, job: Job | None, *, plain_whole: bool) -> list[tuple[str, str]]:
    """The texts of `read_source`, each with its role in the article."""
    from wmspider.extract import decode_text
    from wmspider.extract.sniff import sniff
    from wmspider.run.reading import with_roles
    from wmspider.search.piecewise import without_tags

    body, content_type, url = _bytes(name, job)
    if plain_whole and sniff(body, content_type, url) == "text":
        return [(decode_text(body, content_type), "body")]
    blocks, notes = with_roles(job, _document(name, job, body, content_type, url), url)
    for note in notes:
        warn(f"{name}: {note}")
    return [(without_tags(text), role) for text, role in blocks]


def read_input(name: str, job: Job | None) -> tuple[Document, str]:
    """The document that a crawl would read, and its address after any redirects."""
    body, content_type, url = _bytes(name, job)
    return _document(name, job, body, content_type, url), url


def _document(name: str, job: Job | None, body: bytes, content_type: str | None, url: str) -> Document:
    from wmspider.extract import Unreadable
    from wmspider.run.reading import read_document

    try:
        document = read_document(job, body, url, content_type)
    except Unreadable as error:
        raise WmspiderError(error.cause, path=name) from None
    for problem in document.problems:
        warn(f"{name}: {problem}")
    return document


def _bytes(name: str, job: Job | None) -> tuple[bytes, str | None, str]:
    if name.lower().startswith(("http://", "https://")):
        from wmspider.net.fetch import fetch

        return fetch(name, job)
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            body = file.read(_LARGEST + 1)
    except OSError as error:
        raise WmspiderError(error.strerror or str(error), path=name) from None
    if len(body) > _LARGEST:
        raise WmspiderError("is larger than the limit of 500 MB; split it", path=name)
    return body, None, name


def warn(message: str) -> None:
    print(f"wmspider: {message}", file=sys.stderr)


def with_progress(items: Iterable[T], description: str) -> Iterator[T]:
    """The same items, with a progress bar on a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn

    columns = SpinnerColumn(), description, BarColumn(), MofNCompleteColumn()
    # Results for a terminal go above the bar; those for a file or a pipe must not be diverted.
    options = {"redirect_stdout": sys.stdout.isatty(), "transient": True}
    with Progress(*columns, console=Console(stderr=True), **options) as progress:  # type: ignore[arg-type]
        yield from progress.track(items)
