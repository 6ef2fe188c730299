"""Plain phrases as a grammar: each word stands for every form of its lemmas."""

from __future__ import annotations

from collections.abc import Iterable

from wmspider.fst.alphabet import Alphabet
from wmspider.fst.errors import Malformed, OptionError
from wmspider.fst.grammar import NOWHERE, Grammar, GraphBuilder, Label
from wmspider.fst.dela import escape
from wmspider.fst.normalize import normalize_text
from wmspider.fst.resources import Resources

_QUOTES = "\"'„“”‚‘’«»‹›"
_DASHES = "-‐‑‒–—"


def read_phrases(phrases: Iterable[str], resources: Resources) -> Grammar:
    builder, alphabet = GraphBuilder(), resources.alphabet
    written = [normalize_text(phrase) for phrase in ([phrases] if isinstance(phrases, str) else phrases)]
    if not written:
        raise OptionError("the list of phrases is empty")
    try:
        states: dict[tuple[int, str], int] = {}  # phrases that start alike share their states
        for phrase in written:
            if not any(map(str.isalnum, phrase)):
                raise OptionError(f'the phrase "{phrase[:40]}" has no word')
            state = builder.START
            for token in _tokens(phrase, alphabet):
                if (state, token) not in states:
                    states[state, token] = builder.state()
                    for label in _labels(token, resources):
                        builder.link(state, states[state, token], label)
                state = states[state, token]
            builder.link(state, builder.END)
        return Grammar((builder.build("phrases", NOWHERE),))
    except Malformed:
        raise OptionError("there are too many phrases for one job") from None


def _tokens(phrase: str, alphabet: Alphabet) -> list[str]:
    return [
        token for token in alphabet.token.findall(phrase.replace("{", "[").replace("}", "]")) if token != " "
    ]


def _labels(token: str, resources: Resources) -> list[Label]:
    if token in _QUOTES:
        return [Label("<E>"), *map(Label, _QUOTES)]
    if token in _DASHES:
        return [Label("<E>"), *map(Label, _DASHES)]
    if not resources.alphabet.is_word(token):
        return [Label(token, exact=True)]
    assert resources.lemmas
    word = resources.alphabet.fold(token)
    lemmas = resources.lemmas.lemmas(word)
    lemmas += [entry.lemma for lexicon in resources.dictionaries.dela for entry in lexicon.read(token)[0]]
    if word[0].isupper():
        lemmas = [lemma for lemma in lemmas if lemma[:1].isupper()]
    return [Label(token), *(Label(f"<{escape(lemma, '.,+~:<>!/')}.>") for lemma in dict.fromkeys(lemmas))]
