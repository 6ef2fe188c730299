"""A query and its dictionaries, run over the texts of one page in three stages."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from wmspider.fst.engine.dictionaries import Dictionaries
from wmspider.fst.engine.entries import TextEntries
from wmspider.fst.engine.program import Program
from wmspider.fst.engine.relevance import Relevance
from wmspider.fst.engine.scanner import CACHE_BYTES, Scanner
from wmspider.fst.engine.search import Budget, Candidate
from wmspider.fst.engine.text import Text
from wmspider.fst.engine.vocabulary import NotClean, split_words


@dataclass(slots=True)
class Batch:
    """The texts of one page, the words of each, and the indexes of the words in which a match may start."""

    texts: Sequence[str]
    words: list[list[str]]
    cleaned: dict[int, Text] = field(default_factory=dict)  # the texts that were not clean, by index
    starts: list[list[int]] | None = None


@dataclass
class Engine:
    program: Program
    dictionaries: Dictionaries
    policy: str
    outputs: str
    cache_bytes: int = CACHE_BYTES

    @cached_property
    def _scanner(self) -> Scanner:
        lexicons = self.dictionaries.fixed
        return Scanner(self.program, lexicons, self.policy, self.outputs, cache_bytes=self.cache_bytes)

    @cached_property
    def _relevance(self) -> Relevance:
        return Relevance(self.program, self.dictionaries)

    def tokenize(self, texts: Sequence[str]) -> Batch:
        return Batch(texts, [split_words(text.replace("\n", " "), tags=False) for text in texts])

    def lookup(self, batch: Batch) -> None:
        batch.starts = [self._starts(batch, index) for index in range(len(batch.texts))]

    def _starts(self, batch: Batch, index: int) -> list[int]:
        vocabulary, source = self._scanner.vocabulary, batch.texts[index]
        if index not in batch.cleaned:
            try:
                if "{" not in source and "}" not in source and source[:1] != "\ufeff":
                    return vocabulary.starts(batch.words[index], is_clean=False)
            except NotClean:
                pass
            text = batch.cleaned[index] = Text(source, self.program.alphabet)
            batch.words[index] = split_words(text.chars)
        return vocabulary.starts(batch.words[index])

    def locate(self, batch: Batch, budget: Budget) -> Iterator[tuple[int, list[Candidate], bool]]:
        """For each text that may match: its index, its matches, and whether the budget was hit."""
        if batch.starts is None:
            self.lookup(batch)
        scanner = self._scanner
        graphs_may_start = not self._relevance.never and scanner.vocabulary.start_looks_up
        for index, starts in enumerate(batch.starts or ()):
            if starts or graphs_may_start:
                source, words = batch.texts[index].replace("\n", " "), batch.words[index]
                text = batch.cleaned.get(index) or Text(source, self.program.alphabet, is_clean=True)
                budget.grant(len(source))
                if self._relevance.holds_for(text.chars):
                    entries = self.dictionaries.apply(text, budget, words)
                else:
                    entries = TextEntries(text, self.dictionaries.fixed)
                yield index, text.in_source(scanner.find(words, starts, entries, budget)), budget.cuts > 0
