"""Plain phrases as a grammar: each word stands for every form of its lemmas."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from wmspider.fst.dela.lines import escape
from wmspider.fst.errors import Malformed, OptionError
from wmspider.fst.languages.names import nominatives, possessives
from wmspider.fst.notation.grammar import EMPTY, NOWHERE, Grammar, GraphBuilder, Label
from wmspider.fst.resources import Resources
from wmspider.fst.serbian import SerbianAlphabet, latin
from wmspider.text.normalize import normalize_text

_QUOTES = "\"'„“”‚‘’«»‹›"
_DASHES = "-‐‑‒–—"
_QUOTE = Label(f"<TOKEN><<^[{_QUOTES}]$>>_f_")
_LONGEST_ACRONYM = 4
_ENDINGS = ("a", "u", "e", "i", "om", "em", "ja", "ju", "jem")  # as in SNS-a
_ENDING = Label(f"<WORD><<^({'|'.join(_ENDINGS)}|j?[oe]v(a|e|i|o|u|og|om|oj|ih|im)?)$>>")
_TYPED_ENDING = re.compile(rf"(?<=[A-ZČĆŠŽĐЂ-Я]{{2}})-(?:{'|'.join(_ENDINGS)}|[ауеи]|[ое]м)\b")


class _Word(NamedTuple):
    """A token of a phrase, with all that decides what it matches."""

    text: str
    acronym: bool
    alone: bool  # the phrase has no other word that would tell this one from its homonyms
    last: bool
    bare: bool  # the phrase has no diacritics


def read_phrases(phrases: Iterable[str], resources: Resources) -> Grammar:
    written = [normalize_text(phrase) for phrase in ([phrases] if isinstance(phrases, str) else phrases)]
    if not written:
        raise OptionError("the list of phrases is empty")
    builder = GraphBuilder()
    states: dict[tuple[int, _Word], int] = {}  # phrases that start alike share their states
    try:
        for phrase in written:
            state = builder.START
            for word in _words(phrase, resources):
                if (state, word) not in states:
                    states[state, word] = _link(builder, state, word, resources)
                state = states[state, word]
            builder.link(state, builder.END)
            if phrase[-1] in _QUOTES:
                builder.link(state, builder.END, _QUOTE)
        return Grammar((builder.build("phrases", NOWHERE),))
    except Malformed:
        raise OptionError("there are too many phrases for one job") from None


def _words(phrase: str, resources: Resources) -> list[_Word]:
    tokens = _tokens(_TYPED_ENDING.sub("", phrase) if _declines(resources) else phrase, resources)
    alone, bare = len(tokens) == 1, resources.alphabet.is_unaccented(phrase)
    # SAD, the United States, is not a form of "sad", now. But it is in NOVI SAD.
    shouted = phrase.isupper() and sum(token.isalpha() for token in tokens) > 1
    return [
        _Word(token, token.isupper() and len(token) <= _LONGEST_ACRONYM and not shouted, alone, last, bare)
        for token, last in zip(tokens, [False] * (len(tokens) - 1) + [True], strict=True)
    ]


def _declines(resources: Resources) -> bool:
    return resources.lemmas is not None and resources.lemmas.declines_names


def _tokens(phrase: str, resources: Resources) -> list[str]:
    if not any(map(str.isalnum, phrase)):
        raise OptionError(f'the phrase "{phrase[:40]}" has no word')
    tokens: list[str] = []
    for part in re.split("([0-9]+)", phrase.replace("{", "[").replace("}", "]")):
        tokens += [part] if _is_number(part) else resources.alphabet.token.findall(part)
    return [token for token in tokens if token not in _QUOTES + " "]


def _is_number(token: str) -> bool:
    return token.isascii() and token.isdigit()


def _link(builder: GraphBuilder, source: int, word: _Word, resources: Resources) -> int:
    """Link `source` to a new state by `word`. Inside a phrase quotation marks may come first."""
    target = builder.state()
    if source != builder.START:
        before, source = source, builder.state()
        builder.link(before, source)
        builder.link(source, source, _QUOTE)
    for label in _labels(word, resources):
        builder.link(source, target, label)
    if _takes_hyphen(word, resources):
        before, target = target, builder.state()
        builder.link(before, target)
        builder.chain(before, target, [Label("#"), Label(f"<TOKEN><<^[{_DASHES}]$>>"), Label("#"), _ENDING])
    return target


def _takes_hyphen(word: _Word, resources: Resources) -> bool:
    """Whether an ending may follow after a hyphen: MUP-a Srbije, Telenor-u."""
    if not (_declines(resources) and resources.lemmas and word.text.isalpha()):
        return False
    return word.text.isupper() or not (word.last or resources.lemmas.is_listed(latin(word.text)))


def _labels(word: _Word, resources: Resources) -> list[Label]:
    token = word.text
    if token in _DASHES:
        return [EMPTY, *map(Label, _DASHES)]
    if _is_number(token):
        return [Label(f"<NB><<^{token}$>>_f_")]
    if not resources.alphabet.is_word(token):
        return [Label(token, exact=True)]
    labels = [Label(token)]
    if word.acronym and _declines(resources) and len(token) > 1:
        labels += [Label(token + ending, exact=True) for ending in _ENDINGS]
    lemmas = dict.fromkeys(_lemmas(word, resources))
    return labels + [Label(f"<{escape(lemma, '.,+~:<>!/')}.>") for lemma in lemmas]


def _lemmas(word: _Word, resources: Resources) -> list[str]:
    built_in, token = resources.lemmas, word.text
    assert built_in
    folded = resources.alphabet.fold(token)
    if word.acronym:  # the longer ones are also written as names: Nato, Fifa
        return [folded.capitalize()] * (len(token) == _LONGEST_ACRONYM and not built_in.is_word(folded))
    spellings = _spellings(word, resources)
    # Most restored spellings are no words, and only stand for a name as they are.
    words = [folded, *filter(built_in.is_listed, spellings[1:])]
    lemmas = [lemma for spelling in words for lemma in built_in.meant_by(spelling)]
    if word.alone and token[0].isupper():
        lemmas = [lemma for lemma in lemmas if lemma[0].isupper()]
    if built_in.declines_names:
        names = [spelling.capitalize() for spelling in spellings]
        lemmas += names
        if token[0].isupper() and not word.alone:  # it may be typed in another case: Donalda Trampa
            lemmas += nominatives(names[0])
        if word.last and (token[0].isupper() or not built_in.is_word(folded)):
            lemmas += [adjective for name in names for adjective in possessives(name)]
    for lexicon in resources.dictionaries.dela:
        entries = lexicon.read(token)[0]
        lemmas += [entry.lemma for entry in entries if resources.alphabet.accepts(token, entry.form)]
    return lemmas


def _spellings(word: _Word, resources: Resources) -> list[str]:
    """The word in Latin, and what it may be with diacritics. "Vucic" is Vučić, but "sto" is not "što"."""
    alphabet, built_in = resources.alphabet, resources.lemmas
    folded = alphabet.fold(word.text)
    if not (isinstance(alphabet, SerbianAlphabet) and built_in and (word.bare or "dj" in folded.lower())):
        return [folded]
    is_name = folded[0].isupper()
    spellings = alphabet.restorations(word.text, plain_d=is_name and not built_in.is_listed(folded))
    if is_name or not built_in.is_word(folded):
        return spellings
    return [folded] if word.alone else [folded, *filter(built_in.is_listed, spellings[1:])]
