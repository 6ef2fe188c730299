"""Which node runs which job: pure rules. Each machine keeps a host's delay, so a site stays on one node."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from wmspider.job import Job


def reads_local_files(job: Job) -> bool:
    return job.folder is not None or isinstance(job.mailbox, Path)


def _hosts(job: Job) -> set[str]:
    urls = job.url or (str(job.mailbox),)
    return {(urlsplit(url).hostname or "").removeprefix("www.") for url in urls}


def _sites(jobs: Iterable[Job]) -> dict[str, set[str]]:
    """Names of jobs, grouped so that no two groups share a host, by each group's first host."""
    groups: list[tuple[set[str], set[str]]] = []
    for job in jobs:
        hosts, names = _hosts(job), {job.name}
        for group in [group for group in groups if not group[0].isdisjoint(hosts)]:
            groups.remove(group)
            hosts |= group[0]
            names |= group[1]
        groups.append((hosts, names))
    return {min(hosts): names for hosts, names in groups}


def place(jobs: Iterable[Job], nodes: Sequence[str], busy: Mapping[str, str]) -> dict[str, str]:
    """A node for each job. `busy` names the node of each run under way, where its site must stay.

    Each site ranks the nodes by a hash and takes the first that has less than its share of sites.
    So the answer needs no stored state, and few sites move when a node or a site comes or goes.
    """
    if not nodes:
        return {}
    sites = _sites(jobs)
    share = -(-len(sites) // len(nodes))
    load: Counter[str] = Counter()
    placed: dict[str, str] = {}
    for site, names in sorted(sites.items()):
        ranked = sorted(nodes, key=lambda node: hashlib.sha256(f"{site} {node}".encode()).digest())
        node = next(node for node in ranked if load[node] < share)
        load[node] += 1
        node = min((busy[name] for name in names if busy.get(name) in nodes), default=node)
        placed |= dict.fromkeys(names, node)
    return placed
