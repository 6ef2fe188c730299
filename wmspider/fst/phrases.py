"""Plain phrases as a grammar: each word stands for every form of its lemmas."""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

from wmspider.errors import Message
from wmspider.fst.dela.lines import escape
from wmspider.fst.errors import Malformed, OptionError
from wmspider.fst.languages.hbs.codes import is_known
from wmspider.fst.languages.hbs.lexicon import HbsLexicon
from wmspider.fst.languages.hbs.paradigms import VOWELS
from wmspider.fst.languages.hbs.typed import Meant, as_name, meant_by
from wmspider.fst.languages.word_lists import ListedLemmas
from wmspider.fst.notation.grammar import EMPTY, NOWHERE, Grammar, GraphBuilder, Label
from wmspider.fst.resources import Resources
from wmspider.fst.serbian import latin
from wmspider.text.normalize import normalize_text

_QUOTES = "\"'„“”‚‘’«»‹›"
DASHES = "-‐‑‒–—"
_QUOTE = Label(f"<TOKEN><<^[{_QUOTES}]$>>_f_")
_HYPHEN = [Label("#"), Label(f"<TOKEN><<^[{DASHES}]$>>"), Label("#")]
_ONE_LETTER_WORDS = frozenset("aikosu")
_LONGEST_ACRONYM = 4
ENDINGS = ("a", "u", "e", "i", "om", "em", "ja", "ju", "jem")  # as in SNS-a
_ENDING = Label(f"<WORD><<^({'|'.join(ENDINGS)}|j?[oe]v(a|e|i|o|u|og|om|oj|ih|im)?)$>>")
_TYPED_ENDING = re.compile(rf"(?<=[A-ZČĆŠŽĐЂ-Я]{{2}})-(?:{'|'.join(ENDINGS)}|[ауеи]|[ое]м)\b")
_JOINT = re.compile(r"(?<=[^\W\d_])-([^\W\d_]{3})")  # fewer letters would be an ending


class Gap(Enum):
    """What a phrase has between two tokens."""

    SPACE = auto()  # between words or numbers, where a text may have a hyphen
    CLOSED = auto()  # nothing, and a text may have no space: A1
    OTHER = auto()


class Word(NamedTuple):
    """A token of a phrase, with all that decides what it matches."""

    text: str
    acronym: bool
    alone: bool  # the phrase has no other word that would tell this one from its homonyms
    last: bool
    bare: bool  # the phrase has no diacritics
    gap: Gap  # before it


def read_phrases(phrases: Iterable[str], resources: Resources) -> Grammar:
    written = [normalize_text(phrase) for phrase in ([phrases] if isinstance(phrases, str) else phrases)]
    if not written:
        raise OptionError(Message("the list of phrases is empty"))
    builder = GraphBuilder()
    states: dict[tuple[int, Word], int] = {}  # phrases that start alike share their states
    try:
        for phrase in chain(written, *(_as_one_word(phrase, resources) for phrase in written)):
            state = builder.START
            for word in words_of(phrase, resources):
                if (state, word) not in states:
                    states[state, word] = _link(builder, state, word, resources)
                state = states[state, word]
            builder.link(state, builder.END)
            if phrase[-1] in _QUOTES:
                builder.link(state, builder.END, _QUOTE)
        return Grammar((builder.build("phrases", NOWHERE),))
    except Malformed:
        raise OptionError(Message("there are too many phrases for one job")) from None


def _as_one_word(phrase: str, resources: Resources) -> list[str]:
    """Serbian writes many compounds both ways: auto-put and autoput, e-uprava and euprava."""
    if not isinstance(resources.lemmas, HbsLexicon):
        return []
    closed = _JOINT.sub(lambda joint: joint[1] if joint[1].islower() else joint[0], phrase)
    return [closed] * (closed != phrase)


def words_of(phrase: str, resources: Resources) -> list[Word]:
    """The tokens of a normalized phrase, without its spaces and quotation marks."""
    lexicon = resources.lemmas if isinstance(resources.lemmas, HbsLexicon) else None
    tokens = _tokens(_TYPED_ENDING.sub("", phrase) if lexicon else phrase, resources)
    kept = [at for at, token in enumerate(tokens) if token not in _QUOTES + " "]
    alone, bare = len(kept) == 1, resources.alphabet.is_unaccented(phrase)
    # SAD, the United States, is not a form of "sad", now. But it is in NOVI SAD.
    shouted = phrase.isupper() and sum(token.isalpha() for token in tokens) > 1
    words = []
    for before, at in zip([None, *kept], kept, strict=False):
        token = tokens[at]
        capitals = token.isupper() or bool(lexicon and token[0].isupper() and token[-1].isupper())  # BiH
        acronym = capitals and len(token) <= _LONGEST_ACRONYM and not shouted
        gap = Gap.OTHER if before is None else _gap(tokens[before], token, spaced=at > before + 1)
        words.append(Word(token, acronym, alone, at == kept[-1], bare, gap))
    return words


