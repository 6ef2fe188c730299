import random
import shutil

import pytest

from tests.conftest import missing
from tests.support.site import page


@pytest.mark.parametrize(("limit", "cause"), [(500_000, "free space"), (2_500_000, "File too large")])
def test_nothing_is_lost_when_the_store_or_a_saved_page_cannot_grow(workspace, site, mail, limit, cause):
    if not shutil.which("prlimit"):
        missing("prlimit")
    noise = random.Random(1).randbytes
    site.pages = {
        f"/{n}": page(f"Tadić je rekao w{n}x.") + f"<!--{noise(20_000).hex()}-->" for n in range(20)
    }
    site.pages["/7"] += " " * 3_000_000
    site.pages["/"] = page(links=list(site.pages))
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    workspace.job(url=site.url, alarm={"email": "desk@example.org", "location": "saved"})

    cramped = workspace.run("prlimit", f"--fsize={limit}", "scrapy", "crawl", "monitor", "-a", "job=news")
    assert cause in cramped.log and "Traceback" not in cramped.log
    assert workspace.crawl().code == 0
    assert [mail.text().count(f"w{n}x") for n in range(20)] == [1] * 20
    saved = sorted(path.read_text(encoding="utf-8") for path in workspace.path.glob("saved/*.html"))
    assert saved == sorted(site.pages[f"/{n}"] for n in range(20))
