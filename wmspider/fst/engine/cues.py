"""Letters that the first word of every match holds. Most texts lack them, and need no search."""

from __future__ import annotations

from wmspider.fst.engine.program import Arc, Kind, Program

# With more cues, or shorter ones, looking for them costs more than it spares.
_MOST, _SHORTEST = 12, 3


def cues_of(program: Program) -> tuple[str, ...]:
    """The key of a text in which the program matches holds one of these. With none, any text may match."""
    opening = program.opening(program.start)
    cues = {program.alphabet.key(_letters(arc)) for arc in opening.arcs} if opening else set()
    return tuple(cues) if len(cues) <= _MOST and all(len(cue) >= _SHORTEST for cue in cues) else ()


def _letters(arc: Arc) -> str:
    if arc.kind is Kind.WORD:
        return arc.name if arc.name.isalpha() else ""
    return arc.filter.letters if arc.filter else ""
