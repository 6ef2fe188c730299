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
_ALIKE = 3  # new pages of one run that show the same thing, and so are behind a wall
_ARRIVALS = 5  # runs with new pages, before a silence can be unusual
_SOUND = ""  # among a site's recent outcomes


@dataclass(frozen=True, slots=True)
class SeedVisit:
    """`verdict` is None after a 304. `links` are None on the last level; `followed` are those in scope.

    Links to seeds are not counted, but make it `has_menu`. `links_to_site`: some of the others are on a
    host that the job may read, whatever `allow` and `deny` say.
    """

    verdict: Verdict | None
    links: int | None = None
    followed: int = 0
    links_to_site: bool = False
    has_menu: bool = False


@dataclass(slots=True)
class SiteVisits:
    """The outcome of the first try at each new page, and of each page that was read at last."""

    outcomes: list[Symptom | None] = field(default_factory=list)
    causes: dict[Symptom, str] = field(default_factory=dict)
    new_pages: int = 0
    alike: Counter[int] = field(default_factory=Counter)

    def add(self, verdict: Verdict, *, is_first_try: bool) -> None:
        if verdict.fault is Fault.NOT_TEXT:
            return
        symptom = _OF_FAULT.get(verdict.fault) if verdict.fault else None
        if is_first_try or symptom is None:
            self.outcomes.append(symptom)
        if symptom:
            self.causes[symptom] = verdict.cause
        if is_first_try and verdict.likeness is not None:
            self.alike[verdict.likeness] += 1
        self.new_pages += is_first_try

    def with_walls(self) -> SiteVisits:
        """A notice in words that we do not know is told by its standing in the place of several pages."""
        walls = sum(count for count in self.alike.values() if count >= _ALIKE)
        if not walls:
            return self
        sound = [None] * (self.outcomes.count(None) - walls)
        outcomes = [*sound, *filter(None, self.outcomes), *[Symptom.WALL] * walls]
        return replace(self, outcomes=outcomes, causes={Symptom.WALL: "they show one page"} | self.causes)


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
        links = _blended(past.usual_links, visit.followed)
        past = replace(past, usual_links=links, usual_size=_blended(past.usual_size, verdict.size))
    return _with(past, symptom, detail, now)


def _seed_symptom(
    past: Health, visit: SeedVisit, verdict: Verdict, job: Job, has_new_pages: bool
) -> tuple[Symptom | None, str]:
    symptom = _OF_FAULT.get(verdict.fault) if verdict.fault else None
    if symptom in _NO_ANSWER or (symptom and not visit.followed):
        return symptom, verdict.cause
    if visit.links and not visit.followed and not _may_lead_nowhere(past, visit, verdict):
        return Symptom.OUT_OF_SCOPE, f"none of its {visit.links:,} links may be followed"
    if visit.links is None:
        has_shrunk = past.usual_size >= _MUCH_TEXT and verdict.size <= past.usual_size / 20
        if has_shrunk and not verdict.is_feed:
            return Symptom.NO_TEXT, f"{verdict.size:,} characters, where {past.usual_size:,.0f} are usual"
    # A news sitemap or a feed may run empty when nothing is published. That is for `judge_site` to weigh.
    elif not verdict.is_feed:
        has_few = past.usual_links >= _MANY_LINKS and visit.followed <= past.usual_links / 10
        if has_few and not (visit.followed and has_new_pages):
            symptom = Symptom.OUT_OF_SCOPE if visit.links >= past.usual_links else Symptom.NO_LINKS
            return symptom, f"{visit.followed:,} links, where {past.usual_links:,.0f} are usual"
    return None, ""


def _may_lead_nowhere(past: Health, visit: SeedVisit, verdict: Verdict) -> bool:
    links = visit.links or 0
    if verdict.is_feed:  # one of which `allow` takes a small part may hold none of that for a while
        return visit.links_to_site and 0 < past.usual_links < links / 2
    # The seeds may be the whole site, with a few links to social networks.
    return visit.has_menu and not (visit.links_to_site or past.usual_links) and links < 2 * _MANY_LINKS


def judge_site(past: Health, visits: SiteVisits, *, is_watched: bool, now: float) -> Health:
    """`is_watched`: the run read a seed there, so a lack of new pages means something."""
    if visits.new_pages:
        gap = max(now - past.last_new_at, 0) if past.arrivals else 0
        longest = max(gap, 0.999 * past.longest_gap)
        past = replace(past, arrivals=past.arrivals + 1, last_new_at=now, longest_gap=longest)
    if visits.outcomes:
        return _judge_pages(past, visits.with_walls() if past.arrivals > 1 else visits, now)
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
