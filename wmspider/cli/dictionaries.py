"""Looking into dictionaries, and making them."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from wmspider.cli import query as q
from wmspider.cli.inputs import with_progress
from wmspider.cli.writing import write_text
from wmspider.errors import WmspiderError

commands = typer.Typer()
_dict = typer.Typer(help="Look words up, and build DELA dictionaries.", no_args_is_help=True)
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
) -> None:
    """Show what each dictionary knows of a word, and so which masks match it."""
    given = dict(locals())
    from wmspider.fst.dela.lines import format_line
    from wmspider.fst.resources import Resources

    options = q.options_of(given, q.job_named(job))
    if not any(map(options.get, ("language", "dictionaries", "morpho_dictionaries", "unitex_folder"))):
        raise WmspiderError("name the dictionaries to ask: --language sr, --dictionary FILE or --job NAME")
    resources = Resources(**{k: v for k, v in options.items() if k not in ("policy", "outputs", "unless")})
    for word in map(q.typed, words):
        print(word)
        for name, entries in resources.look_up(word):
            # Built-in lemmas go by the spelling that they belong to: "Vucica" may be "Vučića".
            known: dict[str, list[str]] = {}
            for entry in entries:
                shown = format_line(entry) if entry.codes else f"<{entry.lemma}>"
                known.setdefault("" if entry.codes else entry.form, []).append(shown)
            (_, first), *others = known.items() or [("", ["nothing"])]
            print(f"  {name}: {'  '.join(first)}")
            for form, lemmas in others:
                print(f"    as {form}: {'  '.join(lemmas)}")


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
