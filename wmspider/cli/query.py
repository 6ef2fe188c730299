"""The options that say what to look for, and the matcher that they make."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast

import typer

from wmspider.cli.inputs import warn
from wmspider.errors import WmspiderError
from wmspider.home import Home

if TYPE_CHECKING:
    from wmspider.fst import Matcher
    from wmspider.fst.resources import Resources
    from wmspider.job import Job
    from wmspider.job.topic import Topic


def _option(*names: str, panel: str = "Query", **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel=panel, show_default=False, **details)


def _resource(*names: str, **details: Any) -> Any:
    return _option(*names, panel="Language", **details)


def _step(**details: Any) -> Any:
    return _option(panel="Before the search", **details)


Graph = Annotated[Path | None, _option("--graph", "-g", metavar="FILE", help="A .grf or .fst2 file.")]
Query = Annotated[str | None, _option("--query", "-q", metavar="EXPR", help="A Unitex regular expression.")]
Phrases = Annotated[
    list[str] | None, _option("--phrase", "-p", metavar="TEXT", help="A phrase, in any inflected form.")
]
JobName = Annotated[str | None, _option("--job", "-j", metavar="NAME", help="Take the rest from this job.")]
Unless = Annotated[str | None, _option(metavar="EXPR", help="Drop matches that overlap this expression's.")]
PolicyOption = Annotated[
    Literal["longest", "shortest", "all"] | None,
    _option(help="Which matches to keep; by default the longest."),
]
OutputsOption = Annotated[
    Literal["ignore", "merge", "replace"] | None,
    _option(help="What to do with outputs; by default ignore them."),
]
Repository = Annotated[Path | None, _option(metavar="DIR", help="Where calls that start with :: look.")]
Language = Annotated[str | None, _resource("--language", "-l", metavar="CODE", help="Such as sr or en.")]
Dictionaries = Annotated[
    list[Path] | None, _resource("--dictionary", "-d", metavar="FILE", help="A DELA file. Repeatable.")
]
Morphological = Annotated[
    list[Path] | None,
    _resource("--morpho-dictionary", metavar="FILE", help="One for the morphological mode."),
]
Alphabet = Annotated[Path | None, _resource(metavar="FILE", help="A Unitex Alphabet.txt.")]
UnitexFolder = Annotated[Path | None, _resource(metavar="DIR", help="A Unitex language folder.")]
Unaccented = Annotated[bool | None, _resource(help="Whether Serbian typed without diacritics matches.")]
Guess = Annotated[
    bool | None, _resource(help="Whether the built-in grammar serves the words that the dictionaries lack.")
]
Sentences = Annotated[bool | None, _step(help="Whether to put {S} between sentences.")]
SentenceGraph = Annotated[Path | None, _step(metavar="FILE", help="A graph that marks sentences.")]
ReplaceGraph = Annotated[Path | None, _step(metavar="FILE", help="A graph that rewrites the text.")]
Cascade = Annotated[list[Path] | None, _step(metavar="FILE", help="A graph that tags the text. Repeatable.")]


def typed(argument: str) -> str:
    """An argument as it was typed, also under a locale that knows only ASCII."""
    if not any("\udc80" <= char <= "\udcff" for char in argument):
        return argument
    try:
        return os.fsencode(argument).decode()
    except UnicodeError:
        raise WmspiderError(f"{argument!a} is not valid text; set the terminal to UTF-8") from None


def job_named(name: str | None) -> Job | None:
    if name is None:
        return None
    from wmspider.job import load_job

    return load_job(Home.find(), name)


def options_of(given: dict[str, Any], job: Job | Topic | None) -> dict[str, Any]:
    """A matcher's options: the job's, with those of the command line in their place."""
    from wmspider.job.query import MATCHER_OPTIONS, matcher_options

    home = Home.find()
    # A folder that is no home gets no var/ for the sake of a cache.
    options: dict[str, Any] = {"cache_dir": home.var / "cache"} if home.jobs.is_dir() else {}
    if job:
        options = matcher_options(job, home)
    for name in MATCHER_OPTIONS:
        if (value := given.get(name)) not in (None, [], ()):
            options[name] = value
    if given.get("unless"):
        options["unless"] = typed(given["unless"])
    return options


def resources_for(given: dict[str, Any], job: Job | None) -> Resources:
    from wmspider.fst.matcher import Options, resources_of

    return resources_of(cast(Options, options_of(given, job)))


def matcher_of(given: dict[str, Any], job: Job | None) -> Matcher:
    """`given` holds a command's arguments by name. A query there replaces the job's."""
    from wmspider.job.query import query_matcher

    graph, query, phrases = given.get("graph"), given.get("query"), given.get("phrases") or ()
    query, phrases = query and typed(query), tuple(map(typed, phrases))
    asked = (graph is not None) + (query is not None) + bool(phrases)
    if asked > 1 or not (asked or (job and job.has_query)):
        raise WmspiderError("give one of --query, --graph and --phrase, or a job that has a query")
    options = options_of(given, job)
    if job and not asked:
        graph, query, phrases = job.graph, job.query, job.phrases
    elif given.get("unless") is None:
        options.pop("unless", None)
    matcher = query_matcher(graph, query, phrases, options)
    for warning in matcher.check():
        warn(warning)
    return matcher
