"""The demo outlets' text. All of it is invented."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from wmspider.fst.serbian import cyrillic


class Article(NamedTuple):
    section: str
    slug: str
    title: str
    paragraphs: tuple[str, ...]
    author: str | None = None


class Outlet(NamedTuple):
    """`lag` is how many minutes after the first outlet's its opening articles came out."""

    name: str
    lag: int
    opening: tuple[Article, ...]


SECTIONS = {
    "politika": "Politika",
    "privreda": "Privreda",
    "kultura": "Kultura",
    "sport": "Sport",
    "forum": "Forum",
}

_WIRE = (
    "Banka Morava od marta odobrava kredite voćarima, sa rokom otplate do sedam godina.",
    "Zahtev se podnosi u bilo kojoj ekspozituri, a odgovor stiže za pet radnih dana. "
    "Za manje iznose ne traže se ni hipoteka ni žiranti.",
    "Proizvođači kažu da je ponuda stigla u pravo vreme, jer su mnogi odložili nabavku mašina.",
)
EDITED = Article(
    "privreda",
    "provizije",
    "Građani se žale na provizije",
    (
        "Udruženje potrošača primilo je tokom jeseni više od dve stotine pritužbi.",
        "Najviše pritužbi odnosi se na Banku Morava. Udruženje traži da se cenovnici objave na jednom mestu.",
    ),
    "Redakcija",
)
EDIT = ("Banku Morava", "jednu domaću banku")
DELETED = Article(
    "privreda",
    "strajk-upozorenja",
    "Šalteri zatvoreni na sat vremena",
    (
        "Zaposleni u Banci Morava stupili su jutros u štrajk upozorenja.",
        "Sindikat traži veće plate i isplatu zaostalog regresa. Pregovori su zakazani za četvrtak.",
    ),
    "Dopisništvo",
)

_NOVINE = (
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
    Article("privreda", "krediti-za-vocare", "Novi krediti za voćare", _WIRE, "Probna agencija"),
)
_GLASNIK = (
    Article("privreda", "lakse-do-hladnjace", "Lakše do hladnjače", _WIRE[:2], "Probna agencija"),
    EDITED,
    DELETED,
    Article("privreda", "oglas", "Oglas: posao na šalteru", ("Banka Morava traži dva blagajnika.",)),
    Article("sport", "regata", "Regata na Moravi", ("Reka Morava ugostila je u subotu stotinu čamaca.",)),
)
_VESNIK = (
    Article("privreda", "dobra-vest", "Добра вест за село", tuple(map(cyrillic, _WIRE)), "Пробна агенција"),
    Article(
        "privreda",
        "vozaci",
        "Аутобуси поново возе",
        ("Возачи су после три дана прекинули штрајк, пошто им је исплаћена зарада за новембар.",),
        "Редакција",
    ),
)

# By the name of each one's job.
OUTLETS = {
    "demo": Outlet("Probne novine", 0, _NOVINE),
    "glasnik": Outlet("Probni glasnik", 25, _GLASNIK),
    "vesnik": Outlet("Пробни весник", 70, _VESNIK),
}

_PLACES = ("Nišu", "Subotici", "Čačku", "Užicu", "Vranju", "Somboru", "Kraljevu", "Zaječaru", "Šapcu")
_EVENTS = (
    ("Otvoren novi most u {}", "Most u {} pustio je u saobraćaj Boris Tadić, uz zvuke trubača."),
    ("Studenti u {} dobili dom", "Studenti u {} razgovarali su sa predsednikom Srbije o stipendijama."),
    ("Berba u {} počela ranije", "Voćari u {} pokazali su Tadiću novu hladnjaču."),
    ("Pozorište u {} slavi jubilej", "Na premijeri u {} pročitano je pismo Borisa Tadića."),
    ("Nova ekspozitura u {}", "Šalteri Banke Morava u {} rade od ponedeljka."),
    ("Sneg u {} nije omeo nastavu", "Škole u {} rade po uobičajenom rasporedu."),
)


def later() -> Iterator[Article]:
    """What the first outlet publishes next, without end."""
    for number in itertools.count(1):
        title, text = _EVENTS[(number - 1) % len(_EVENTS)]
        place = _PLACES[(number - 1) % len(_PLACES)]
        paragraph = f"{text.format(place)} Ovo je {number}. vest dana."
        yield Article("politika", f"vest-{number}", title.format(place), (paragraph,))
