"""What to look for, and the matcher that it makes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import model_validator

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import types as t
from wmspider.job.errors import FieldError
from wmspider.job.fields import File, Section, listed, setting, settings

if TYPE_CHECKING:
    from wmspider.fst import Matcher

_DELA = (".dic", ".bin", ".bin2", ".fst2")
_GRAPHS = (".grf", ".fst2")
_option = partial(setting, option=True)
_resource = partial(setting, option=True, bundled=True)


# fmt: off
class Query(File):
    section = Section.MATCHING

    phrases: t.Texts = setting(
        (), "Phrases",
        "One on each line. Each is found in any inflected form: Boris Tadić also finds Borisu Tadiću.",
        example="Boris Tadić", main=True)
    query: t.Text | None = setting(
        None, "Expression", "A Unitex expression: <word> is any form of a word, + means or, and * repeats.",
        example="<predsednik> (Srbije + <<^Tadić>>)", kind="code", main=True)
    graph: t.JobPath | None = setting(
        None, "Graph", "Upload a .grf or .fst2 file from Unitex, or name one in the home.",
        endings=_GRAPHS, bundled=True, main=True)
    language: Annotated[t.Text, t.Lowercase] | None = _option(
        None, "Language", "Decides which word forms count as the same word.", kind="choice", main=True)
    unless: t.TextOrTexts | None = _option(
        None, "Except", "Phrases, one on each line, or an expression. A match that overlaps one is dropped.",
        example="Dušan Tadić", kind="code", main=True)
    unaccented: bool = _option(True, "Also match text typed without diacritics", "Tadić finds Tadic.")
    policy: Annotated[Literal["longest", "shortest", "all"], t.Lowercase] = _option(
        "longest", "When matches overlap",
        choices={"longest": "Keep the longest", "shortest": "Keep the shortest", "all": "Keep all"})
    outputs: Annotated[Literal["ignore", "merge", "replace"], t.Lowercase] = _option(
        "ignore", "The graph's outputs",
        choices={"ignore": "Ignore", "merge": "Merge with the match", "replace": "Replace the match"})
    dictionaries: t.JobPaths = _resource(
        (), "Dictionaries", "DELA files, one on each line. Upload a .bin together with its .inf.",
        endings=_DELA)
    guess: bool = _option(
        False, "Guess the grammar of words that the dictionaries lack", "For Serbian, Croatian and Bosnian.")
    morpho_dictionaries: t.JobPaths = _resource((), "Dictionaries for morphological mode", endings=_DELA)
    alphabet: t.JobPath | None = _resource(None, "Alphabet", "A Unitex Alphabet.txt.", endings=(".txt",))
    unitex_folder: t.JobPath | None = _resource(
        None, "Unitex language folder", "Supplies the alphabet and dictionaries.")
    repository: t.JobPath | None = _resource(
        None, "Graph repository", "The folder of subgraphs called with two colons.")
    sentences: bool = _option(
        False, "Mark sentences", "A match then stays within one sentence, unless the query has {S}.")
    sentence_graph: t.JobPath | None = _resource(
        None, "Sentence graph", "A Unitex graph that marks sentences, in place of the built-in rules.",
        endings=_GRAPHS)
    replace_graph: t.JobPath | None = _resource(
        None, "Replace graph", "A Unitex graph that rewrites the text before it is searched.",
        endings=_GRAPHS)
    cascade: t.JobPaths = _resource(
        (), "Cascade", "Graphs that tag the text before it is searched, one on each line, in order.",
        endings=_GRAPHS)

    @property
    def has_query(self) -> bool:
        return bool(self.phrases or self.query or self.graph)

    @model_validator(mode="after")
    def _phrases_need_a_language(self) -> Self:
        if (self.phrases or isinstance(self.unless, tuple)) and not self.language:
            raise FieldError("language", 'is required with phrases, such as language = "sr"')
        return self
# fmt: on


MATCHER_OPTIONS = tuple(name for name, each in settings(Query).items() if each.option)


def matcher_options(job: Query, home: Home) -> dict[str, Any]:
    """The query's keyword arguments for `Matcher`'s constructors."""
    return {name: getattr(job, name) for name in MATCHER_OPTIONS} | {"cache_dir": home.var / "cache"}


def query_matcher(
    graph: Path | None, query: str | None, phrases: Sequence[str], options: dict[str, Any]
) -> Matcher:
    """The matcher for whichever of the three ways to ask is used."""
    from wmspider.fst import Matcher

    if graph is not None:
        return Matcher.from_file(graph, **options)
    if query is not None:
        return Matcher.from_expression(query, **options)
    return Matcher.from_phrases(phrases, **options)


def field_at_fault(job: Query, error: WmspiderError) -> str:
    """The field that names the file of an error from the matcher, or else the query's own."""
    for name in (name for name, each in settings(Query).items() if each.is_path and error.path):
        if Path(error.path or "").with_suffix("") in (p.with_suffix("") for p in listed(getattr(job, name))):
            return name
    return "graph" if job.graph else "query" if job.query else "phrases"
