"""Looking into dictionaries, and making them."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from wmspider.cli import query as q
from wmspider.cli.archive import archived
from wmspider.cli.inputs import Source, read_source, warn, with_progress
from wmspider.cli.writing import write_text
from wmspider.errors import WmspiderError

if TYPE_CHECKING:
    from wmspider.fst.dela.lines import Entry
    from wmspider.fst.resources import Resources
    from wmspider.job import Job

commands = typer.Typer()
_dict = typer.Typer(
    help="Look words up, list forms and unknown words, and build DELA dictionaries.", no_args_is_help=True
)
commands.add_typer(_dict, name="dict")


@_dict.command()
def lookup(
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="Quote a compound.")],
    job: q.JobName = None,
    language: q.Language = None,
    dictionaries: q.Dictionaries = None,
    morpho_dictionaries: q.Morphological = None,
    alphabet: q.Alphabet = None,
    unitex_folder: q.UnitexFolder = None,
    unaccented: q.Unaccented = None,
    guess: q.Guess = None,
) -> None:
    """Show what each dictionary knows of a word, and so which masks match it."""
    given = dict(locals())
    resources = _asked(given, q.job_named(job))
    for word in map(q.typed, words):
        print(word)
        for name, entries in resources.look_up(word):
            first, *others = _described(entries, resources.alphabet.fold(word))
            print(f"  {name}: {first}", *others, sep="\n    ")


def _asked(given: dict[str, Any], job: Job | None) -> Resources:
    resources = q.resources_for(given, job)
    if not (resources.lemmas or resources.dictionaries.ranked or resources.dictionaries.morphological):
        raise WmspiderError("name the dictionaries to ask: --language sr, --dictionary FILE or --job NAME")
    return resources


def _described(entries: list[Entry], word: str) -> list[str]:
    """A line for each reading, then the other lemmas. "Vucica" may be "Vučića", so those go by spelling."""
    from wmspider.fst.dela.lines import format_line
    from wmspider.fst.languages.hbs.codes import is_likely

    lines = [format_line(entry) for entry in entries if is_likely(entry)]
    shown = {entry.lemma for entry in entries if is_likely(entry)}
    shown |= {entry.lemma.lower() for entry in entries if not entry.lemma.islower()}  # the case rule
    lemmas: dict[str, dict[str, None]] = {}
    for entry in entries:
        if entry.lemma not in shown:
            spelling = "" if entry.form.lower() == word.lower() else f"as {entry.form.lower()}: "
            lemmas.setdefault(spelling, {})[f"<{entry.lemma}>"] = None
    also = "also " * bool(lines)
    return lines + [also + spelling + "  ".join(each) for spelling, each in lemmas.items()] or ["nothing"]


@_dict.command()
def forms(
    phrases: Annotated[
        list[str] | None, typer.Argument(metavar="[PHRASE]...", help="By default, the job's phrases.")
    ] = None,
    job: q.JobName = None,
    language: q.Language = None,
    dictionaries: q.Dictionaries = None,
    unaccented: q.Unaccented = None,
    suggest: Annotated[bool, typer.Option(help="Whether to look for other spellings in the archive.")] = True,
) -> None:
    """List what a phrase will match, and the other spellings of its names that the archive has."""
    given = dict(locals())
    from wmspider.fst.forms import phrase_forms
    from wmspider.fst.spellings import suggest_spellings

    the_job = q.job_named(job)
    typed = list(map(q.typed, phrases or ())) or list(the_job.phrases if the_job else ())
    resources = q.resources_for(given, the_job)
    if not typed:
        raise WmspiderError("give a phrase, or a job that has phrases")
    if not resources.language:
        raise WmspiderError("phrases need a language, such as --language sr")
    width = shutil.get_terminal_size((110, 0)).columns
    wrap = textwrap.TextWrapper(width, "  ", "    ", break_on_hyphens=False).fill
    for phrase in typed:
        words = phrase_forms(phrase, resources)
        print(phrase)
        for word, found, possessives in words:
            print(wrap(f"{word}: {' '.join(found)}"))
            if possessives:
                print(wrap(f"and, in every case: {' '.join(possessives)}"))
    if suggest and (spellings := suggest_spellings(typed, _texts(archived(the_job)), resources.language)):
        print("The archive also has these spellings. Add those that you mean as phrases:")
        for spelling in spellings:
            print(f"{spelling.matches:7}  {spelling.phrase}")


@_dict.command()
def unknown(
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE_OR_URL]...", help="By default, the archive.")
    ] = None,
    job: q.JobName = None,
    language: q.Language = None,
    dictionaries: q.Dictionaries = None,
    alphabet: q.Alphabet = None,
    unitex_folder: q.UnitexFolder = None,
    unaccented: q.Unaccented = None,
) -> None:
    """List the words that the dictionaries lack, most frequent first."""
    given = dict(locals())
    from wmspider.fst.frequencies import unknown_words
    from wmspider.fst.matcher import Options

    the_job = q.job_named(job)
    _asked(given, the_job)
    sources = (read_source(name, the_job) for name in inputs) if inputs else archived(the_job)
    counts = unknown_words(_texts(sources), cast(Options, q.options_of(given, the_job)))
    for word, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])):
        print(f"{count:7}  {word}")
    if not counts:
        warn("no unknown words" if inputs else "the archive has no unknown words, or no articles yet")


def _texts(sources: Iterable[Source]) -> Iterator[str]:
    from wmspider.search.piecewise import without_tags

    return (without_tags(text) for source in with_progress(sources, "Reading") for text in source.texts)


@_dict.command("import")
def import_(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="CoNLL-U, or a table of form, lemma and tag.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default, standard output.")
    ] = None,
) -> None:
    """Build a DELA dictionary (.dic) from a treebank or a table."""
    from wmspider.fst.dela.importing import read_entries
    from wmspider.fst.dela.lines import format_line

    if output and output.resolve() in (file.resolve() for file in files):
        raise WmspiderError("this would overwrite the input; name another file", path=output)
    lines = {format_line(entry) for file in with_progress(files, "Reading") for entry in read_entries(file)}
    text = "".join(f"{line}\n" for line in sorted(lines))
    if output:
        write_text(output, text)
        print(f"Wrote {len(lines):,} entries to {output}")
    else:
        print(text, end="")


@_dict.command()
def languages() -> None:
    """List the languages that have built-in lemmas."""
    from wmspider.fst.languages.lemmas import LANGUAGES

    for code, name in sorted(LANGUAGES.items()):
        print(f"{code:4} {name}")
