"""Many small jobs under one `wmspider serve`: missed and overlapping runs, start lateness and memory.

Each job crawls a site of its own, at the default delay, and finds one new article on every run.
Needs Linux, where all of 127.x.x.x is loopback. Exits with 1 if a run was missed, failed or overlapped.
"""

import argparse
import signal
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from itertools import pairwise
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support.mail import MailServer
from tests.support.site import Site, page
from tests.support.workspace import Workspace
from wmspider.scheduler.scrapyd.client import cores
from wmspider.store.crawling import runs


def publish(site, number):
    """The front page gains an article each time that it is read."""
    articles = []

    def front_page(_):
        articles.append(f"/vest-{len(articles)}")
        site.pages[articles[-1]] = page(f"Tadić je dao izjavu {len(articles)} listu {number}.", *FILLER)
        return page(*FILLER, links=articles[-3:])

    site.pages["/"] = front_page


FILLER = [f"Vlada je na sednici razmatrala tačku {n} dnevnog reda." for n in range(40)]


def watch(server, seconds):
    """Every two seconds, the megabytes of the scheduler and of all its children; then their CPU seconds."""
    process, samples, end = psutil.Process(server.pid), [], time.monotonic() + seconds
    while time.monotonic() < end:
        time.sleep(2)
        if server.poll() is not None:
            sys.exit("wmspider serve ended early")
        with suppress(psutil.NoSuchProcess):
            children = sum(child.memory_full_info().pss for child in process.children(recursive=True))
            samples.append((process.memory_info().rss / 1e6, children / 1e6))
    own = sum(process.cpu_times()[:2])
    return samples, own, sum(sum(each.cpu_times()[:4]) for each in (process, *process.children())) - own


def spread(values):
    values = sorted(values) or [float("nan")]
    high = values[int(len(values) * 0.95)]
    return f"median {statistics.median(values):.1f} s, 95% {high:.1f} s, most {values[-1]:.1f} s"


def report(histories, interval, began, ended):
    """Print the figures of the runs, and return the number of faults."""
    pairs = [pair for history in histories for pair in pairwise(history)]
    overlaps = sum(one.finished_at is None or one.finished_at > two.started_at for one, two in pairs)
    causes = [run.note for history in histories for run in history if run.state in ("failed", "died")]
    failed = len(causes)
    # A run is missed when a whole interval goes by after it was due.
    starts = [[began - interval, *(run.started_at for run in history), ended] for history in histories]
    missed = sum(max(0, int((two - one) // interval) - 1) for times in starts for one, two in pairwise(times))
    print(f"runs: {sum(map(len, histories))}; missed {missed}, overlapping {overlaps}, failed {failed}")
    print(
        f"first runs, all due at once, began after: {spread(h[0].started_at - began for h in histories if h)}"
    )
    for cause in set(causes):
        print(f"a run failed: {cause}")
    late = (two.started_at - one.started_at - interval for one, two in pairs)
    print(f"later runs began late, against the previous start plus the interval, by: {spread(late)}")
    return missed + overlaps + failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=100)
    parser.add_argument("--interval", type=int, default=120, help="seconds")
    parser.add_argument("--duration", type=int, default=600, help="seconds")
    options = parser.parse_args()
    print(f"{options.jobs} jobs every {options.interval} s, for {options.duration} s, on {cores()} cores")
    with ExitStack() as stack:
        workspace = stack.enter_context(
            closing(Workspace(stack.enter_context(tempfile.TemporaryDirectory())))
        )
        mail = stack.enter_context(closing(MailServer()))
        workspace.env["WMSPIDER_SMTP_URL"] = mail.url
        for n in range(options.jobs):
            site = stack.enter_context(closing(Site(f"127.1.{n // 250}.{n % 250 + 1}")))
            publish(site, n)
            alarm = {"email": "desk@example.org"}
            workspace.job(f"job{n}", url=site.url, interval=f"{options.interval}s", delay=None, alarm=alarm)
        began = time.time()
        workspace.fresh = True
        server = workspace.start("wmspider", "serve", "--port", 0)
        samples, own_cpu, runs_cpu = watch(server, options.duration)
        ended = time.time()
        server.send_signal(signal.SIGTERM)
        server.wait(60)
        with workspace.store() as store:
            histories = [runs.history(store, f"job{n}", 10_000)[::-1] for n in range(options.jobs)]
            found = sum(state.mentions for state in runs.job_states(store).values())
        faults = report(histories, options.interval, began, ended)
        print(f"mentions: {found} found, {mail.text().count('je dao izjavu')} mailed")
    fifths = [samples[len(samples) * n // 5 - 1][0] for n in range(1, 6)]
    print(f"scheduler's memory after each fifth: {', '.join(f'{size:.0f}' for size in fifths)} MB", end="; ")
    print(
        f"last / second: {fifths[-1] / fifths[1]:.2f}; runs' peak: {max(size for _, size in samples):.0f} MB"
    )
    per_run = runs_cpu / max(1, sum(map(len, histories)))
    print(f"CPU: scheduler {own_cpu / options.duration:.0%} of a core; {per_run:.2f} s a run")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
