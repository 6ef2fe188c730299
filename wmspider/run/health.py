"""A run's verdict on its seeds and sites: stored, logged, and told once."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from wmspider import alerts
from wmspider.alerts.redaction import redact
from wmspider.frontier.health import Survey, judge_seed, judge_site
from wmspider.frontier.traversal import seeds_of
from wmspider.job import Job
from wmspider.job.values import DAY
from wmspider.net.addresses import site_of
from wmspider.reports.language import translations
from wmspider.run.context import RunContext
from wmspider.run.log import logger
from wmspider.run.symptoms import explain
from wmspider.store.crawling import health
from wmspider.store.crawling.health import Health
from wmspider.store.delivery import notices

_FORGOTTEN_AFTER = 14 * DAY  # a site that has no seed and gives no new page


def judge(job: Job, past: Mapping[str, Health], survey: Survey, now: float) -> list[Health]:
    """The health of all that the job still has to do with."""
    judged = []
    for seed in seeds_of(job):
        state = past.get(seed) or Health(seed, now)
        if visit := survey.seeds.get(seed):
            site = survey.sites.get(site_of(seed))
            state = judge_seed(state, visit, job, has_new_pages=bool(site and site.new_pages), now=now)
        judged.append(state)
    own = {site_of(seed.subject) for seed in judged}
    watched = {site_of(seed.subject) for seed in judged if seed.subject in survey.seeds and not seed.symptom}
    for name in sorted({*survey.sites, *(subject for subject in past if "/" not in subject)}):
        state = past.get(name) or Health(name, now)
        state = judge_site(state, survey.sites[name], is_watched=name in watched, now=now)
        if name in own or now - state.last_new_at < _FORGOTTEN_AFTER:
            judged.append(state)
    return judged


def record(context: RunContext) -> None:
    """After a run that reached its end."""
    job, store, traversal = context.job, context.store, context.traversal
    judged = judge(job, health.of_job(store, job.name), traversal.survey, store.clock())
    judged = [
        replace(
            state,
            detail=redact(state.detail, job, context.home),
            is_baselined=state.is_baselined or state.subject in traversal.baselined_seeds,
        )
        for state in judged
    ]
    # A run that fails as a whole says so itself, and has a notice of its own.
    is_news = not context.control.failure
    for state in judged if is_news else ():
        if state.symptom:
            logger.warning("%s", explain(state))
    routes = alerts.notice_routes(job) if job.alarm.after_failures else []
    due = job.alarm.after_failures if routes and is_news else float("inf")
    blind = [state for state in judged if state.symptom and not state.is_told and state.runs >= due]
    mended = [state for state in judged if state.is_told and not state.symptom]
    owed, _ = [], translations(job.alarm.language if blind or mended else "en").gettext
    if blind:
        text = "\n\n".join(map(explain, blind))
        owed.append(notices.Notice("failing", _("%(job)s may be missing news") % {"job": job.name}, text))
    if mended:
        text = "\n".join(_("%(subject)s can be read again.") % {"subject": state.subject} for state in mended)
        owed.append(notices.Notice("recovered", _("%(job)s has recovered") % {"job": job.name}, text))
    told = [
        replace(state, is_told=state in blind or (state.is_told and state not in mended)) for state in judged
    ]
    notices.record_health(store, context.run, told, routes, owed)
