"""Making a topic's report, and opening those that were mailed."""

from __future__ import annotations

from datetime import date, datetime, time, timedelta, tzinfo
from io import BytesIO

from flask import Blueprint, Response, abort, current_app, render_template, request, send_file

from wmspider.errors import WmspiderError
from wmspider.job.topic import Topic, load_topic
from wmspider.reports.client import MEDIA_TYPES, agency, contents, files
from wmspider.reports.language import LOCALES
from wmspider.store.clips import reading, reports
from wmspider.web.arguments import refuse, whole_number
from wmspider.web.auth.access import CLIENT, allow, require_topic, viewer
from wmspider.web.context import centre
from wmspider.web.i18n import _, formatting
from wmspider.web.reports import letterhead

routes = Blueprint("reports", __name__, template_folder="templates")
routes.register_blueprint(letterhead.routes)
_PAGE = 30
_ENDING = f"<any({','.join(MEDIA_TYPES)}):ending>"


@routes.get("/reports")
@allow(CLIENT)
def page() -> str:
    names = _names()
    name = _asked_topic() if request.args.get("topic") else next(iter(names), None)
    topic = _loaded(name) if name else None
    sent = reports.listing(centre().store, name, _PAGE + 1, whole_number("before")) if name else []
    today = datetime.now(topic.zone if topic else formatting.zone()).date()
    month, monday = today.replace(day=1), today - timedelta(today.weekday())
    return render_template(
        "reports.html",
        names=names,
        name=name,
        topic=topic,
        since=_day("since") if "since" in request.args else today - timedelta(6),
        until=_day("until") if "until" in request.args else today,
        periods={
            _("Today"): (today, today),
            _("Last week"): (monday - timedelta(7), monday - timedelta(1)),
            _("This month"): (month, today),
            _("Last month"): ((month - timedelta(1)).replace(day=1), month - timedelta(1)),
        },
        sent=sent[:_PAGE],
        has_older=len(sent) > _PAGE,
    )


@routes.get(f"/reports/report.{_ENDING}")
@allow(CLIENT)
def made(ending: str) -> Response:
    name, store = _asked_topic(), centre().store
    topic = _loaded(name)
    zone = topic.zone if topic else formatting.zone()
    language = request.args.get("language") or (topic.alarm.language if topic else "en")
    if language not in LOCALES:
        refuse("language")
    since, until = _midnight(_day("since"), zone), _midnight(_day("until"), zone, later=1)
    if since is not None and until is not None and since >= until:
        abort(400, _("The period ends before it begins."))
    wanted = reading.Filter([name], since=since, until=until, zone=zone).within(viewer().clips)
    frame = contents.Frame(topic.report_title if topic else name, since, until, zone, language)
    report = contents.compose(frame, _agency(), reading.every(store, wanted), store.clock())
    body = b"".join(files.write(report, ending, reading.every(store, wanted)))
    return _file(report.file_name, ending, body)


@routes.get(f"/reports/<id:report_id>.{_ENDING}")
@allow(CLIENT)
def sent(report_id: int, ending: str) -> Response:
    report, body = reports.file(centre().store, report_id, ending) or abort(404)
    require_topic(report.topic)
    return _file(report.name, ending, body)


def _file(name: str, ending: str, body: bytes) -> Response:
    response = send_file(BytesIO(body), "text/html", ending != "html", f"{name}.{ending}")
    response.content_type = MEDIA_TYPES[ending]
    response.headers["Cache-Control"] = "no-store"
    if ending == "html":
        response.headers["Content-Security-Policy"] = f"{files.POLICY}; frame-ancestors 'none'"
    return response


def _agency() -> agency.Agency:
    """Staff are shown a mistake in its file. A client cannot mend it, and gets the report without."""
    try:
        return agency.load(centre().home)
    except WmspiderError as error:
        if viewer().is_staff:
            raise
        current_app.logger.warning("%s; a client's report goes without the agency's name and logo", error)
        return agency.Agency()


def _names() -> list[str]:
    return list(filter(viewer().sees, centre().home.topic_files()))


def _asked_topic() -> str:
    name = request.args.get("topic", "")
    return name if name in _names() else abort(404)


def _loaded(name: str) -> Topic | None:
    """None while its file is broken. Its clips can still be reported."""
    try:
        return load_topic(centre().home, name)
    except WmspiderError:
        return None


def _day(name: str) -> date | None:
    text = request.args.get(name, "").strip()
    try:
        day = date.fromisoformat(text) if text else None
    except ValueError:
        refuse(name)
    return day if day is None or 1970 <= day.year < 3000 else refuse(name)


def _midnight(day: date | None, zone: tzinfo, later: int = 0) -> float | None:
    return datetime.combine(day + timedelta(later), time(), zone).timestamp() if day else None
