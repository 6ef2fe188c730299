"""A folder of documents, with its subfolders."""

from __future__ import annotations

import codecs
import os
import time
from collections.abc import Iterator
from pathlib import Path

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job
from wmspider.reports.marks import CONCORDANCE, SAVED_NAME
from wmspider.sources import files
from wmspider.sources.patterns import Parts, Selection
from wmspider.sources.results import Failed, Fetched, Ignored, Postponed, Result, SkipReason, Unchanged
from wmspider.store import Store
from wmspider.store.crawling import pages

# Half a file would alert on half a sentence, and later on the whole one.
QUIET_SECONDS = 2.0
_WHOLE_OR_NOTHING = (".pdf", ".docx", ".odt", ".eml", ".html", ".htm", ".xhtml")


def check(folder: Path) -> None:
    try:
        os.scandir(folder).close()
    except OSError as error:
        raise WmspiderError(files.reason(error), path=folder) from None


def documents(job: Job, store: Store, revision: str, home: Home) -> Iterator[Result]:
    known = pages.states(store, job.name)
    due: list[tuple[float, str, str, os.stat_result]] = []
    unchanged = 0
    for found in _walk(job, home):
        if isinstance(found, Failed | Ignored):
            yield found
            continue
        path, status = found
        url = files.url_of(path)
        state = known.get(url)
        if state and state.revision == revision and state.etag == _etag(status):
            unchanged += 1
        else:
            # New files first, then those read longest ago, so that a limit never starves the same ones.
            due.append((state.checked_at if state else 0.0, url, path, status))
    yield Unchanged(unchanged)
    allowed = job.max_pages
    for done, (_, url, path, status) in enumerate(sorted(due)):
        if not allowed:
            yield Postponed(len(due) - done)
            return
        # By its time at the walk, so the waits of all the files together are as short as one.
        if not _is_quiet(status):
            time.sleep(max(0, status.st_ctime + QUIET_SECONDS + 0.01 - time.time()))
        if result := _read(path, url, job.max_size):
            allowed -= isinstance(result, Fetched)
            yield result


def _walk(job: Job, home: Home) -> Iterator[tuple[str, os.stat_result] | Failed | Ignored]:
    """The files to be searched. No link is followed: what one points to inside is met under its own name."""
    assert job.folder
    root, var = os.path.realpath(job.folder), os.path.realpath(home.var)
    check(job.folder)
    if Path(root).is_relative_to(var):
        raise WmspiderError("var/ holds wmspider's own state, and cannot be watched", path=job.folder)
    saved = job.alarm.location and os.path.realpath(job.alarm.location)
    selection = Selection(job.include, job.exclude)
    pending: list[tuple[str, Parts]] = [(root, ())]
    while pending:
        folder, above = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError as error:
            yield Failed(files.url_of(folder), files.reason(error))
            continue
        for entry in entries:
            parts = (*above, entry.name)
            try:
                if entry.is_dir(follow_symlinks=False):
                    if entry.path != var and not selection.excludes(parts):
                        pending.append((entry.path, parts))
                elif not selection.includes(parts) or _is_saved_page(entry.name, folder == saved):
                    continue
                elif not entry.is_file(follow_symlinks=False):
                    yield Ignored(files.url_of(entry.path), SkipReason.LINK)
                elif not selection.reads_type(parts):
                    yield Ignored(files.url_of(entry.path), SkipReason.FILE_TYPE)
                else:
                    yield entry.path, entry.stat(follow_symlinks=False)
            except FileNotFoundError:
                pass
            except OSError as error:
                yield Failed(files.url_of(entry.path), files.reason(error))


def _is_saved_page(name: str, in_own_location: bool) -> bool:
    return (in_own_location or name.endswith(CONCORDANCE)) and bool(SAVED_NAME.fullmatch(name))


def _etag(status: os.stat_result) -> str:
    """Copying tools keep a file's time of modification; its time of change they cannot keep."""
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def _is_quiet(status: os.stat_result) -> bool:
    """Also, a second write within one tick of the file system's clock would leave the etag as it is."""
    return not 0 <= time.time() - status.st_ctime < QUIET_SECONDS


def _whole_lines(body: bytes) -> bytes:
    ending = b"\n\0" if body.startswith(codecs.BOM_UTF16_LE) else b"\n"
    return b"".join(body.rpartition(ending)[:2])


def _read(path: str, url: str, limit: int) -> Fetched | Failed | None:
    """None if the file has gone, or a folder above it has become a link, since the walk."""
    try:
        if os.path.realpath(path) != path:
            return None
        with files.open_plain(path) as file:
            status = os.fstat(file.fileno())
            quiet, body = _is_quiet(status), files.read_whole(file, limit)
            if quiet and _etag(status) == _etag(os.fstat(file.fileno())):
                return Fetched(url, body, None, _etag(status))
        # A log may never be quiet, so its whole lines are read.
        lines = _whole_lines(body)
        if not lines or path.lower().endswith(_WHOLE_OR_NOTHING):
            return Failed(url, "it is still being written")
        return Fetched(url, lines, None, "unsettled")
    except FileNotFoundError:
        return None
    except (OSError, files.TooLarge) as error:
        return Failed(url, files.reason(error))
