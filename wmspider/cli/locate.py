"""The concordancer, over files or over what a job has stored, and the graph compiler."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from wmspider.cli import concordance
from wmspider.cli import query as q
from wmspider.cli.archive import archived, stored_pages
from wmspider.cli.concordance import Line, Order
from wmspider.cli.explanation import print_explanations
from wmspider.cli.inputs import Source, read_source, warn, with_progress
from wmspider.cli.writing import write_text
from wmspider.errors import WmspiderError

if TYPE_CHECKING:
    from wmspider.fst import Matcher
    from wmspider.job import Job

commands = typer.Typer()

_Sort = Annotated[Order, typer.Option(help="The order of the lines.")]
_Context = Annotated[int | None, typer.Option(min=1, max=2000, metavar="N", help="Characters on each side.")]
_Count = Annotated[bool, typer.Option("--count", "-c", help="Print how often each match occurs.")]
_Jsonl = Annotated[bool, typer.Option("--jsonl", help="Print a JSON object for each match.")]
_Collocates = Annotated[
    Literal["words", "lemmas"] | None, typer.Option(help="Print what stands near the matches, by frequency.")
]
_Window = Annotated[int, typer.Option(min=1, max=20, metavar="N", help="Collocates on each side.")]
_WORD_ROOM = 40  # characters of context for each word of a window


@commands.command()
def locate(
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE_OR_URL]...", help="By default, standard input.")
    ] = None,
    query: q.Query = None,
    graph: q.Graph = None,
    phrases: q.Phrases = None,
    job: q.JobName = None,
    unless: q.Unless = None,
    policy: q.PolicyOption = None,
    outputs: q.OutputsOption = None,
    repository: q.Repository = None,
    language: q.Language = None,
    dictionaries: q.Dictionaries = None,
    morpho_dictionaries: q.Morphological = None,
    alphabet: q.Alphabet = None,
    unitex_folder: q.UnitexFolder = None,
    unaccented: q.Unaccented = None,
    guess: q.Guess = None,
    sentences: q.Sentences = None,
    sentence_graph: q.SentenceGraph = None,
    replace_graph: q.ReplaceGraph = None,
    cascade: q.Cascade = None,
    sort: _Sort = Order.TEXT,
    context: _Context = None,
    count: _Count = False,
    jsonl: _Jsonl = False,
    collocates: _Collocates = None,
    window: _Window = 3,
    concord: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write Unitex's concord.ind and concord.n there.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Say why the query matches each text, or why not.")
    ] = False,
    boolean: Annotated[
        str | None, typer.Option(metavar="QUERY", help="With --explain: a Boolean query.")
    ] = None,
    topic: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --explain: a topic's query.")
    ] = None,
) -> None:
    """Print a concordance of files or pages. Nothing is stored or sent."""
    given, names = dict(locals()), inputs or ["-"]
    if concord and len(names) > 1:
        raise WmspiderError("--concord describes one text: give one file")
    if not inputs and sys.stdin.isatty():
        raise WmspiderError("give a file or a URL to search, or pipe text in")
    the_job = q.job_named(job)
    if explain:
        return print_explanations(names, given, the_job)
    if boolean or topic:
        raise WmspiderError("--boolean and --topic go with --explain; `wmspider find` searches the archive")
    matcher = q.matcher_of(given, the_job)
    unread: list[str] = []

    def sources() -> Iterator[Source]:
        for name in with_progress(names, "Searching"):
            try:
                yield read_source(name, the_job, plain_whole=the_job is None)
            except WmspiderError as error:
                unread.append(name)
                warn(str(error))

    context = _WORD_ROOM * (window + 1) if collocates else context or concordance.default_context()
    if concord:
        read = list(sources())
        lines: Iterable[Line] = list(_lines(matcher, read, context))
        for source in read:
            _write_concord(concord, source, lines, q.options_of(given, the_job))
    else:
        lines = _lines(matcher, sources(), context)
    _print(lines, given, the_job, context, named=len(names) > 1)
    if unread:
        raise typer.Exit(1)
    return None


@commands.command()
def search(
    job: Annotated[
        str | None, typer.Argument(metavar="[JOB]", help="Its language and dictionaries apply.")
    ] = None,
    query: q.Query = None,
    graph: q.Graph = None,
    phrases: q.Phrases = None,
    unless: q.Unless = None,
    policy: q.PolicyOption = None,
    outputs: q.OutputsOption = None,
    language: q.Language = None,
    dictionaries: q.Dictionaries = None,
    guess: q.Guess = None,
    sentences: q.Sentences = None,
    sentence_graph: q.SentenceGraph = None,
    replace_graph: q.ReplaceGraph = None,
    cascade: q.Cascade = None,
    sort: _Sort = Order.TEXT,
    context: _Context = None,
    count: _Count = False,
    jsonl: _Jsonl = False,
    collocates: _Collocates = None,
    window: _Window = 3,
    repeats: Annotated[
        bool, typer.Option("--repeats", help="Show a block on every page that has it.")
    ] = False,
) -> None:
    """Print a concordance of a job's stored pages, or of the archive's articles. No request is made."""
    given = dict(locals())
    the_job = q.job_named(job)
    matcher = q.matcher_of(given, the_job)
    context = _WORD_ROOM * (window + 1) if collocates else context or concordance.default_context()
    stored = with_progress(stored_pages(the_job) if the_job else archived(None), "Searching")
    _print(_lines(matcher, stored, context, None if repeats else set()), given, the_job, context, named=True)


def _lines(
    matcher: Matcher, sources: Iterable[Source], context: int, shown: set[int] | None = None
) -> Iterator[Line]:
    """With `shown`, a block that stands on several pages counts on the first alone."""
    from wmspider.search.limits import UNLIMITED
    from wmspider.search.searcher import Searcher

    searcher = Searcher({"": matcher}, UNLIMITED)
    for name, texts, is_verbatim in sources:
        page = searcher.search_verbatim(texts[0]) if is_verbatim else searcher.search(texts)
        result = page.results[""]
        if result.cut:
            warn(f"{name}: the query hit the step budget, so some matches may be missing")
        offsets = accumulate((len(text) + 1 for text in page.texts), initial=0)
        for text, offset in zip(page.texts, offsets, strict=False):
            if not (matches := result.matches.get(text)):
                continue
            if shown is not None:
                if hash(text) in shown:
                    continue
                shown.add(hash(text))
            for match in matches:
                start, end = match.start, match.end
                left, right = text[max(0, start - context) : start], text[end : end + context]
                yield Line(name, left, text[start:end], right, match.output, offset + start, offset + end)


def _print(
    lines: Iterable[Line], given: dict[str, Any], job: Job | None, context: int, *, named: bool
) -> None:
    """`given` holds the command's arguments by name."""
    sort = given["sort"]
    if given["count"] + given["jsonl"] + bool(given["collocates"]) > 1:
        raise WmspiderError("give only one of --count, --jsonl and --collocates")
    lines = concordance.in_order(lines, sort)
    if given["count"]:
        printed = concordance.frequencies(lines)
    elif given["collocates"]:
        printed = _collocates(lines, given, job)
    elif given["jsonl"]:
        printed = (json.dumps(line._asdict(), ensure_ascii=False) for line in lines)
    else:
        sources = ("above" if sort is Order.TEXT else "beside") if named else ""
        printed = concordance.rendered(lines, context, sources=sources)
    any_line = False
    for text in printed:
        any_line = True
        print(text)
    if not any_line:
        warn("no matches")


