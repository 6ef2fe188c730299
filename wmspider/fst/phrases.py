"""Plain phrases as a grammar: each word stands for every form of its lemmas."""

from __future__ import annotations

import re
from collections.abc import Iterable

from wmspider.fst.dela import escape
from wmspider.fst.errors import Malformed, OptionError
from wmspider.fst.grammar import EMPTY, NOWHERE, Grammar, GraphBuilder, Label
from wmspider.fst.normalize import normalize_text
from wmspider.fst.resources import Resources

_QUOTES = "\"'„“”‚‘’«»‹›"
_DASHES = "-‐‑‒–—"
_QUOTE = Label(f"<TOKEN><<^[{_QUOTES}]$>>_f_")
_LONGEST_ACRONYM = 4


def read_phrases(phrases: Iterable[str], resources: Resources) -> Grammar:
    written = [normalize_text(phrase) for phrase in ([phrases] if isinstance(phrases, str) else phrases)]
    if not written:
        raise OptionError("the list of phrases is empty")
    builder = GraphBuilder()
    states: dict[tuple[int, str, bool], int] = {}  # phrases that start alike share their states
    try:
        for phrase in written:
            tokens, state = _tokens(phrase, resources), builder.START
            for token in tokens:
                # People capitalize the start of a phrase even when it is no name.
                key = state, token, state == builder.START and len(tokens) > 1
                if key not in states:
                    states[key] = _link(builder, state, _labels(token, resources, any_case=key[2]))
                state = states[key]
            builder.link(state, builder.END)
            if phrase[-1] in _QUOTES:
                builder.link(state, builder.END, _QUOTE)
        return Grammar((builder.build("phrases", NOWHERE),))
    except Malformed:
        raise OptionError("there are too many phrases for one job") from None


def _tokens(phrase: str, resources: Resources) -> list[str]:
    if not any(map(str.isalnum, phrase)):
        raise OptionError(f'the phrase "{phrase[:40]}" has no word')
    tokens: list[str] = []
    for part in re.split("([0-9]+)", phrase.replace("{", "[").replace("}", "]")):
        tokens += [part] if _is_number(part) else resources.alphabet.token.findall(part)
    return [token for token in tokens if token not in _QUOTES + " "]


def _is_number(token: str) -> bool:
    return token.isascii() and token.isdigit()


def _link(builder: GraphBuilder, source: int, labels: list[Label]) -> int:
    """Link `source` to a new state by any of `labels`. Inside a phrase quotation marks may come first."""
    target = builder.state()
    if source != builder.START:
        before, source = source, builder.state()
        builder.link(before, source)
        builder.link(source, source, _QUOTE)
    for label in labels:
        builder.link(source, target, label)
    return target


def _labels(token: str, resources: Resources, *, any_case: bool) -> list[Label]:
    if token in _DASHES:
        return [EMPTY, *map(Label, _DASHES)]
    if _is_number(token):
        return [Label(f"<NB><<^{token}$>>_f_")]
    if not resources.alphabet.is_word(token):
        return [Label(token, exact=True)]
    if token.isupper() and len(token) <= _LONGEST_ACRONYM:
        return [Label(token)]  # SAD, the United States, is not a form of "sad", now
    assert resources.lemmas
    lemmas = resources.lemmas.meant_by(resources.alphabet.fold(token))
    if token[0].isupper() and not any_case:
        lemmas = [lemma for lemma in lemmas if lemma[0].isupper()]
    for lexicon in resources.dictionaries.dela:
        entries = lexicon.read(token)[0]
        lemmas += [entry.lemma for entry in entries if resources.alphabet.accepts(token, entry.form)]
    return [Label(token), *(Label(f"<{escape(lemma, '.,+~:<>!/')}.>") for lemma in dict.fromkeys(lemmas))]
