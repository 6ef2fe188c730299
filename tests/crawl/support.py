import time

from sqlalchemy import update

from tests.support.site import Reply
from wmspider.store.crawling import runs
from wmspider.store.tables.crawling import pages


def said(word):
    return f"Tadić je pomenuo {word}."


def found(result):
    """The last word of each new mention's sentence, from a run that must have succeeded."""
    assert result.code == 0, result.log
    assert "Traceback" not in result.log
    return sorted(sentence.rstrip(".").split()[-1] for sentence in result.mentions())


def age(workspace, seconds):
    with workspace.store() as store, store.write() as connection:
        times = {name: pages.c[name] - seconds for name in ("checked_at", "changed_at")}
        connection.execute(update(pages).values(times))


def last_run(workspace, job="news"):
    with workspace.store() as store:
        return runs.history(store, job, 1)[0]


def faults(workspace, job="news"):
    """The last run's page failures, by the last part of each URL."""
    with workspace.store() as store:
        reported = runs.failures(store, runs.history(store, job, 1)[0].id)
    return {url.rpartition("/")[2]: reason for url, reason in reported}


def redirect(location, status=302, **headers):
    return Reply("", status, {"Location": location} | {k.replace("_", "-"): v for k, v in headers.items()})


def endless(chunk, pause, headers):
    """A page that never ends. `reply.sent` counts its bytes."""

    def reply(handler):
        handler.send_response(200)
        for name, value in headers.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.close_connection = True
        while True:
            handler.wfile.write(chunk)
            reply.sent += len(chunk)
            time.sleep(pause)

    reply.sent = 0
    return reply
