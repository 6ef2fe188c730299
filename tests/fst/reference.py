"""The fast engine beside the reference matcher, which tries every token of a text."""

from wmspider.fst.engine.fast_path import Engine
from wmspider.fst.engine.program import Program
from wmspider.fst.engine.search import Budget, Search, select
from wmspider.fst.engine.text import Text
from wmspider.fst.engine.validation import validate
from wmspider.fst.resources import Resources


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
        text, budget = Text(source, self.program.alphabet), Budget()
        budget.grant(len(source))
        search = Search(self.program, self.dictionaries.apply(text, budget), self.outputs, budget)
        found = select(search.candidates(text.token_starts(), self.policy), self.policy)
        return [(text.source_start(start), text.source_end(end), output) for start, end, output in found]

    def disagreements(self, texts):
        pairs = zip(texts, self.fast(texts), strict=True)
        return [text for text, fast in pairs if fast is not None and fast != self.reference(text)]
