"""The fast engine beside the reference matcher, which here tries every token and takes no shortcut."""

from wmspider.fst.dela.automata import Trie
from wmspider.fst.dela.lexicon import DelaLexicon
from wmspider.fst.engine.dictionaries import DictionaryGraph, output_entries
from wmspider.fst.engine.entries import Lexicons, Ranked, TextEntries
from wmspider.fst.engine.fast_path import Engine
from wmspider.fst.engine.program import Program
from wmspider.fst.engine.search import Budget, Search, select
from wmspider.fst.engine.text import Text
from wmspider.fst.engine.validation import validate
from wmspider.fst.resources import Resources


class EagerEntries(TextEntries):
    """Applies priorities as Unitex's Dico does: one dictionary after another, to the whole text."""

    def __init__(self, text, lexicons):
        super().__init__(text, lexicons)
        self.admitted, owners = set(), {}
        for level, lexicon, of_graph in lexicons.ranked:
            for start in text.token_starts():
                for end, entry in self.look_up(lexicon, start, text.token(start)):
                    spelt = text.chars[start:end]
                    if (of_graph is None or spelt == entry.form) and owners.setdefault(spelt, level) == level:
                        self.admitted.add(entry)

    def compound_starts(self):
        return self.text.token_starts()

    def by_priority(self, start, token):
        pairs = [pair for each in self.lexicons.ranked for pair in self.look_up(each.lexicon, start, token)]
        return [pair for pair in pairs if pair[1] in self.admitted]


def search_everywhere(program, entries, policy, outputs, budget, protect=False):
    search = Search(program, entries, outputs, budget, protect=protect)
    return select([each for at in entries.text.token_starts() for each in search.matches_from(at)], policy)


def apply_dictionaries(dictionaries, text, budget):
    ranked, morphological, late = [], list(dictionaries.morphological), []
    for level, source in dictionaries.ranked:
        if isinstance(source, DictionaryGraph):
            known = EagerEntries(text, Lexicons(ranked, dictionaries.built_in, morphological))
            matches = search_everywhere(source.program, known, source.policy, source.outputs, budget, True)
            found = output_entries(matches)
            ranked.append(Ranked(level, DelaLexicon(source.name, Trie(found), text.alphabet), found))
            if source.feeds:
                (morphological if source.feeds == "z" else late).append(ranked[-1].lexicon)
        else:
            ranked.append(Ranked(level, source))
    return EagerEntries(text, Lexicons(ranked, dictionaries.built_in, morphological + late))


class Pair:
    def __init__(self, path, *, policy="longest", outputs="ignore", cache_bytes=40_000_000, **options):
        resources = Resources(**options)
        self.dictionaries, self.policy, self.outputs = resources.dictionaries, policy, outputs
        self.program = Program(resources.loader().load(path), resources.alphabet, outputs=outputs != "ignore")
        validate(self.program)
        self.engine = Engine(self.program, self.dictionaries, policy, outputs, cache_bytes)

    def fast(self, texts):
        """The matches of each text; None where the budget was hit."""
        results = self.engine.locate(self.engine.tokenize(texts), Budget())
        found = {index: None if was_cut else matches for index, matches, was_cut in results}
        return [found.get(index, []) for index in range(len(texts))]

    def reference(self, source):
        """The same for one text."""
        text, budget = Text(source, self.program.alphabet), Budget()
        budget.grant(len(source))
        entries = apply_dictionaries(self.dictionaries, text, budget)
        found = search_everywhere(self.program, entries, self.policy, self.outputs, budget)
        return None if budget.cuts else text.in_source(found)

    def disagreements(self, texts):
        """The texts on which the two differ, although the reference got to its end."""
        pairs = zip(texts, self.fast(texts), strict=True)
        return [text for text, fast in pairs if self.reference(text) not in (fast, None)]
