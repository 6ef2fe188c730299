"""Whether a job still sees its sites: each seed and each site, judged against its own past."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from wmspider.frontier.stand_ins import Verdict
from wmspider.items import Fault
from wmspider.job import Job
from wmspider.job.values import DAY
from wmspider.store.crawling.health import Health, Symptom

_OF_FAULT = {
    Fault.ERROR: Symptom.FAILING,
    Fault.GONE: Symptom.FAILING,
    Fault.DAMAGED: Symptom.FAILING,
    Fault.REFUSED: Symptom.REFUSED,
    Fault.WALL: Symptom.WALL,
    Fault.ROBOTS: Symptom.ROBOTS,
    Fault.OUT_OF_SCOPE: Symptom.OUT_OF_SCOPE,
    Fault.SHELL: Symptom.NEEDS_RENDER,
    Fault.UNSELECTED: Symptom.SELECTOR,
    Fault.NO_TEXT: Symptom.NO_TEXT,
    Fault.NOT_TEXT: Symptom.NO_TEXT,
}
_NO_ANSWER = (Symptom.FAILING, Symptom.REFUSED, Symptom.WALL, Symptom.ROBOTS)
_MANY_LINKS, _MUCH_TEXT = 5, 500
_LEAST_PAGES, _RECENT_PAGES = 5, 10
_ARRIVALS = 5  # runs with new pages, before a silence can be unusual
_SOUND = ""  # among a site's recent outcomes


@dataclass(frozen=True, slots=True)
class SeedVisit:
    """`verdict` is None after a 304. `links` are None on the last level; `followed` are those in scope."""

    verdict: Verdict | None
    links: int | None = None
    followed: int = 0


@dataclass(slots=True)
class SiteVisits:
    """The outcome of the first try at each new page, and of each page that was read at last."""

    outcomes: list[Symptom | None] = field(default_factory=list)
    causes: dict[Symptom, str] = field(default_factory=dict)
    new_pages: int = 0

    def add(self, verdict: Verdict, *, is_first_try: bool) -> None:
        if verdict.fault is Fault.NOT_TEXT:
            return
        symptom = _OF_FAULT.get(verdict.fault) if verdict.fault else None
        if is_first_try or symptom is None:
            self.outcomes.append(symptom)
        if symptom:
            self.causes[symptom] = verdict.cause
        self.new_pages += is_first_try


@dataclass(slots=True)
class Survey:
    """What one run saw, by each seed's URL and by site."""

    seeds: dict[str, SeedVisit] = field(default_factory=dict)
    sites: dict[str, SiteVisits] = field(default_factory=lambda: defaultdict(SiteVisits))


def judge_seed(past: Health, visit: SeedVisit, job: Job, *, has_new_pages: bool, now: float) -> Health:
    verdict = visit.verdict
    if verdict is None:
        # The page is as it was, so what was wrong with its content still is.
        is_over = past.symptom in _NO_ANSWER or (past.symptom is Symptom.OUT_OF_SCOPE and visit.followed)
        return _with(past, None if is_over else past.symptom, past.detail, now)
    symptom, detail = _seed_symptom(past, visit, verdict, job, has_new_pages)
    if symptom is None:
        links = _blended(past.usual_links, visit.links or 0)
        past = replace(past, usual_links=links, usual_size=_blended(past.usual_size, verdict.size))
    return _with(past, symptom, detail, now)


def _seed_symptom(
    past: Health, visit: SeedVisit, verdict: Verdict, job: Job, has_new_pages: bool
) -> tuple[Symptom | None, str]:
    symptom = _OF_FAULT.get(verdict.fault) if verdict.fault else None
    if symptom in _NO_ANSWER or (symptom and not visit.followed):
        return symptom, verdict.cause
    if visit.links and not visit.followed:
        return Symptom.OUT_OF_SCOPE, f"none of its {visit.links:,} links may be followed"
    if visit.links is None:
        has_shrunk = past.usual_size >= _MUCH_TEXT and verdict.size <= past.usual_size / 20
        if has_shrunk and not verdict.is_feed:
            return Symptom.NO_TEXT, f"{verdict.size:,} characters, where {past.usual_size:,.0f} are usual"
    # A news sitemap or a feed may run empty when nothing is published. That is for `judge_site` to weigh.
    elif not verdict.is_feed:
        has_few = past.usual_links >= _MANY_LINKS and visit.links <= past.usual_links / 10
        if has_few and not (visit.links and has_new_pages):
            return Symptom.NO_LINKS, f"{visit.links:,} links, where {past.usual_links:,.0f} are usual"
    return None, ""


def judge_site(past: Health, visits: SiteVisits, *, is_watched: bool, now: float) -> Health:
    """`is_watched`: the run read a seed there, so a lack of new pages means something."""
    if visits.new_pages:
        gap = max(now - past.last_new_at, 0) if past.arrivals else 0
        longest = max(gap, 0.999 * past.longest_gap)
        past = replace(past, arrivals=past.arrivals + 1, last_new_at=now, longest_gap=longest)
    if visits.outcomes:
        return _judge_pages(past, visits, now)
    if past.symptom is None and is_watched and now - past.last_new_at > _longest_silence(past):
        return _with(past, Symptom.SILENT, f"none for {(now - past.last_new_at) / DAY:.1f} days", now)
    return _with(past, past.symptom, past.detail, now)


def _longest_silence(past: Health) -> float:
    if past.arrivals < _ARRIVALS:
        return float("inf")
    has_seen_a_weekend = past.last_new_at - past.first_seen > 8 * DAY
    return max(4 * past.longest_gap, DAY / 2 if has_seen_a_weekend else 5 * DAY)


def _judge_pages(past: Health, visits: SiteVisits, now: float) -> Health:
    """A site that publishes a page a run is judged on its last few pages."""
    outcomes = [symptom.value if symptom else _SOUND for symptom in visits.outcomes]
    if len(outcomes) < _LEAST_PAGES:
        outcomes = [*past.recent, *outcomes][-_RECENT_PAGES:]
    past = replace(past, recent=tuple(outcomes[-_RECENT_PAGES:]))
    faults = Counter(outcome for outcome in outcomes if outcome != _SOUND)
    share = faults.total() / len(outcomes)
    # Some sites always have many closed links, such as those for replying and sharing.
    is_unusual = share >= 0.95 or (past.arrivals > 1 and share >= max(0.8, past.usual_faults + 0.3))
    is_mended = not any(visits.outcomes)
    if len(outcomes) >= _LEAST_PAGES and is_unusual and not is_mended:
        symptom = Symptom(faults.most_common(1)[0][0])
        cause = visits.causes.get(symptom)
        detail = f"{faults.total():,} of the last {len(outcomes):,} new pages"
        return _with(past, symptom, f"{detail}: {cause}" if cause else detail, now)
    if past.symptom and is_mended:
        past = replace(past, recent=())
    usual = share if past.arrivals <= 1 else 0.9 * past.usual_faults + 0.1 * share
    return _with(replace(past, usual_faults=min(usual, 0.6)), None, "", now)


def _blended(usual: float, seen: int) -> float:
    return 0.7 * usual + 0.3 * seen if usual else seen


def _with(past: Health, symptom: Symptom | None, detail: str, now: float) -> Health:
    if symptom is None:
        return replace(past, symptom=None, detail="", since=None, runs=0)
    return replace(past, symptom=symptom, detail=detail, since=past.since or now, runs=past.runs + 1)
