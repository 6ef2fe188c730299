"""What an element's tag, classes and ARIA role say of its content.

The words are those that web designers commonly use, in English, Serbian and a few other languages.
Marks are bits of a plain integer, since they are combined for every element of every page.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Final

from wmspider.extract.outline import Attributes

FURNITURE: Final = 1 << 0
RELATED: Final = 1 << 1
COMMENT: Final = 1 << 2
CAPTION: Final = 1 << 3
BYLINE: Final = 1 << 4
DATE: Final = 1 << 5
ASIDE: Final = 1 << 6
HIDDEN: Final = 1 << 7
PAYWALL: Final = 1 << 8
LEAD: Final = 1 << 9
TITLE: Final = 1 << 10
LIVE: Final = 1 << 11
MEDIA: Final = 1 << 12
EMBED: Final = 1 << 13
NOT_BODY: Final = FURNITURE | RELATED | COMMENT | CAPTION | BYLINE | DATE | ASIDE | HIDDEN

# A word that ends in `*` stands for every word that begins so, and one that begins with it for every ending.
_WORDS: Final = {
    FURNITURE: """nav navbar navigation* *menu breadcrumb* *footer masthead toolbar pagination pager paging
        share* sharing social* follow newsletter* signup subscribe subscription* cta donat* login register
        ad ads adv advert* adslot adunit dfp sponsor* promo promos promotion* banner* baner* reklam* werbung
        anzeige publicidad cookie* consent gdpr modal popup dialog overlay tooltip dropdown tags
        tagovi taglist topics keywords disclaimer disclosure copyright legal feedback rating poll anketa
        button btn print search toc controls skip podeli* podijeli* meni podnozje actions
        outbrain taboola nocontent survey whatsapp""",
    RELATED: """related* *related recommend* recirc* teaser* trending popular* mostread readmore readnext
        suggest* similar crosslink* upnext povezan* slicn* srodn* procitaj* najcitanij* najnovij* preporuc*
        preporuk* izdvaja* vezan* relacionad* correlat* verwandt* empfehl*""",
    COMMENT: """comment comments commentlist commentbox commento* disqus* komentar* kommentare komentari
        comentario* commentaires replies reply respond discussion""",
    CAPTION: "*caption captions credit credits legend legenda bildunterschrift gallery galerija"
    " slideshow carousel slider",
    BYLINE: """byline* author authors authorbox authorname autor autori autoren autores auteur potpis novinar
        writer bio contributor* username poster postprofile userinfo""",
    DATE: "date datum dateline datetime pubdate timestamp published time vreme vrijeme fecha meta metadata",
    ASIDE: "sidebar* aside rail widget widgets",
    PAYWALL: "paywall* regwall piano paid premium locked subscriber* pretplat* zakljucan*",
    LEAD: """lead lede leadtext standfirst intro introduction subtitle subheadline subhead dek deck summary
        abstract excerpt perex chapo ingress uvod* lid podnaslov vorspann entradilla spot""",
    MEDIA: "img image images photo* picture* media video* lightbox foto* slika slike bild",
    TITLE: "title headline naslov",
    LIVE: "live liveblog* ticker liveticker uzivo",
}
_EXACT: Final = {word: mark for mark, words in _WORDS.items() for word in words.split() if "*" not in word}
_AFFIXES: Final = [
    (
        mark,
        tuple(word[:-1] for word in words.split() if word.endswith("*")),
        tuple(word[1:] for word in words.split() if word.startswith("*")),
    )
    for mark, words in _WORDS.items()
]
_PHRASES: Final = {
    **dict.fromkeys(["read more", "read next", "read also", "also read", "see also", "most read"], RELATED),
    **dict.fromkeys(["more stories", "more news", "more from", "link list", "latest news"], RELATED),
    **dict.fromkeys(["sign up", "sr only", "screen reader", "visually hidden"], FURNITURE),
    **dict.fromkeys(["video player", "audio player", "media player"], FURNITURE),
    **dict.fromkeys(["social embed", "embed social", "media embed", "media text"], EMBED),
    **dict.fromkeys(["photo source", "image source", "image description", "foto potpis"], CAPTION),
}
_PAIRS: Final = {tuple(phrase.split()): mark for phrase, mark in _PHRASES.items()}
_TAGS: Final = {
    **dict.fromkeys(["nav", "footer", "form", "button", "select", "menu", "dialog", "textarea"], FURNITURE),
    **dict.fromkeys(["label", "search", "video", "audio", "text"], FURNITURE),
    "aside": ASIDE,
    "figcaption": CAPTION,
    "address": BYLINE,
    "time": DATE,
}
_ARIA: Final = {
    **dict.fromkeys(["navigation", "contentinfo", "banner", "dialog", "alertdialog", "menu"], FURNITURE),
    **dict.fromkeys(["button", "search", "toolbar", "tooltip"], FURNITURE),
    "complementary": ASIDE,
    "comment": COMMENT,
}
_NAMING: Final = frozenset({"class", "id", "itemprop", "data-testid", "data-component"})
_SUBHEADINGS: Final = frozenset({"h2", "h3", "h4"})
_MAX_NAMES: Final = 300
_WORD: Final = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Such classes tell an element's subject or state, not what it is.
_SUBJECTS: Final = ("tag-", "category-", "topic-", "format-", "status-")
_STATES: Final = frozenset({"has", "with", "without", "no", "not", "enable", "disable", "show", "hide"})
_UNSEEN: Final = re.compile(r"display\s*:\s*none")


def marks_of(tag: str, attributes: Attributes) -> int:
    marks = _TAGS.get(tag) or (_names_marks(tag[:_MAX_NAMES]) if "-" in tag else 0)
    for name, value in attributes.items():
        if name in _NAMING:
            # A subheading's id may be made of its own words.
            if name != "id" or tag not in _SUBHEADINGS or value.count("-") < 2:
                marks |= _names_marks(value[:_MAX_NAMES])
        elif name == "role":
            marks |= _ARIA.get(value, 0)
        elif name == "hidden" or (name == "style" and _UNSEEN.search(value)):
            marks |= HIDDEN
    return marks


@lru_cache(maxsize=8192)
def _names_marks(names: str) -> int:
    marks = 0
    for name in names.split():
        marks |= _name_marks(name)
    return marks


@lru_cache(maxsize=8192)
def _name_marks(name: str) -> int:
    if name.startswith(_SUBJECTS) or ":" in name or "[" in name:
        return 0
    marks, previous = 0, ""
    for word in map(str.lower, _WORD.findall(name)):
        if word in _STATES:
            break
        marks |= _word_marks(word) | _PAIRS.get((previous, word), 0)
        previous = word
    return marks & ~FURNITURE & ~MEDIA if marks & EMBED else marks


@lru_cache(maxsize=8192)
def _word_marks(word: str) -> int:
    if word in _EXACT or len(word) < 4:
        return _EXACT.get(word, 0)
    for mark, starts, ends in _AFFIXES:
        if word.startswith(starts) or word.endswith(ends):
            return mark
    return 0
