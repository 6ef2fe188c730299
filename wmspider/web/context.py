"""What every view works on."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from flask import abort, current_app

from wmspider.home import Home
from wmspider.store import Store


@dataclass(frozen=True, slots=True)
class Centre:
    home: Home
    store: Store


def centre() -> Centre:
    found: Centre = current_app.extensions["wmspider"]
    return found


def job_file(name: str) -> Path:
    """The file of the job that a URL names. Only listed files are found, so no name leads elsewhere."""
    return centre().home.job_files().get(name) or abort(404)
