"""What a second run over unchanged files or messages costs, against the first.

Usage: python benchmarks/sources_second_run.py [--count N] [folder] [maildir] [mbox] [imap]

Each time is the processor time of a whole `scrapy crawl monitor`; start-up is a run over an empty
source. The IMAP server, a Dovecot on loopback, is not counted. The target is a ratio under 0.1.
"""

from __future__ import annotations

import argparse
import random
import resource
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.sources import dovecot
from tests.support.workspace import Workspace

KINDS = ("folder", "maildir", "mbox", "imap")
WORDS = "grad reka most voz škola pijaca kiša žetva predstava izložba otvara gradi čeka danas sutra u na"
MENTION_EVERY = 100


def texts(count: int) -> Iterator[str]:
    """About 2 KB each, in six paragraphs."""
    chance, words = random.Random(1), WORDS.split()
    for number in range(count):
        paragraphs = [" ".join(chance.choices(words, k=55)).capitalize() + "." for _ in range(6)]
        if number % MENTION_EVERY == 0:
            paragraphs.append(f"Tadić je potpisao akt broj {number}.")
        yield "\n\n".join(paragraphs) + "\n"


def message(number: int, text: str) -> bytes:
    return (
        f"From: ana@example.org\nSubject: Pismo {number}\nDate: Fri, 25 Dec 2026 09:00:00 +0100\n"
        f"Message-ID: <{number}@example.org>\nContent-Type: text/plain; charset=utf-8\n\n{text}"
    ).encode()


def fill(kind: str, path: Path, count: int) -> None:
    if kind == "mbox":
        separator = b"From ana@example.org Fri Dec 25 09:00:00 2026\n"
        path.write_bytes(b"".join(separator + message(*each) + b"\n" for each in enumerate(texts(count))))
        return
    for name in ("cur", "new", "tmp") if kind != "folder" else map(str, range(50)):
        (path / name).mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts(count)):
        if kind == "folder":
            (path / f"{number % 50}/{number}.txt").write_text(text, encoding="utf-8")
        else:
            (path / f"cur/{number:08}.host:2,").write_bytes(message(number, text))


def timed(workspace: Workspace, mentions: int) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    workspace.fresh = True
    result = workspace.crawl()
    if result.code or len(result.mentions()) != mentions:
        sys.exit(f"expected {mentions} mentions, found {len(result.mentions())}:\n{result.log}")
    return spent() - before


def measure(kind: str, count: int, stack: ExitStack) -> tuple[float, float, float]:
    """Start-up, the first run and an unchanged run; the last two include start-up."""
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    empty, full = Workspace(scratch / "empty"), Workspace(scratch / "full")
    for workspace, size in ((empty, 0), (full, count)):
        if kind == "imap":
            server = stack.enter_context(closing(dovecot.Dovecot()))
            fill(kind, server.folder / "mail", size)
            server.hand_over()
            fields = {"mailbox": server.url, "password": dovecot.PASSWORD}
            workspace.env["SSL_CERT_FILE"] = str(server.authority)
        else:
            fill(kind, workspace.path / "source", size)
            fields = {"folder" if kind == "folder" else "mailbox": "../source"}
        workspace.job(max_pages=count, **fields)
    first = timed(full, len(range(0, count, MENTION_EVERY)))
    # Taken in turns, since their difference is small beside a busy machine's drift.
    start_ups, seconds = zip(*((timed(empty, 0), timed(full, 0)) for _ in range(4)), strict=True)
    return min(start_ups), first, min(seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="*", metavar="KIND")
    parser.add_argument("--count", type=int, default=10_000)
    arguments = parser.parse_args()
    if not set(arguments.kinds) <= set(KINDS):
        parser.error(f"the kinds are {', '.join(KINDS)}")
    ratios = []
    for kind in arguments.kinds or KINDS:
        with ExitStack() as stack:
            start_up, first, second = measure(kind, arguments.count, stack)
        ratios.append((second - start_up) / (first - start_up))
        figures = f"start-up {start_up:.2f} s, first run {first:.2f} s, unchanged {second:.2f} s"
        print(f"{kind:8} {arguments.count:,}: {figures}, ratio without start-up {ratios[-1]:.3f}", flush=True)
    return int(max(ratios) >= 0.1)


if __name__ == "__main__":
    sys.exit(main())
