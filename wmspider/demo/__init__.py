"""A news site and a mail server on loopback, and a home that watches the one and writes to the other."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from wmspider.demo.postbox import Postbox
from wmspider.demo.site import NewsSite
from wmspider.errors import WmspiderError
from wmspider.home import Home

JOB = "demo"
_MARK = ".wmspider-demo"
_JOB_FILE = """\
# The demo's job. Its site is there only while `wmspider demo` runs.
url = "{url}"
language = "sr"
phrases = ["Tadić", "Boris Tadić", "predsednik Srbije", "predsednik Srbije Boris Tadić"]
unless = "<Dušan> <Tadić>"
levels = 3
interval = "15s"
delay = 0.05

[alarm]
email = "desk@example.org"
location = "saved"
"""


@dataclass(frozen=True, slots=True)
class Stage:
    home: Home
    site: NewsSite
    postbox: Postbox


@contextmanager
def stage(folder: Path) -> Iterator[Stage]:
    """Start both servers, with a new home in `folder`. Only an earlier demo is ever overwritten."""
    folder = folder.resolve()
    try:
        _clear(folder)
    except OSError as error:
        raise WmspiderError(error.strerror or str(error), path=folder) from None
    with closing(NewsSite()) as site, closing(Postbox(folder / "mail")) as postbox:
        home = Home(folder, smtp_url=postbox.url)
        home.job_file(JOB).write_text(_JOB_FILE.format(url=site.url), encoding="utf-8")
        yield Stage(home, site, postbox)


def _clear(folder: Path) -> None:
    if (folder / _MARK).exists():
        for part in ("var", "mail", "saved", "feeds"):
            shutil.rmtree(folder / part, ignore_errors=True)
    elif folder.exists() and any(folder.iterdir()):
        raise WmspiderError("is not empty, and is not an earlier demo; name another folder", path=folder)
    (folder / "jobs").mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()
