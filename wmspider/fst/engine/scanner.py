"""Runs one grammar over a text: its automaton from each possible start, or else the reference matcher."""

from __future__ import annotations

from typing import Final

from wmspider.fst import interrupt
from wmspider.fst.engine.dfa import GIVEN_UP, Dfa, State
from wmspider.fst.engine.entries import Lexicons, TextEntries
from wmspider.fst.engine.program import Kind, Program
from wmspider.fst.engine.replay import Replay
from wmspider.fst.engine.search import Budget, Candidate, Search, select
from wmspider.fst.engine.symbols import UNDECIDED, Symbol
from wmspider.fst.engine.validation import arcs_by_mode
from wmspider.fst.engine.vocabulary import Answer, Token, Vocabulary
from wmspider.fst.errors import Exhausted

CACHE_BYTES: Final = 50_000_000
_TOKENS_PER_STEP: Final = 4  # the automaton reads so many in the time of one step of the reference matcher
_LONGEST_ANSWER: Final = 16  # words

_Final = tuple[State, int]  # a state with endings, and the position after their last token


class Scanner:
    """A grammar with all that it has learnt. In `lexicons`, the dictionary graphs have found nothing."""

    def __init__(
        self,
        program: Program,
        lexicons: Lexicons,
        policy: str,
        outputs: str,
        *,
        protect: bool = False,
        cache_bytes: int = CACHE_BYTES,
    ) -> None:
        self.program = program
        self.policy = policy
        self.outputs = outputs
        self.protect = protect
        self.dfa = Dfa(program, writes=outputs != "ignore", limit=cache_bytes // 4)
        self.vocabulary = Vocabulary(program, lexicons, self.dfa, cache_bytes * 3 // 4)
        # Without weights and left contexts, the end of a match alone tells whether the policy keeps it.
        self.ranks_by_end = policy != "all" and not (
            program.start.weighted or any(arc.kind is Kind.LEFT_CONTEXT for arc in program.arcs)
        )
        inputs = {arc.name for arc in program.arcs if arc.kind in (Kind.OPEN_INPUT, Kind.CLOSE_INPUT)}
        captures = {arc.name for arc in program.arcs if arc.kind in (Kind.OPEN_OUTPUT, Kind.CLOSE_OUTPUT)}
        self.allows_simple_replay = inputs.isdisjoint(captures) and not program.start.weighted
        self._names = {arc.mask.lemma for arc in program.labels if arc.mask and arc.mask.bare}
        self._looks_up_inside = any(inside and arc.looks_up for arc, inside in arcs_by_mode(program))

    def find(
        self, words: list[str], starts: list[int], entries: TextEntries, budget: Budget
    ) -> list[Candidate]:
        """The matches in one text, given its words and the indexes that `vocabulary.starts` chose."""
        keys, is_special = self._changes(entries)
        everywhere = bool(keys) and self.vocabulary.start_looks_up
        if not (starts or everywhere):
            return []
        scan = _Scan(self, words, entries, budget, keys, is_special)
        found = scan.run(list(range(len(words))) if everywhere else starts)
        return found if scan.is_selected else select(found, self.policy)

    def _changes(self, entries: TextEntries) -> tuple[set[str], bool]:
        """How dictionary graphs and tags make a text differ from others, as far as this grammar can see.

        That is the keys of the tokens whose entries differ, and whether anything does.
        """
        alphabet, lookups, lexicons = self.program.alphabet, self.vocabulary.labels.lookups, entries.lexicons
        keys: set[str] = set()
        is_special = bool(self._names) and "{" in entries.text.chars
        for level, lexicon, found in lexicons.ranked:
            for entry in found or ():
                if lookups.arcs and (level < lexicons.ranked[-1].level or lookups.fitting(entry)):
                    keys.add(alphabet.key(alphabet.split(entry.form)[0]))
                is_special |= not self._names.isdisjoint(entry.codes)
            is_special |= bool(found) and self._looks_up_inside and lexicon in lexicons.morphological
        return keys, is_special or bool(keys)


class _Scan:
    """The search of one text."""

    def __init__(
        self,
        scanner: Scanner,
        words: list[str],
        entries: TextEntries,
        budget: Budget,
        keys: set[str],
        is_special: bool,
    ) -> None:
        self._scanner = scanner
        self._dfa = scanner.dfa
        self._vocabulary = scanner.vocabulary
        self._words = words
        self._entries = entries
        self._text = entries.text
        self._budget = budget
        self._keys = keys
        self._is_special = is_special
        self._search = Search(scanner.program, entries, scanner.outputs, budget, protect=scanner.protect)
        self._replay = Replay(self._search, entries.text, budget, scanner.outputs, scanner.protect)
        self._symbols: dict[int | Token, Symbol] = {}  # those that hold in this text only
        self._found: list[Candidate] = []
        self._matches_left = budget.matches_left
        self._is_longest = scanner.ranks_by_end and scanner.policy == "longest"
        self._only_ends_count = self._is_longest and scanner.outputs == "ignore" and scanner.dfa.is_plain
        self.is_selected = self._is_longest  # whether the policy has nothing left to drop
        self._reach = 0  # the end of the last match, if no other match can end before it
        self._unpaid = 0  # tokens read, and not yet taken from the budget
        self._index = 0  # of the word in which the present match starts
        self._placed = self._offset = 0  # the last word whose position was needed, and that position

    def run(self, indexes: list[int]) -> list[Candidate]:
        words, vocabulary, has_keys = self._words, self._vocabulary, bool(self._keys)
        first_word = 0 if words[0] else 1
        for index in indexes:
            token: Token | None = vocabulary.first_token(words[index])
            self._index, at = index, 0
            while token is not None:
                if token.starts or (has_keys and self._is_changed(token)):
                    if self._budget.steps <= 0 or self._matches_left <= 0:
                        self._budget.cuts += 1
                        return self._found
                    is_first = index == first_word and not at
                    self._match(self._dfa.text_start if is_first else self._dfa.start, token, at)
                at += token.length
                token = token.next
        return self._found

    def _word_start(self) -> int:
        """The position of the word in which the present match starts. Most attempts never need it."""
        words, offset = self._words, self._offset + self._index - self._placed
        for index in range(self._placed, self._index):
            offset += len(words[index])
        self._placed, self._offset = self._index, offset
        return offset

    def _match(self, state: State, first: Token, start: int) -> None:
        """Add the matches that start at one token. Positions count from the start of its word."""
        words, vocabulary, is_special = self._words, self._vocabulary, self._is_special
        token, index, at, end, count = first, self._index, start, start, 0
        finals: list[_Final] | None = None
        plain_end = -1  # of the longest match so far, while all that counts of the matches is that end
        while True:
            symbol = token.symbol
            if symbol is None and vocabulary.is_alone(token, words, index):
                symbol = token.alone
            if symbol is None or is_special:
                symbol = self._symbol(token, index, at)
            state = state.next.get(symbol) or self._step(state, symbol)
            if state.has_endings:
                if self._only_ends_count:
                    plain_end = end
                else:
                    finals = finals or []
                    finals.append((state, self._word_start() + end))
            count += 1
            if not state.is_live:
                break
            at = end = at + token.length
            if token.next is None:
                at += 1
                index += 1
                token = vocabulary.first_token(words[index])
            else:
                token = token.next
        self._unpaid += count
        if self._unpaid > 2000:
            self._budget.steps -= self._unpaid // _TOKENS_PER_STEP
            self._unpaid = 0
            interrupt.check()
        if state is GIVEN_UP:
            self._keep(self._by_reference(first, self._word_start() + start))
        elif plain_end >= 0:
            self._add_longest(self._word_start() + start, self._word_start() + plain_end)
        elif finals:
            try:
                self._finish(self._word_start() + start, finals)
            except Exhausted:
                self._keep(self._by_reference(first, self._word_start() + start))

    def _add_longest(self, start: int, end: int) -> None:
        if end > self._reach:
            self._found.append((start, end, None))
            self._matches_left -= 1
            self._reach = end

    def _step(self, state: State, symbol: Symbol) -> State:
        work = self._dfa.work
        following = self._dfa.step(state, symbol)
        self._budget.steps -= (self._dfa.work - work) // 16
        return following if self._budget.steps > 0 else GIVEN_UP

    def _is_changed(self, token: Token) -> bool:
        """Whether an entry that a dictionary graph found in this text may start at `token`."""
        if token.key is None:
            token.key = self._text.alphabet.key(token.spelling)
        return token.key in self._keys

    def _symbol(self, token: Token, index: int, at: int) -> Symbol:
        """The symbol of a token that may depend on the next words, or on the whole text."""
        vocabulary, words = self._vocabulary, self._words
        if not token.is_resolved:
            vocabulary.resolve(token)
        if self._keys and self._is_changed(token):
            return self._symbol_in_text(token, at, False)
        alone = None if self._is_special and token.is_named else token.alone
        if alone is not None and (token.symbol is not None or vocabulary.is_alone(token, words, index)):
            return alone
        more = vocabulary.look_ahead(token, words, index)
        if alone is None:
            return self._symbol_in_text(token, at, more >= 0)
        if more < 0:
            return vocabulary.with_compounds(token, words, index) or self._symbol_in_text(token, at, False)
        return alone

    def _symbol_in_text(self, token: Token, at: int, holds_throughout: bool) -> Symbol:
        """The symbol that the reference matcher finds, for this place or for the token in all of the text."""
        at += self._word_start()
        key = token if holds_throughout else at
        symbol = self._symbols.get(key)
        if symbol is None:
            if len(self._symbols) > 10_000:
                self._symbols.clear()
            labels = self._vocabulary.labels
            try:
                reading = labels.reading(labels.moves_at(at, self._entries), False)
            except Exhausted:
                return UNDECIDED
            symbol = self._symbols[key] = self._vocabulary.symbol(reading, token) or UNDECIDED
        return symbol

    def _finish(self, start: int, finals: list[_Final]) -> None:
        """Keep what the policy takes of the matches from `start`, and replay no more of them than needed."""
        if not self._scanner.ranks_by_end:
            self._keep(self._replay.matches(start, finals, self._scanner.allows_simple_replay))
            return
        if self._is_longest:
            finals.reverse()
        for final in finals:
            state, end = final
            if end < self._reach or (end == self._reach and state.is_plain):
                return
            if state.is_plain and self._scanner.outputs == "ignore":
                self._found.append((start, end, None))
                self._matches_left -= 1
            elif found := self._replay.matches(start, [final], self._scanner.allows_simple_replay):
                self._keep(found)
            else:
                continue
            if self._is_longest:
                self._reach = end
            return

    def _keep(self, candidates: list[Candidate]) -> None:
        self.is_selected &= not candidates
        for candidate in select(candidates, self._scanner.policy) if len(candidates) > 1 else candidates:
            self._found.append(candidate)
            self._matches_left -= 1 + len(candidate[2] or "") // 128

    def _by_reference(self, token: Token, start: int) -> list[Candidate]:
        """Ask the reference matcher, and remember its answer under the words that it looked at."""
        if self._is_special:
            return self._search.matches_from(start)
        index = self._index
        answer, at = token.answer, index
        while answer is not None and answer.matches is None:
            at += 1
            answer = answer.after.get(self._words[at])
        if answer is not None and answer.matches is not None:
            return [(start + first, start + end, output) for first, end, output in answer.matches]
        cuts, entries = self._budget.cuts, self._entries
        found = select(self._search.matches_from(start), self._scanner.policy)
        more = self._text.chars.count(" ", start, entries.furthest)
        if cuts == self._budget.cuts and not entries.used_whole_text and more <= _LONGEST_ANSWER:
            self._vocabulary.grow(300 * (1 + more) + sum([150 + 2 * len(each[2] or "") for each in found]))
            answer = token.answer = token.answer or Answer()
            for word in self._words[index + 1 : index + 1 + more]:
                answer = answer.after.setdefault(word, Answer())
            answer.matches = [(first - start, end - start, output) for first, end, output in found]
        return found
