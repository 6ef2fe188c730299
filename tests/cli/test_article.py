import json

from tests.extract.article.pages import BODY, COMMENTS, LEAD, STORY, TEXT, TITLE


def rows(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_each_input_gets_a_line_in_order_also_one_that_cannot_be_read(workspace, site):
    site.pages["/vest?utm_source=x"] = (
        f"<h1>{TITLE}</h1><p>Piše: Ana Lipić | 28.12.2026.</p><div>{BODY}</div>"
        f"<div id=comments>{COMMENTS[0]}</div>"
    )
    (workspace.path / "note.txt").write_text(LEAD, "utf-8")
    address = f"{site.url}/vest?utm_source=x"
    result = workspace.run("wmspider", "article", address, "gone.html", "note.txt")
    page, gone, note = rows(result)
    assert page == {
        "source": address,
        "is_article": True,
        "url": f"{site.url}/vest",
        "title": TITLE,
        "published": "2026-12-28",
        "authors": ["Ana Lipić"],
        "text": "\n".join(TEXT),
        "comments": COMMENTS[0],
        "partial": False,
        "next_page": None,
        "obstacle": None,
    }
    assert (gone["is_article"], "gone.html" in gone["error"], result.code) == (False, True, 1)
    assert (note["is_article"], note["text"], note["published"]) == (True, LEAD, None)


def test_the_selectors_of_a_job_correct_the_roles(workspace, site):
    workspace.job(url=site.url, article={"furniture": "p:last-child"})
    result = workspace.run("wmspider", "article", "--job", "news", "--blocks", "-", stdin=f"<html>{STORY}")
    assert [block["role"] for block in rows(result)[0]["blocks"]] == ["title", *["body"] * 3, "furniture"]