def _gap(left: str, right: str, *, spaced: bool) -> Gap:
    if not (left.isalnum() and right.isalnum()):
        return Gap.OTHER
    # G17 is also written G 17, but "A 1." and "U 2." start sentences.
    return Gap.CLOSED if not spaced and latin(left).lower() in _ONE_LETTER_WORDS else Gap.SPACE


def _tokens(phrase: str, resources: Resources) -> list[str]:
    if not any(map(str.isalnum, phrase)):
        raise OptionError(Message('the phrase "{phrase}" has no word', phrase=phrase[:40]))
    tokens: list[str] = []
    for part in re.split("([0-9]+)", phrase.replace("{", "[").replace("}", "]")):
        tokens += [part] if _is_number(part) else resources.alphabet.token.findall(part)
    return tokens


def _is_number(token: str) -> bool:
    return token.isascii() and token.isdigit()


def _link(builder: GraphBuilder, source: int, word: Word, resources: Resources) -> int:
    """Link `source` to a new state by `word`."""
    target = builder.state()
    if source != builder.START:
        source = _link_gap(builder, source, word.gap)
    for label in _labels(word, resources):
        builder.link(source, target, label)
    if _takes_hyphen(word, resources):
        before, target = target, builder.state()
        builder.link(before, target)
        builder.chain(before, target, [*_HYPHEN, _ENDING])
    return target


def _link_gap(builder: GraphBuilder, source: int, gap: Gap) -> int:
    """What may stand between two tokens: quotation marks, or a hyphen."""
    target = builder.state()
    builder.link(source, target, Label("#") if gap is Gap.CLOSED else EMPTY)
    if gap is not Gap.CLOSED:
        builder.link(target, target, _QUOTE)
    if gap is not Gap.OTHER:
        builder.chain(source, target, _HYPHEN)
    return target


def _takes_hyphen(word: Word, resources: Resources) -> bool:
    """Whether an ending may follow after a hyphen: MUP-a Srbije, Telenor-u."""
    lexicon = resources.lemmas
    if not (isinstance(lexicon, HbsLexicon) and word.text.isalpha()):
        return False
    return word.acronym or word.text.isupper() or not (word.last or lexicon.is_listed(latin(word.text)))


def _labels(word: Word, resources: Resources) -> list[Label]:
    token = word.text
    if token in DASHES:
        return [EMPTY, *map(Label, DASHES)]
    if _is_number(token):
        return [Label(f"<NB><<^{token}$>>_f_")]
    if not resources.alphabet.is_word(token):
        return [Label(token, exact=True)]
    # The word Niš would also accept the acronym NIS, which its lemma does not.
    is_short_name = isinstance(resources.lemmas, HbsLexicon) and token.istitle() and 1 < len(token) < 4
    labels = [] if is_short_name and not word.acronym else [Label(token)]
    labels += [Label(form, exact=True) for form in _without_hyphen(word, resources)]
    return labels + [
        Label(f"<{escape(lemma, '.,+~:<>!/')}.>") for lemma in dict.fromkeys(chain(*meaning(word, resources)))
    ]


def acronym_forms(word: Word, resources: Resources) -> list[str]:
    """An acronym with an ending and no hyphen: MUPa."""
    lexicon, token = resources.lemmas, word.text
    if not (word.acronym and isinstance(lexicon, HbsLexicon) and len(token) > 1):
        return []
    return [token + ending for ending in ENDINGS]


def _without_hyphen(word: Word, resources: Resources) -> list[str]:
    """MUPa, and a headline's MUPA. But NISU and SADA are words."""
    lexicon, forms = resources.lemmas, acronym_forms(word, resources)
    if not isinstance(lexicon, HbsLexicon) or len(word.text) < 3 or not forms:
        return forms
    is_closed = latin(word.text)[-1].lower() not in VOWELS
    capitals = [word.text.upper() + ending for ending in ("A", "U", "OM") if is_closed]
    return forms + [form for form in capitals if not any(map(is_known, lexicon.read(form)[0]))]


def meaning(word: Word, resources: Resources) -> Meant:
    """The lemmas whose forms `word` stands for."""
    built_in, token = resources.lemmas, word.text
    if isinstance(built_in, HbsLexicon):
        if word.acronym:
            return as_name(built_in, token, last=word.last)
        lemmas, possessives = meant_by(built_in, token, alone=word.alone, last=word.last, bare=word.bare)
    else:
        assert isinstance(built_in, ListedLemmas)
        if word.acronym:  # the longer ones are also written as names: Nato, Fifa
            is_name = len(token) == _LONGEST_ACRONYM and not built_in.is_word(token)
            return Meant([token.capitalize()] * is_name, [])
        is_name = word.alone and token[0].isupper()
        lemmas, possessives = (
            [lemma for lemma in built_in.lemmas(token) if lemma[0].isupper() or not is_name],
            [],
        )
    for lexicon in resources.dictionaries.dela:
        entries = lexicon.read(token)[0]
        lemmas += [entry.lemma for entry in entries if resources.alphabet.accepts(token, entry.form)]
    return Meant(list(dict.fromkeys(lemmas)), list(dict.fromkeys(possessives)))
