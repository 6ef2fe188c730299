"""The soak's faults. Each prepares one run, and calls `run.struck` if and when it really takes effect."""

import signal
import socket
import struct
import threading
import time

from soak_world import Reply, page

from tests.support.waiting import free_port

MAINTENANCE = page("Sajt je u održavanju. Pokušajte ponovo kasnije.", title="Održavanje")
CONSENT = page("Da biste nastavili, prihvatite kolačiće.", title="Kolačići")
SCRIPT_CHECK = page("Uključite JavaScript i učitajte stranu ponovo.") + "<script>proveri()</script>"
OTHER_PAGES = {"/greska": Reply(MAINTENANCE, 503), "/radovi": MAINTENANCE, "/pristanak": CONSENT}


def _reset(request):
    request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    request.close_connection = True


def _redirect(path):
    return lambda request: Reply("", 302, {"Location": f"{path}?nazad={request.path}"})


ERRORS = {
    "403": Reply("", 403),
    "429": Reply("", 429, {"Retry-After": 0}),
    "500": Reply("", 500),
    "503": Reply(MAINTENANCE, 503),
    "reset": _reset,
    "cut short": Reply(page("Početak vesti"), 200, {"Content-Length": 9999, "Connection": "close"}),
    "empty answer": Reply(""),
    "redirect to an error": _redirect("/greska"),
    "redirect loop": lambda request: Reply("", 302, {"Location": request.path}),
}
WALLS = {
    "maintenance page": Reply(MAINTENANCE),
    "consent page": Reply(CONSENT),
    "script check": Reply(SCRIPT_CHECK),
    "redirect to maintenance": _redirect("/radovi"),
    "redirect to consent": _redirect("/pristanak"),
}


def _replace(run, kind, answers, path=None):
    name, reply = run.chooser.choice(list(answers.items()))
    path = path or run.chooser.choice(run.newsroom.front_pages[run.job])
    run.newsroom.replies[path] = reply
    run.at_path[path] = lambda: run.struck(kind, name, path)


def error_answer(run):
    _replace(run, "error answers", ERRORS)


def wall(run):
    _replace(run, "walls", WALLS)


def bad_front_page(run):
    _replace(run, *run.chooser.choice([("error answers", ERRORS), ("walls", WALLS)]), f"/{run.job}")


def bad_robots_file(run):
    _replace(run, "error answers", {"503": ERRORS["503"]}, "/robots.txt")


def kill(run):
    number = run.chooser.choice([signal.SIGKILL] * 3 + [signal.SIGTERM])
    timer = threading.Timer(run.chooser.choice([0, 0.005, 0.02, 0.1]), run.kill, [number])
    run.at_request[run.chooser.randint(1, 10)] = timer.start


def kill_while_mailing(run):
    run.mail.after_data = lambda server: run.kill(signal.SIGKILL)


def max_pages(run):
    run.fields["max_pages"] = run.chooser.randint(2, 5)
    run.at_path[f"/{run.job}"] = lambda: run.struck("limits", "max_pages")


def max_size(run):
    run.fields["max_size"] = "50 KB"
    _replace(run, "limits", {"max_size": Reply(page("dugo " * 20_000))})


def timeout(run):
    run.fields["timeout"] = 0.3
    _replace(run, "limits", {"timeout": lambda request: time.sleep(1)})


def max_time(run):
    run.fields["max_time"] = "1s"
    _replace(run, "limits", {"max_time": lambda request: time.sleep(3)})


def mail_server_away(run):
    run.env["WMSPIDER_SMTP_URL"] = f"smtp://127.0.0.1:{free_port()}"
    run.at_end.append(lambda log: "Connection refused" in log and run.struck("mail outages", "no server"))


def mail_deferred(run):
    run.mail.refuse["*"] = "451 4.3.0 try again later"
    run.at_end.append(lambda log: "451 4.3.0" in log and run.struck("mail outages", "451"))


def mail_reply_lost(run):
    def hang_up(server):
        server.transport.abort()
        run.mail.after_data = lambda server: None
        run.struck("mail outages", "reply lost")

    run.mail.after_data = hang_up


def new_recipient(run):
    run.chooser.choice(run.clients).moves += 1
    run.struck("edits", "new recipient")


def new_recipient_in_mid_run(run):
    client = run.chooser.choice(run.clients)

    def edit():
        run.mail.in_flight[client.address] = set(run.newsroom.served)
        client.moves += 1
        run.write_files()
        run.struck("edits", "new recipient in mid-run")

    run.at_request[run.chooser.randint(2, 8)] = edit


def new_query(run):
    """Every page is due again. A wholly new query would count as another job, and cancel alerts."""
    run.chooser.choice(run.clients).unless = f"Niko{run.chooser.randrange(1000)}"
    run.struck("edits", "new query")


def new_seed(run):
    run.fields["url"] = [*run.fields["url"], f"{run.newsroom.site.url}/rubrika"]
    run.struck("edits", "new seed")


def broken_file(run):
    run.fields["levels"] = "many"
    run.struck("edits", "broken file")


def broken_topic(run):
    """Its query or its file is not valid, for this round."""
    run.chooser.choice(run.clients).fault = run.chooser.choice([{"unless": "(("}, {"within": "nowhere"}])
    run.struck("edits", "broken topic")


def clock_set_back(run):
    run.clock_error = -run.chooser.choice([2400, 86400])
    run.struck("clock", "set back")


WEIGHTS = {
    error_answer: 24,
    wall: 18,
    bad_front_page: 1.5,
    bad_robots_file: 0.5,
    kill: 5,
    kill_while_mailing: 2,
    max_pages: 4,
    max_size: 3,
    timeout: 1.5,
    max_time: 1,
    mail_server_away: 3,
    mail_deferred: 3,
    mail_reply_lost: 3,
    new_recipient: 2,
    new_recipient_in_mid_run: 2,
    new_query: 1.5,
    new_seed: 2,
    broken_file: 0.5,
    clock_set_back: 1,
}
