"""Real runs and a real scheduler, while the job's file and the mail settings change."""

from tests.scheduler.conftest import ended, start
from tests.support.site import page
from tests.support.waiting import eventually
from wmspider.store.delivery import outbox

OLD, NEW = "old@example.org", "new@example.org"


def heard(mail, address):
    mine = (message for message in mail.messages if message["To"] == address)
    return "".join(message.get_body(("plain",)).get_content() for message in mine)


def test_a_run_tells_the_new_recipient_what_it_finds_after_an_edit(workspace, site, mail):
    def edit(request):
        workspace.job(url=site.url, alarm={"email": NEW})
        return page("Tadić je rekao kasnije.")

    site.pages = {"/": page(links=["/a"]), "/a": edit}
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    workspace.job(url=site.url, alarm={"email": OLD})
    assert workspace.crawl().code == 0
    assert mail.recipients == [[NEW]] and "kasnije" in mail.text()


def test_the_scheduler_gives_a_new_job_nothing_of_a_deleted_one(workspace, site, mail):
    site.pages = {"/": page("Tadić je rekao tajnu.")}
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    mail.refuse[OLD] = "451 later"
    path = workspace.job(url=site.url, alarm={"email": OLD})
    server = start(workspace, "serve")
    with workspace.store() as store:
        ended(store, "news")
        path.unlink()
        eventually(lambda: "news: removed" in server.log())
        site.pages["/"] = page("Tadić je rekao tajnu.", "Tadić je rekao novost.")
        workspace.job(url=site.url, interval="1s", alarm={"email": NEW})
        eventually(lambda: "novost" in heard(mail, NEW) and not outbox.backlog(store))
    assert "tajnu" not in mail.text()
    assert "cancelled" in workspace.run("wmspider", "status", "news").out


def test_a_scheduled_job_collects_with_no_mail_server_and_mails_later(workspace, site, mail):
    site.pages = {"/": page("Tadić je rekao jedan.")}
    workspace.job(url=site.url, alarm={"email": NEW})
    server = start(workspace, "serve")
    with workspace.store() as store:
        [run] = ended(store, "news")
        assert (run.state, run.counts.mentions, outbox.backlog(store)["news"].waiting) == ("done", 1, 1)
    eventually(lambda: "set WMSPIDER_SMTP_URL" in server.log())
    server.terminate()
    server.wait()
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    assert workspace.run("wmspider", "retry", "news").code == 0
    assert heard(mail, NEW).count("rekao jedan") == 1
