"""The job files as they are now. A file is parsed again only when it has changed."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job, parse_job, syntax


@dataclass(frozen=True, slots=True)
class JobFile:
    """Holds either a `job` or an `error`."""

    job: Job | None
    error: str | None
    changed_at: float


def job_files(home: Home) -> dict[str, JobFile]:
    found = {}
    for name, path in home.job_files().items():
        with suppress(FileNotFoundError):
            status = path.stat()
            found[name] = _read(
                home, path, status.st_ctime, (status.st_ino, status.st_size, status.st_mtime_ns)
            )
    return found


@lru_cache(maxsize=4096)
def _read(home: Home, path: Path, changed_at: float, _version: tuple[int, ...]) -> JobFile:
    try:
        return JobFile(parse_job(syntax.read_text(path), path, home), None, changed_at)
    except WmspiderError as error:
        return JobFile(None, str(error), changed_at)
