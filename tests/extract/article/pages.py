"""Pieces of made-up news pages."""

from wmspider.extract import extract
from wmspider.extract.article import Role, read_article

SITE = "http://glasnik.example"
URL = f"{SITE}/vesti/1234/most-na-moravi-otvoren"
TITLE = "Novi most na Moravi otvoren je za saobraćaj"
MENU = "".join(f"<li><a href=/{name}>{name}</a>" for name in ("Politika", "Sport", "Kultura"))


def paragraph(subject):
    return (
        f"{subject} je tema o kojoj su odbornici raspravljali do kasno uveče, a odluka će biti doneta "
        "na sledećoj sednici skupštine, kako je rečeno novinarima."
    )


TEXT = [paragraph(f"Tačka {number}") for number in range(4)]
LEAD = paragraph("Uvod")
COMMENTS = [paragraph("Primedba"), "Svaka čast"]
# The link, headline and excerpt of other articles.
OTHERS = [
    (f"/vesti/{n}/druga", f"Druga vest pod brojem {n} iz našeg kraja", paragraph(f"Vest {n}"))
    for n in range(3)
]


def each(template, items):
    return "".join(
        template.format(*item) if isinstance(item, tuple) else template.format(item) for item in items
    )


BODY = each("<p>{}</p>", TEXT)
STORY = f"<h1>{TITLE}</h1>{BODY}"


def read(markup, url=URL, hint=None, selectors=None, **options):
    body = f"<!doctype html><meta charset=utf-8>{markup}".encode()
    return read_article(extract(body, url=url, content_type="text/html", **options), url, hint, selectors)


def text(article):
    return article.texts(Role.LEAD, Role.BODY)


def role_of(article, words):
    return next(
        role for block, role in zip(article.blocks, article.roles, strict=True) if words in block.text
    )


def target_of(article, words):
    return next(article.targets.get(at) for at, block in enumerate(article.blocks) if words in block.text)