def _collocates(lines: Iterable[Line], given: dict[str, Any], job: Job | None) -> Iterator[str]:
    from wmspider.fst.frequencies import collocates

    resources, lemmas = q.resources_for(given, job), given["collocates"] == "lemmas"
    if lemmas and not (resources.lemmas or resources.dictionaries.dela):
        raise WmspiderError("lemmas need a language or a dictionary, such as --language sr")
    found = collocates(((line.left, line.right) for line in lines), resources, given["window"], lemmas=lemmas)
    if found:
        yield f"{'in all':>7}{'left':>7}{'right':>7}"
    for word, left, right in found:
        yield f"{left + right:7}{left:7}{right:7}  {word}"


def _write_concord(folder: Path, source: Source, lines: Iterable[Line], options: dict[str, Any]) -> None:
    from wmspider.fst import Match
    from wmspider.fst.concord import concord_ind, concord_n
    from wmspider.fst.resources import Resources

    text = "\n".join(source.texts)
    matches = [Match(line.start, line.end, line.output) for line in lines]
    letters = Resources(
        **{name: options[name] for name in {"alphabet", "language", "unitex_folder"} & options.keys()}
    )
    files = {
        "concord.ind": concord_ind(text, matches, letters.alphabet, options.get("outputs", "ignore")),
        "concord.n": concord_n(text, matches, letters.alphabet),
    }
    for name, content in files.items():
        # Unitex's own default: UTF-16LE with a byte order mark, and CRLF.
        write_text(folder / name, "\ufeff" + content.replace("\n", "\r\n"), "utf-16-le")


@commands.command("compile")
def compile_(
    graph: Annotated[Path | None, typer.Argument(metavar="[GRAPH]", help="A .grf file.")] = None,
    query: q.Query = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="By default the graph's name with .fst2."),
    ] = None,
    repository: q.Repository = None,
    alphabet: q.Alphabet = None,
) -> None:
    """Write a graph with its subgraphs, or an expression, as an .fst2 file."""
    from wmspider.fst.notation.fst2 import write_fst2
    from wmspider.job.query import query_matcher

    if (graph is None) == (query is None):
        raise WmspiderError("give a .grf file or --query, one of the two")
    options = {"alphabet": alphabet, "repository": repository, "outputs": "merge"}
    compiled = write_fst2(query_matcher(graph, query and q.typed(query), (), options).grammar)
    output = output or (graph and graph.with_suffix(".fst2"))
    if output is None:
        print(compiled, end="")
    elif graph and output.resolve() == graph.resolve():
        raise WmspiderError("this would overwrite the graph; name another file with --output", path=graph)
    else:
        write_text(output, compiled)
        print(f"Wrote {output}")
