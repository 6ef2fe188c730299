"""Runs jobs under seeded faults, then checks that no mention was lost, doubled or misdelivered.

Articles leave the front page after one run. The seed fixes the site and the faults that are tried; where a
kill lands also depends on timing. Each run's clock is half an hour later than the one before.

With --topics, the jobs have no query, and each client is a topic that both of them serve.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import closing, suppress

from soak_faults import OTHER_PAGES, WEIGHTS, broken_topic
from soak_world import Client, Mailboxes, Newsroom

from tests.support.workspace import Workspace

INTERVAL, ARTICLES_A_ROUND, FAULTS_A_RUN = 1800, 6, 9
# After the last fault, clean runs this many hours apart must bring all that is still missing.
CALM_HOURS = (0.5, 0.5, 6, 24, 48, 96, 192)
CRAWL = """
import sys, time
shift, real = float(sys.argv.pop()), time.time
time.time = lambda: real() + shift
from scrapy.cmdline import execute
execute(["scrapy", "crawl", "monitor", "-a", "job=" + sys.argv.pop()])
"""


class Soak:
    """`jobs` maps each job to the clients that hear of what it reads."""

    def __init__(self, workspace, seed, jobs, *, as_topics):
        self.workspace, self.jobs, self.chooser = workspace, jobs, random.Random(seed)
        self.clients = list({each.name: each for clients in jobs.values() for each in clients}.values())
        self.as_topics, self._written = as_topics, {}
        self.weights = WEIGHTS | ({broken_topic: 3} if as_topics else {})
        self.newsroom = Newsroom(self.chooser, self.clients, jobs)
        self.mail = Mailboxes(self.newsroom)
        self.faults, self.crashes, self.runs, self.elapsed = Counter(), [], 0, 0.0

    def write_files(self, job, fields):
        if not self.as_topics:
            self.workspace.job(job, **fields, **self.jobs[job][0].fields())
            return
        self.workspace.job(job, **fields, query=None)
        for client in self.clients:
            if self._written.get(client.name) != client.fields():
                self._written[client.name] = client.fields()
                self.workspace.topic(client.name, **client.fields())

    def round(self, faults):
        for _ in range(ARTICLES_A_ROUND):
            self.newsroom.publish()
        edited = self.chooser.choice(list(self.newsroom.articles.values()))
        for client in edited.clients[:1]:
            # A topic clips an article once, so there the new mention is another client's.
            others = [each for each in self.clients if each not in edited.clients] if self.as_topics else []
            if others:
                edited.clients.append(self.chooser.choice(others))
            if others or not self.as_topics:
                self.newsroom.mention(edited, edited.clients[-1] if others else client)
                edited.faults.append(f"run {self.runs}: gained a mention")
        self.run_all(INTERVAL, faults)
        for client in self.clients:
            client.fault = {}

    def run_all(self, seconds_later, faults=0):
        self.elapsed += seconds_later
        for job in self.jobs:
            self.runs += 1
            run = Run(self, job)
            for fault in run.chooser.choices(list(self.weights), list(self.weights.values()), k=faults):
                fault(run)
            run.execute()

    def close(self):
        self.newsroom.site.close()
        self.mail.close()


class Run:
    """One run of one job. Faults change its `fields` and `env`, and hook into its requests."""

    def __init__(self, soak, job):
        self.job, self.clients, self.newsroom, self.mail = job, soak.jobs[job], soak.newsroom, soak.mail
        self.chooser = random.Random(soak.chooser.random())
        self.fields = {"url": [f"{self.newsroom.site.url}/{job}"], "retries": 0}
        self.env = {"WMSPIDER_SMTP_URL": self.mail.url}
        self.at_request, self.at_path, self.at_end, self.clock_error = {}, {}, [], 0
        self._soak, self._process, self._killed, self._paths = soak, None, False, []
        self.newsroom.replies, self.newsroom.on_request = dict(OTHER_PAGES), self._on_request
        self.mail.after_data = lambda server: None
        self.mail.refuse.clear()
        self.mail.in_flight.clear()

    def write_files(self):
        self._soak.write_files(self.job, self.fields)

    def struck(self, kind, name, path=None):
        self._soak.faults[kind] += 1
        for each in [path] if path else self.newsroom.front_pages[self.job]:
            if article := self.newsroom.articles.get(each):
                article.faults.append(f"run {self._soak.runs} ({self.job}): {name}")

    def kill(self, number):
        if self._process.returncode is None and not self._killed:
            self._killed = True
            self.struck("kills", number.name)
            with suppress(ProcessLookupError):
                os.kill(self._process.pid, number)

    def _on_request(self, path):
        self._paths.append(path)
        for hook in (self.at_request.pop(len(self._paths), None), self.at_path.pop(path, None)):
            if hook:
                hook()

    def execute(self):
        soak, log = self._soak, f"run-{self._soak.runs}.txt"
        self.write_files()
        soak.workspace.env |= self.env
        self._process = soak.workspace.start(
            "python", "-c", CRAWL, self.job, soak.elapsed + self.clock_error, log=log
        )
        code = self._process.wait(300)
        output = (soak.workspace.path / log).read_text(encoding="utf-8")
        for hook in self.at_end:
            hook(output)
        if ("Traceback" in output or code not in (0, 1)) and not self._killed:
            soak.crashes.append(log)
        # A link that was never shown cannot be missed. A killed run has seen the links if it followed one.
        front, links = f"/{self.job}", self.newsroom.front_pages[self.job]
        shown = front in self._paths and front not in self.newsroom.replies
        if shown and (not self._killed or set(links) & set(self._paths)):
            links.clear()


def report(soak):
    """Print what went wrong and the totals. Returns whether all is well."""
    mail, planted = soak.mail, soak.newsroom.planted
    lost = [(marker, planted[marker][0].address) for marker in mail.lost()]
    wrong = {"lost": lost, "doubled": mail.doubled(), "misdelivered": mail.misdelivered}
    for what, cases in wrong.items():
        for marker, address in cases[:10]:
            article = planted[marker][1]
            print(f"{what}: {marker} on {article.path}, for {address}; {'; '.join(article.faults)}")
    for log in soak.crashes[:10]:
        print(f"crashed: see {log}")
    print(", ".join(f"{number} {kind}" for kind, number in soak.faults.most_common()))
    print(f"{mail.copies} mails came again under the same Message-ID, after a kill or a lost reply")
    totals = ", ".join(f"{len(cases)} {what}" for what, cases in wrong.items())
    print(f"{soak.faults.total():,} faults, {soak.runs} runs, {len(planted):,} mentions: {totals}")
    return not (any(wrong.values()) or soak.crashes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=1000, help="how many must take effect")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--topics", type=int, default=0, help="how many clients are topics")
    options = parser.parse_args()
    jobs = {"prvi": [Client("prvi", "Tadić")], "drugi": [Client("drugi", "Nikolić")]}
    if options.topics:
        names = [
            "".join(chr(97 + int(digit)) for digit in f"{number:03}") for number in range(options.topics)
        ]
        clients = [Client(name, f"Firma{name}") for name in names]
        jobs = dict.fromkeys(jobs, clients)
    home = tempfile.mkdtemp(prefix="wmspider-soak-")
    with (
        closing(Workspace(home)) as workspace,
        closing(Soak(workspace, options.seed, jobs, as_topics=bool(options.topics))) as soak,
    ):
        soak.round(faults=0)
        while soak.faults.total() < options.faults:
            soak.round(FAULTS_A_RUN)
        for number, hours in enumerate(CALM_HOURS):
            if number < 2 or soak.mail.lost():
                soak.run_all(hours * 3600)
        if not report(soak):
            sys.exit(f"The home, with each run's log, is kept in {home}")
    shutil.rmtree(home)


if __name__ == "__main__":
    main()
