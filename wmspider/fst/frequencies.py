"""Word lists by frequency: the words that no dictionary knows, and the words that stand near matches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from wmspider.fst.languages.hbs.codes import is_known
from wmspider.fst.languages.hbs.lexicon import HbsLexicon
from wmspider.fst.matcher import Matcher, Options, resources_of
from wmspider.fst.resources import Resources

_BATCH = 200  # texts


class Collocate(NamedTuple):
    word: str
    left: int
    right: int


def unknown_words(texts: Iterable[str], options: Options) -> Counter[str]:
    """The words that `<!DIC>` matches; or, with no dictionary, those that the language's word list lacks.

    A word that also occurs in small letters is counted under that spelling.
    """
    resources = resources_of(options)
    counts = Counter[str]()
    if resources.dictionaries.ranked:
        plain: Options = {**options, "unless": None, "outputs": "ignore", "guess": False}
        matcher, rest = Matcher.from_expression("<!DIC>", **plain), iter(texts)
        while batch := list(islice(rest, _BATCH)):
            for index, matches in matcher.locate(matcher.tokenize(batch)).matches.items():
                counts.update(batch[index][match.start : match.end] for match in matches)
    else:
        for text in texts:
            counts.update(resources.alphabet.word.findall(text))
        counts = Counter({word: count for word, count in counts.items() if not _is_listed(word, resources)})
    merged = Counter[str]()
    spellings = set(map(resources.alphabet.fold, counts))
    for word, count in counts.items():
        spelt = resources.alphabet.fold(word)
        merged[spelt.lower() if spelt.lower() in spellings else spelt] += count
    return merged


def _is_listed(word: str, resources: Resources) -> bool:
    lexicon = resources.lemmas
    if len(word) == 1 or lexicon is None:
        return True
    if not isinstance(lexicon, HbsLexicon):
        return lexicon.is_listed(word)
    return lexicon.is_listed(resources.alphabet.fold(word)) or any(map(is_known, lexicon.read(word)[0]))


def collocates(
    contexts: Iterable[tuple[str, str]], resources: Resources, window: int, *, lemmas: bool
) -> list[Collocate]:
    """The words within `window` words of matches, given the text to the left and right of each.

    With `lemmas`, a word counts for its likeliest lemma.
    """
    words, sides = resources.alphabet.word.findall, (Counter[str](), Counter[str]())
    for left, right in contexts:
        sides[0].update(words(left)[-window:])
        sides[1].update(words(right)[:window])
    before, after = Counter[str](), Counter[str]()
    for side, merged in zip(sides, (before, after), strict=True):
        for word, count in side.items():
            merged[resources.alphabet.fold(_lemma(word, resources) if lemmas else word.lower())] += count
    found = (Collocate(word, before[word], after[word]) for word in before + after)
    return sorted(found, key=lambda each: (-each.left - each.right, each.word))


def _lemma(word: str, resources: Resources) -> str:
    for dictionary in resources.dictionaries.dela:
        for entry in dictionary.read(word)[0]:
            return entry.lemma
    return resources.lemmas.likeliest_lemma(word) if resources.lemmas else word.lower()
