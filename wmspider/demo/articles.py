"""The demo site's text. All of it is invented."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple


class Article(NamedTuple):
    section: str
    slug: str
    title: str
    paragraphs: tuple[str, ...]


SECTIONS = {"politika": "Politika", "kultura": "Kultura", "sport": "Sport", "forum": "Forum"}

OPENING = (
    Article(
        "politika",
        "razgovori-u-briselu",
        "Tadić: Razgovori se nastavljaju u martu",
        (
            "Predsednik Srbije Boris Tadić doputovao je jutros u Brisel na dvodnevne razgovore.",
            "Posle sastanka sa Borisom Tadićem domaćini su najavili nov susret za 1. mart. "
            "Delegacija se u Beograd vraća sutra uveče.",
        ),
    ),
    Article(
        "politika",
        "budzet-za-puteve",
        "Usvojen budžet za lokalne puteve",
        ("Odbornici su posle duge rasprave izglasali plan obnove četrdeset kilometara puteva.",),
    ),
    Article(
        "kultura",
        "otvorena-biblioteka",
        "Отворена обновљена библиотека",
        (
            "Читаоница је после две године радова поново примила посетиоце.",
            "Ученици су Борису Тадићу поклонили збирку својих песама. "
            "Прва чланска карта издата је на име председника Србије.",
        ),
    ),
    Article(
        "kultura",
        "sajam-knjiga",
        "Sajam knjiga produžen do nedelje",
        ("Zbog velikog interesovanja štandovi ostaju otvoreni još dva dana.",),
    ),
    Article(
        "sport",
        "pobeda-u-gostima",
        "Pobeda u gostima",
        ("Gol odluke pao je u 88. minutu, posle dodavanja Dušana Tadića.",),
    ),
    Article(
        "forum",
        "guzva-u-centru",
        "Gužva u centru",
        (
            "zna li neko zasto je most zatvoren od jutros?",
            "kazu da cekaju Tadica, idi okolo preko nasipa",
        ),
    ),
)

_PLACES = ("Nišu", "Subotici", "Čačku", "Užicu", "Vranju", "Somboru", "Kraljevu", "Zaječaru", "Šapcu")
_EVENTS = (
    ("Otvoren novi most u {}", "Most u {} pustio je u saobraćaj Boris Tadić, uz zvuke trubača."),
    ("Studenti u {} dobili dom", "Studenti u {} razgovarali su sa predsednikom Srbije o stipendijama."),
    ("Berba u {} počela ranije", "Voćari u {} pokazali su Tadiću novu hladnjaču."),
    ("Pozorište u {} slavi jubilej", "Na premijeri u {} pročitano je pismo Borisa Tadića."),
    ("Sneg u {} nije omeo nastavu", "Škole u {} rade po uobičajenom rasporedu."),
)


def later() -> Iterator[Article]:
    """What the site publishes next, without end."""
    for number in itertools.count(1):
        title, text = _EVENTS[(number - 1) % len(_EVENTS)]
        place = _PLACES[(number - 1) % len(_PLACES)]
        paragraph = f"{text.format(place)} Ovo je {number}. vest dana."
        yield Article("politika", f"vest-{number}", title.format(place), (paragraph,))
