"""What the parts of one run share."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field

from wmspider.frontier.traversal import Traversal
from wmspider.home import Home
from wmspider.job import Job
from wmspider.net.pacing import Pacer
from wmspider.run.control import StopControl
from wmspider.run.faults import FaultLog
from wmspider.run.topics.clipping import Clipping
from wmspider.run.writer import PageWriter
from wmspider.search.searcher import Searcher
from wmspider.store import Store
from wmspider.store.crawling import runs


@dataclass(frozen=True, slots=True, eq=False)
class RunContext:
    """`revision` names all that decides which mentions a page gives. `is_remote`: it runs on another node.

    Whoever uses a searcher holds `searching`. `public_sites` have answered from a public address.
    `unstored_links` are on their way to the store, and are not followed until they are there.
    """

    home: Home
    job: Job
    store: Store
    run: runs.Run
    revision: str
    is_baseline: bool
    is_remote: bool
    counts: runs.Counts
    control: StopControl
    faults: FaultLog
    searcher: Searcher
    clipping: Clipping
    writer: PageWriter
    traversal: Traversal
    pacer: Pacer
    searching: asyncio.Lock = field(default_factory=asyncio.Lock)
    public_sites: set[str] = field(default_factory=set)
    unstored_links: set[str] = field(default_factory=set)
