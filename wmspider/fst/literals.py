"""Words as they are written, or as they begin, as a grammar. Case and script are as in phrases."""

from __future__ import annotations

import re

from wmspider.fst.notation.grammar import NOWHERE, Grammar, GraphBuilder, Label
from wmspider.fst.required import Required, WordKeys, all_of, one_of
from wmspider.fst.resources import Resources
from wmspider.fst.serbian import SerbianAlphabet, latin
from wmspider.text.keys import prefix_key

_QUOTES = "\"'„“”‚‘’«»‹›"
_DASHES = "-‐‑‒–—"
_QUOTE = Label(f"<TOKEN><<^[{_QUOTES}]$>>_f_")
_DASH = Label(f"<TOKEN><<^[{_DASHES}]$>>_f_")
_RESTORED = {"c": "[cčć]", "s": "[sš]", "z": "[zž]", "dj": "(dj|đ)"}
_RESTORED |= {"C": "[CČĆ]", "S": "[SŠ]", "Z": "[ZŽ]", "Dj": "(Dj|Đ)", "DJ": "(DJ|Đ)"}


def read_literal(text: str, resources: Resources, *, is_prefix: bool) -> Grammar:
    """With `is_prefix`, the last word or number of the normalized `text` may go on."""
    builder, tokens = GraphBuilder(), _tokens(text, resources)
    state, bare = builder.START, resources.alphabet.is_unaccented(text)
    for number, token in enumerate(tokens, 1):
        end = "" if is_prefix and number == len(tokens) else "$"
        before, state = state, builder.state()
        if token in _DASHES:
            builder.link(before, state, _DASH)
        elif token.isascii() and token.isdigit():
            builder.link(before, state, Label(f"<NB><<^{token}{end}>>_f_"))
        elif resources.alphabet.is_word(token):
            builder.link(before, state, Label(f"<WORD><<^{_pattern(token, resources, bare=bare)}{end}>>"))
        else:
            builder.link(before, state, Label(token, exact=True))
        if number < len(tokens):
            builder.link(state, state, _QUOTE)
    builder.link(state, builder.END)
    return Grammar((builder.build("literal", NOWHERE),))


def required_by_literal(text: str, resources: Resources, keys: WordKeys, *, is_prefix: bool) -> Required:
    tokens = _tokens(text, resources)
    found = [keys.of_word(token) if resources.alphabet.is_word(token) else "" for token in tokens]
    if is_prefix:
        found[-1] = prefix_key(found[-1])
    return all_of(one_of([key]) for key in found)


def _tokens(text: str, resources: Resources) -> list[str]:
    tokens: list[str] = []
    for number, part in enumerate(re.split("([0-9]+)", text.replace("{", "[").replace("}", "]"))):
        tokens += [part] if number % 2 else resources.alphabet.token.findall(part)
    return [token for token in tokens if token not in _QUOTES + " "]


def _pattern(word: str, resources: Resources, *, bare: bool) -> str:
    alphabet = resources.alphabet
    if not (isinstance(alphabet, SerbianAlphabet) and alphabet.unaccented and latin(word) == word):
        return alphabet.fold(word)
    return re.sub("dj|D[jJ]|[cszCSZ]" if bare else "dj|D[jJ]", lambda found: _RESTORED[found[0]], word)
