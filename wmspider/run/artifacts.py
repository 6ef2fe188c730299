"""The files that a run leaves: its log and its feed."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from wmspider.home import Home


def _folder(home: Home, job: str) -> Path:
    return home.var / "runs" / job


def log_path(home: Home, job: str, run_id: int) -> Path:
    return _folder(home, job) / f"{run_id}.log"


def feed_path(home: Home, job: str, run_id: int) -> Path:
    return _folder(home, job) / f"{run_id}.jsonl"


def trim(home: Home, job: str, keep: int) -> None:
    """Remove the files of all but the job's newest `keep` runs."""
    files = [file for file in _folder(home, job).glob("*.*") if file.stem.isdecimal()]
    newest = set(sorted({int(file.stem) for file in files})[-keep:])
    for file in files:
        if int(file.stem) not in newest:
            with suppress(OSError):
                file.unlink()
