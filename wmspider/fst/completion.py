"""What a mask that is being typed may become, by the dictionaries."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from string import ascii_lowercase

from wmspider.fst.dela.lexicon import Lexicon
from wmspider.fst.dela.lines import Entry, escape, format_codes
from wmspider.fst.engine.program import METAS
from wmspider.fst.languages.hbs.codes import is_likely
from wmspider.fst.languages.hbs.lexicon import HbsLexicon
from wmspider.fst.languages.hbs.word_list import word_list
from wmspider.fst.resources import Resources
from wmspider.text.folding import fold

MOST_CHOICES = 12
_MOST_WORDS = 200  # that are looked up for one list
_MOST_BRANCHES = 400  # of a DELA
_LETTERS = ascii_lowercase + "čćšžđàâäéèêëîïôöùûüçßñ "


def completions(typed: str, resources: Resources, words: Iterable[str]) -> list[tuple[str, str]]:
    """Each choice for what stands after `<`, with a note. `words` are of a text, and are offered first."""
    dictionaries = resources.dictionaries
    lexicons = [*dictionaries.dela, *dictionaries.built_in, *dictionaries.morphological]
    codes = sorted({code for lexicon in lexicons for code in lexicon.codes or () if code[-1] != "?"})
    head, tail = re.fullmatch(r"(.*[.+~:]|)(.*)", typed, re.DOTALL).groups()  # type: ignore[union-attr]
    if not head:
        names = [(name, "") for name in (*codes, *METAS, "E") if name.startswith(tail)]
        choices = [*names, *(_lemmas(tail, lexicons, resources, words) if len(tail) > 1 else ())]
    else:
        lemma, _, asked = head.rpartition(".")
        forms = [lemma, *(resources.lemmas.forms(lemma) if isinstance(resources.lemmas, HbsLexicon) else ())]
        entries = [
            each for each in _entries(forms if lemma else words, lexicons) if lemma in ("", each.lemma)
        ]
        wanted = set(re.findall(r"(?:^|\+)([^+~:]+)", asked.partition(":")[0]))
        entries = [entry for entry in entries if wanted.issubset(entry.codes)]
        if head[-1] == ":":
            found = [(inflection, entry.form) for entry in entries for inflection in entry.inflections]
        else:
            found = [(code, entry.form) for entry in entries for code in entry.codes if code not in wanted]
            found += [(code, "") for code in codes if not (lemma or code in wanted)]
        choices = [(head + name, note) for name, note in found if name.startswith(tail)]
    first: dict[str, str] = {}
    for text, note in choices:
        first.setdefault(text, note)
    return list(first.items())[:MOST_CHOICES]


def _entries(words: Iterable[str], lexicons: list[Lexicon]) -> list[Entry]:
    readings = (
        lexicon.read(word)[0] for word in islice(filter(None, words), _MOST_WORDS) for lexicon in lexicons
    )
    return [entry for entries in readings for entry in entries if is_likely(entry) or not entry.codes]


def _lemmas(
    typed: str, lexicons: list[Lexicon], resources: Resources, words: Iterable[str]
) -> Iterator[tuple[str, str]]:
    """The lemmas of the typed word, if it is one, then those of words that begin with it."""
    built_in, start = resources.lemmas, fold(typed)
    listed = (
        word_list().lemmas_from(resources.alphabet.fold(typed)) if isinstance(built_in, HbsLexicon) else []
    )
    own = [typed] if not built_in or built_in.is_listed(resources.alphabet.fold(typed)) else []
    met = list(dict.fromkeys(word for word in words if fold(word).startswith(start)))
    in_dela = chain.from_iterable(_continued(typed, lexicon) for lexicon in resources.dictionaries.dela)
    for entry in chain(
        _entries([*own, *met], lexicons), in_dela, _entries(sorted(listed, key=len)[:40], lexicons)
    ):
        is_listed = (
            built_in
            and built_in.is_listed(entry.lemma)
            and built_in.likeliest_lemma(entry.form) == entry.lemma
        )
        if entry.codes or is_listed:
            yield escape(entry.lemma, ".,+~:<>!/"), format_codes(entry._replace(inflections=()))


def _continued(typed: str, lexicon: Lexicon) -> Iterator[Entry]:
    """The shortest entries of a DELA whose forms begin with `typed`."""
    waiting = [lexicon.read(typed)]
    for entries, cursors in islice(waiting, _MOST_BRANCHES):
        yield from entries
        following = (lexicon.read_on(cursors, letter) for letter in _LETTERS)
        waiting += [reading for reading in following if reading[1]]
