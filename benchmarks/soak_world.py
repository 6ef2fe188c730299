"""The soak's world: a news site, its readers' mailboxes, and a record of who must hear of what."""

import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support.mail import MailServer
from tests.support.site import Reply, Site, page

_SYLLABLES = [consonant + vowel for consonant in "bcdgjklmnprstvz" for vowel in "aeiou"]
_MARKER = re.compile(r"oznaka\d+x")


@dataclass
class Client:
    """Someone who must hear, once, of each sentence that names `keyword`, at `address` and nowhere else."""

    name: str
    keyword: str
    moves: int = 0
    unless: str | None = None
    fault: dict = field(default_factory=dict)  # fields that break its topic

    @property
    def address(self):
        return f"{self.name}-{self.moves}@example.org"

    def fields(self):
        """The query and the alarm, as a job's or a topic's file has them."""
        return {"query": self.keyword, "unless": self.unless, "alarm": {"email": self.address}} | self.fault


@dataclass
class Article:
    path: str
    paragraphs: list
    clients: list
    faults: list = field(default_factory=list)  # what has been done to it, for the report


class Newsroom:
    """Each job has a front page, which shows an article only until that job has seen its link.

    `replies` puts other answers in the place of paths, and `on_request` is called before each answer.
    """

    def __init__(self, chooser, clients, jobs):
        self.site, self.articles, self.planted = Site(), {}, {}
        self.front_pages = {job: [] for job in jobs}
        self.replies, self.on_request, self.served = {}, lambda path: None, set()
        self._chooser, self._clients, self._numbers = chooser, clients, count()
        self.site.fallback = self._answer

    def publish(self):
        named = self._chooser.sample(
            self._clients, min(len(self._clients), self._chooser.choice([0, 1, 1, 2]))
        )
        article = Article(f"/vest-{len(self.articles)}", [self._prose() for _ in range(4)], named)
        self.articles[article.path] = article
        for client in named:
            self.mention(article, client)
        for links in self.front_pages.values():
            links.append(article.path)

    def mention(self, article, client):
        marker = f"oznaka{next(self._numbers)}x"
        article.paragraphs.append(f"{client.keyword} kaže da je {marker} tačna. {self._prose()}")
        self.planted[marker] = client, article

    def _prose(self):
        words = ("".join(self._chooser.choices(_SYLLABLES, k=self._chooser.randint(1, 4))) for _ in range(30))
        return " ".join(words).capitalize() + "."

    def _answer(self, request):
        path = request.path.partition("?")[0]
        self.on_request(path)
        if reply := self.replies.get(path):
            return reply(request) if callable(reply) else reply
        if path in self.articles:
            body = page(*self.articles[path].paragraphs, title=f"Naslov {path[1:]}")
            self.served.update(_MARKER.findall(body))
            return body
        if path[1:] in self.front_pages:
            return page("Najnovije vesti iz zemlje i sveta.", links=self.front_pages[path[1:]])
        return page("Rubrika je prazna.") if path == "/rubrika" else Reply(status=404)


class Mailboxes(MailServer):
    """Judges each mail as it arrives. `after_data` is called once it is accepted, before the reply."""

    def __init__(self, newsroom):
        super().__init__()
        self.after_data = lambda server: None
        self.in_flight = defaultdict(set)  # by a removed address: the markers that may still reach it
        self.misdelivered, self.copies = [], 0
        self._newsroom, self._ids = newsroom, defaultdict(set)

    async def handle_DATA(self, server, session, envelope):
        reply = await super().handle_DATA(server, session, envelope)
        message = self.messages.pop()
        markers = Counter(_MARKER.findall(message.get_body(("plain",)).get_content()))
        for address in envelope.rcpt_tos:
            self.copies += any(message["Message-ID"] in self._ids[marker, address] for marker in markers)
            for marker in markers:
                self._ids[marker, address].add(message["Message-ID"])
                client, _ = self._newsroom.planted[marker]
                former = address.startswith(f"{client.name}-") and marker in self.in_flight[address]
                if address != client.address and not former:
                    self.misdelivered.append((marker, address))
        self.after_data(server)
        return reply

    def lost(self):
        heard = {marker for (marker, _), ids in self._ids.items() if ids}
        return [marker for marker in self._newsroom.planted if marker not in heard]

    def doubled(self):
        """A copy under the same Message-ID is no double: SMTP cannot avoid it, and mail programs drop it."""
        return [key for key, ids in self._ids.items() if len(ids) > 1]
