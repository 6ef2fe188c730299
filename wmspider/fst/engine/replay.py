"""Turns the endings that the automaton reached into matches, by going through their events."""

from __future__ import annotations

from wmspider.fst.dela.lines import escape
from wmspider.fst.engine.dfa import Events, State
from wmspider.fst.engine.outputs import MAX_OUTPUT, Command
from wmspider.fst.engine.program import Arc, Kind
from wmspider.fst.engine.search import Budget, Candidate, Path, Search
from wmspider.fst.engine.text import Text
from wmspider.fst.errors import Exhausted

Step = tuple[Arc, int, int]  # and the positions before and after it


class Replay:
    """Simple events are replayed here, and the others by `search`."""

    def __init__(self, search: Search, text: Text, budget: Budget, outputs: str, protect: bool) -> None:
        self._search = search
        self._text = text
        self._budget = budget
        self._outputs = outputs
        self._protect = protect

    def matches(self, start: int, finals: list[tuple[State, int]], allows_simple: bool) -> list[Candidate]:
        """`finals` pairs states with the end of their last token. `Exhausted`: the reference must decide."""
        ends = [start]  # of the tokens from `start`
        found: list[Candidate] = []
        paths: list[Path] = []
        for state, token_end in finals:
            for events, past in state.endings:
                end = self._text.skip_space(token_end) if past else token_end
                self._budget.steps -= 1 + (events.count if events else 0) + (end - start) // 128
                if self._budget.steps <= 0:
                    raise Exhausted
                steps = self._steps(events, ends)
                if not allows_simple or (events and not events.are_simple):
                    paths += self._search.replay(start, steps, end)
                elif (match := self._simple_match(start, steps, end))[0] < end:
                    found.append(match)
        return found + self._search.matches(paths) if paths else found

    def _steps(self, events: Events | None, ends: list[int]) -> list[Step]:
        steps = []
        while events:
            steps.append((events.arc, self._at(ends, events.before), self._at(ends, events.after)))
            events = events.earlier
        return steps[::-1]

    def _at(self, ends: list[int], place: int) -> int:
        text = self._text
        while len(ends) <= place // 2:
            start = text.skip_space(ends[-1])
            ends.append(start + len(text.token(start)))
        return text.skip_space(ends[place // 2]) if place % 2 else ends[place // 2]

    def _simple_match(self, start: int, steps: list[Step], end: int) -> Candidate:
        output, done = "", start
        captures: dict[str, str] = {}
        opened: set[str] = set()
        firsts: dict[str, int] = {}  # of the input variables
        lasts: dict[str, int] = {}
        for arc, at, _ in steps:
            if arc.kind is Kind.OPEN_INPUT:
                firsts[arc.name] = self._text.skip_space(at)
            elif arc.kind is Kind.CLOSE_INPUT:
                lasts[arc.name] = at
            elif arc.kind is Kind.OPEN_OUTPUT:
                captures[arc.name] = ""
                opened.add(arc.name)
            elif arc.kind is Kind.CLOSE_OUTPUT:
                opened.discard(arc.name)
            elif arc.kind is Kind.LEFT_CONTEXT:
                start = done = self._text.skip_space(at)
                output = ""
            else:
                at = self._text.skip_space(at) if arc.kind <= Kind.MASK else at
                output, done = output + self._copied(done, at), at
                for piece in arc.output:
                    if not isinstance(piece, Command):
                        written = str(piece)
                    elif piece.variable in firsts:
                        written = self._text.chars[firsts[piece.variable] : lasts.get(piece.variable, 0)]
                    else:
                        written = captures.get(piece.variable, "")
                    for name in opened:
                        captures[name] = _bounded(captures[name] + written)
                    output = _bounded(output if opened else output + written)
        return start, end, None if self._outputs == "ignore" else _bounded(output + self._copied(done, end))

    def _copied(self, start: int, end: int) -> str:
        if start == end or self._outputs != "merge":
            return ""
        text = self._text.chars[start:end]
        return escape(text, ",.") if self._protect else text


def _bounded(output: str) -> str:
    if len(output) > MAX_OUTPUT:
        raise Exhausted
    return output
