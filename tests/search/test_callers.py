"""A crawl, `locate --job`, `search` and the workbench find the same matches in any text."""

import html
import json
import random

import pytest

from wmspider.web.workbench import trial

WORDS = ["Boris", "Tadić", "Тадићу", "TADIĆA", "Tadic\u0301em", "TadiÄ‡", "je", "a,b.N", "x"]
GLUE = [*" " * 12, *".,{}\x01\x03\x1f\x7f\x93\u00ad\u00a0\u200b\u034f\u0301\ufeff\t", "{S}", "  ", "&"]


def block(dice, number):
    words = [dice.choice(WORDS) for _ in range(dice.randint(1, 8))]
    cut = [word[:2] + dice.choice(GLUE) + word[2:] if dice.random() < 0.3 else word for word in words]
    name = "".join("abcdefghij"[int(digit)] for digit in str(number))  # so that no two sentences are one
    return "".join(word + dice.choice(GLUE) for word in cut).replace(". ", ", ") + f" kod{name}"


@pytest.mark.parametrize("language", [None, "sr"])
def test_every_caller_finds_the_same(workspace, site, language):
    dice = random.Random(13)
    blocks = [block(dice, number) for number in range(250)]
    site.pages["/"] = "".join(f"<p>{html.escape(text)}</p>" for text in blocks)
    path = workspace.job(url=site.url, query="(Boris + <E>) <<^Tadić>>", language=language)

    def key(row):
        return row["left"][-5:].split()[-1:], row["match"], row["right"][:5].split()[:1]

    def printed(*command):
        return list(
            map(key, map(json.loads, workspace.run("wmspider", *command, "--jsonl").out.splitlines()))
        )

    crawled = [key(mention) for mention in workspace.crawl().items[0]["mentions"]]
    assert len(crawled) > 100
    assert printed("locate", "--job", "news", site.url) == crawled
    assert printed("search", "news") == crawled
    with workspace.store() as store:
        stored = trial.Target("pages", "news", store.url.render_as_string(hide_password=False))
    for target in (trial.Target("text", "\n".join(blocks), ""), stored):
        outcome = trial.try_query(path.read_text(encoding="utf-8"), path, workspace.home, (), target)
        assert [
            key({name: getattr(each, name) for name in ("left", "match", "right")}) for each in outcome.found
        ] == crawled
