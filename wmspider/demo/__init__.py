"""An agency in small: three outlets and a mail server on loopback, and a home with jobs and topics."""

from __future__ import annotations

import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from wmspider.demo import articles
from wmspider.demo.postbox import Postbox
from wmspider.demo.site import NewsSite
from wmspider.errors import WmspiderError
from wmspider.home import Home

JOB = "demo"
_MARK = ".wmspider-demo"
_JOB_FILE = """\
# Its site is there only while `wmspider demo` runs.
url = "{url}"
outlet = "{outlet}"
levels = 3
interval = "15s"
revisit = "0s"
delay = 0.05
"""
_OWN_QUERY = """
# A job may also have a query of its own.
language = "sr"
phrases = ["Tadić", "Boris Tadić", "predsednik Srbije", "predsednik Srbije Boris Tadić"]
unless = "<Dušan> <Tadić>"

[alarm]
email = "desk@example.org"
location = "saved"
"""
TOPICS = {
    "banka": """\
language = "sr"
boolean = '"Banka Morava" AND NOT title:oglas'

[alarm]
email = "pr@example.org"
location = "saved/banka"
language = "sr"
changes = true
""",
    "sindikat": """\
language = "sr"
boolean = 'štrajk AND (plata OR zarada)'

[alarm]
email = "sindikat@example.org"
language = "sr-Cyrl"
""",
    "agrar": """\
language = "sr"
boolean = 'kredit* NEAR/5 voćar*'
once_per = "story"

[alarm]
email = "agrar@example.org"
""",
}


@dataclass(frozen=True, slots=True)
class Stage:
    """`sites` are by the name of their job."""

    home: Home
    sites: dict[str, NewsSite]
    postbox: Postbox
    closed: threading.Event = field(default_factory=threading.Event)
    later: Iterator[articles.Article] = field(default_factory=articles.later)

    def publish(self) -> articles.Article:
        self.sites[JOB].publish(article := next(self.later))
        return article

    def retract(self) -> str:
        """An outlet takes a name out of one article, and deletes another. Returns its job."""
        paragraphs = tuple(text.replace(*articles.EDIT) for text in articles.EDITED.paragraphs)
        self.sites["glasnik"].publish(articles.EDITED._replace(paragraphs=paragraphs))
        self.sites["glasnik"].withdraw(articles.DELETED)
        return "glasnik"

    def keep_publishing(self, every: float) -> None:
        def work() -> None:
            turns = 0
            while not self.closed.wait(every):
                self.publish()
                if (turns := turns + 1) == 3:
                    self.retract()

        threading.Thread(target=work, daemon=True).start()


@contextmanager
def stage(folder: Path) -> Iterator[Stage]:
    """Start the servers, with a new home in `folder`. Only an earlier demo is ever overwritten."""
    folder = folder.resolve()
    try:
        _clear(folder)
    except OSError as error:
        raise WmspiderError(error.strerror or str(error), path=folder) from None
    with ExitStack() as stack:
        sites = {job: stack.enter_context(closing(NewsSite(each))) for job, each in articles.OUTLETS.items()}
        postbox = stack.enter_context(closing(Postbox(folder / "mail")))
        demo = Stage(Home(folder, smtp_url=postbox.url), sites, postbox)
        stack.callback(demo.closed.set)
        for job, site in sites.items():
            text = _JOB_FILE.format(url=site.url, outlet=site.name) + _OWN_QUERY * (job == JOB)
            demo.home.job_file(job).write_text(text, encoding="utf-8")
        for topic, text in TOPICS.items():
            (demo.home.topics / f"{topic}.toml").write_text(text, encoding="utf-8")
        yield demo


def _clear(folder: Path) -> None:
    if (folder / _MARK).exists():
        for part in ("var", "mail", "saved", "feeds"):
            shutil.rmtree(folder / part, ignore_errors=True)
    elif folder.exists() and any(folder.iterdir()):
        raise WmspiderError("is not empty, and is not an earlier demo; name another folder", path=folder)
    (folder / "jobs/topics").mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()
