"""Pieces of made-up news pages."""

import json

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


def linked(data):
    return f"<script type=application/ld+json>{json.dumps(data)}</script>"


STORIES = {
    "semantic": f"<main><article><header><h1>{TITLE}</h1></header><div>{BODY}</div></article>{{}}</main>",
    "flat": f"<div>{STORY}{{}}</div>",
    "bare divs": f"<div><div><h1>{TITLE}</h1><div>{BODY}</div></div>{{}}</div>",
    "table": f"<title>{TITLE}</title><table><tr><td><b>{TITLE}</b><br><br>{'<br><br>'.join(TEXT)}"
    f"<td>{{}}</table>",
    "a wrapper for each paragraph": f"<h1>{TITLE}</h1>"
    f"<div>{each('<div><div>{}</div></div>', TEXT)}</div>{{}}",
    "misleading wrappers": f"<form><h1>{TITLE}</h1><div class='sidebar-layout komentar'>{BODY}"
    f"</div>{{}}</form>",
}


TEASERS = {
    "cards": each("<div><h3><a href={}>{}</a></h3><p>{}</p></div>", OTHERS),
    "cards with a section and a date": each(
        "<div><a href=/sport>Sport</a><h3><a href={}>{}</a></h3><small>1.2.2026.</small><p>{}</p></div>",
        OTHERS,
    ),
    "linked cards": each("<a href={}><h3>{}</h3><p>{}</p></a>", OTHERS),
    "side by side": f"<div>{each('<h4><a href={}>{}</a></h4><p>{}</p>', OTHERS)}</div>",
    "line breaks": f"<div>{each('<a href={}>{}</a><br>{}<br><br>', OTHERS)}</div>",
    "definitions": f"<dl>{each('<dt><a href={}>{}</a><dd>{}', OTHERS)}</dl>",
    "run in": f"<ul>{each('<li><a href={}>{}</a> – {}', OTHERS)}</ul>",
    "read more": each("<div><h3>{1}</h3><p>{2}</p><a href={0}>Opširnije »</a></div>", OTHERS),
    "read more in the excerpt": each("<div><h3>{1}</h3><p>{2} <a href={0}>Опширније</a></p></div>", OTHERS),
    "rows": f"<table>{each('<tr><td><a href={}>{}</a><td>{}', OTHERS)}</table>",
}
DISCUSSIONS = {
    "an id": f"<ol id=comments>{each('<li><b>Gost</b><p>{}</p>', COMMENTS)}</ol>",
    "a class": each("<div class=komentar-citaoca><div>{}</div></div>", COMMENTS),
    "microdata": each("<div itemprop=comment><p>{}</p></div>", COMMENTS),
    "a heading": f"<h3>Komentari (2)</h3>{each('<div><i>Gost</i><p>{}</p></div>', COMMENTS)}",
    "a label in Cyrillic": f"<div><div>2 коментара</div>{each('<div><div>{}</div></div>', COMMENTS)}</div>",
}
