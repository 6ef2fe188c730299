"""simplemma's word lists. Unpacking one takes seconds, so it is kept as an SQLite file where that is allowed."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from simplemma.strategies import DefaultStrategy


def lemmatizer(language: str, cache_dir: Path | None) -> Callable[[str], str | None]:
    strategy = DefaultStrategy()
    return lambda word: strategy.get_lemma(word, language)
