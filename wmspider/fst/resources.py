"""Load what a query runs with: the alphabet, the dictionaries and the built-in lemmas."""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from wmspider.errors import Message
from wmspider.fst.alphabet import Alphabet, read_pairs
from wmspider.fst.dela.automata import BinDictionary
from wmspider.fst.dela.compress import compress
from wmspider.fst.dela.lexicon import DelaLexicon, Lexicon
from wmspider.fst.dela.lines import Entry
from wmspider.fst.engine.dictionaries import Dictionaries, DictionaryGraph
from wmspider.fst.engine.program import Program
from wmspider.fst.engine.search import Budget
from wmspider.fst.engine.text import Text
from wmspider.fst.engine.validation import validate
from wmspider.fst.errors import DictionaryError
from wmspider.fst.files import Files, StrPath, decode_lines, digest
from wmspider.fst.languages.built_in import ForUnknownWords
from wmspider.fst.languages.lemmas import built_in_lemmas, language_code
from wmspider.fst.notation.grf import GraphLoader

_SWITCHES = re.compile(r"-([rm]?)([bz]?)([als]?)[-+]?$")
_POLICIES = {"a": "all", "s": "shortest"}
_LISTS = ("system_dic.def", "user_dic.def")
_CACHE_FORMAT = "1"


class Resources:
    def __init__(
        self,
        *,
        alphabet: StrPath | None = None,
        dictionaries: Iterable[StrPath] = (),
        morpho_dictionaries: Iterable[StrPath] = (),
        language: str | None = None,
        unaccented: bool = True,
        guess: bool = False,
        repository: StrPath | None = None,
        unitex_folder: StrPath | None = None,
        cache_dir: StrPath | None = None,
        confine: StrPath | None = None,
    ) -> None:
        self.files = Files(confine)
        self.language = None if language is None else language_code(language)
        self._repository = None if repository is None else Path(repository)
        self._cache = None if cache_dir is None else Path(cache_dir)
        self._contents: list[object] = []
        paths = paths_of(dictionaries)
        if unitex_folder is not None:
            paths = self._default_dictionaries(Path(unitex_folder)) + paths
            alphabet = alphabet or Path(unitex_folder, "Alphabet.txt")
        pairs = None if alphabet is None else read_pairs(Path(alphabet), self.files)
        morpho_paths = paths_of(morpho_dictionaries)
        # Unless asked, no guess adds to the matches of the user's own dictionaries.
        coded = guess or not (paths or morpho_paths)
        self.lemmas = built_in_lemmas(self.language, pairs, unaccented, coded) if self.language else None
        self.alphabet = self.lemmas.alphabet if self.lemmas else Alphabet(pairs)
        self._contents.append(
            repr((self.language, self.language == "sr" and unaccented, sorted(pairs or ())))
        )
        self._lexicons: dict[Path, tuple[DelaLexicon, list[bytes | str]]] = {}
        ranked = [(_level(path), self._source(path)) for path in dict.fromkeys(paths)]
        self._contents.append(repr([level for level, _ in ranked]))
        morphological: list[Lexicon] = [self._lexicon(path) for path in morpho_paths]
        built_in: Lexicon | None = self.lemmas
        if self.lemmas and self.lemmas.codes and paths:
            own: list[Lexicon] = [source for _, source in ranked if not isinstance(source, DictionaryGraph)]
            built_in = ForUnknownWords(self.lemmas, own)
        self.dictionaries = Dictionaries(ranked, morphological, built_in)

    def loader(self) -> GraphLoader:
        return GraphLoader(self.files, self.alphabet, self._repository)

    def revision(self) -> str:
        parts = [part if isinstance(part, bytes | str) else repr(part) for part in self._contents]
        return digest(*parts, self.lemmas.version() if self.lemmas else "")

    def look_up(self, form: str) -> list[tuple[str, list[Entry]]]:
        """Each dictionary's name, and its entries for a word or compound, whatever its priority."""
        text = Text(form.strip(), self.alphabet)
        entries = self.dictionaries.apply(text, Budget())
        found = []
        for lexicon in dict.fromkeys([*entries.lexicons.for_tokens, *entries.lexicons.morphological]):
            pairs = entries.look_up(lexicon, 0, text.token(0)) if text.chars else []
            found.append((lexicon.name, list(dict.fromkeys(e for end, e in pairs if end == len(text.chars)))))
        return found

    def _default_dictionaries(self, folder: Path) -> list[Path]:
        if not self.files.exists(folder / "Alphabet.txt"):
            raise DictionaryError(
                Message("this is not a Unitex language folder: it has no Alphabet.txt"), path=folder
            )
        lists = [folder / name for name in _LISTS if self.files.exists(folder / name)]
        names = [line.strip() for path in lists for line in self.files.read_lines(path, DictionaryError)]
        if any(names):
            return [folder / "Dela" / name for name in names if name]
        held = sorted((folder / "Dela").glob("*"))
        compiled = [path for path in held if path.suffix in (".bin", ".bin2")]
        stems = {path.stem for path in compiled}
        sources = [path for path in held if path.suffix == ".dic" and path.stem not in stems]
        return compiled + sources + [path for path in held if path.suffix == ".fst2"]

    def _source(self, path: Path) -> DelaLexicon | DictionaryGraph:
        if path.suffix.lower() not in (".fst2", ".grf"):
            return self._lexicon(path)
        grammar = self.loader().load(path)
        program = Program(grammar, self.alphabet, outputs=True)
        validate(program)
        switches = _SWITCHES.search(path.stem)
        mode, feeds, policy = switches.groups() if switches else ("", "", "")
        self._contents.append((mode, feeds, policy, [graph.states for graph in grammar.graphs]))
        outputs = "replace" if mode == "r" else "merge"
        return DictionaryGraph(path.name, program, outputs, _POLICIES.get(policy, "longest"), feeds)

    def _lexicon(self, path: Path) -> DelaLexicon:
        if path not in self._lexicons:
            suffix = path.suffix.lower()
            if suffix not in (".dic", ".bin", ".bin2"):
                raise DictionaryError(Message("expected a .dic, .bin or .bin2 dictionary"), path=path)
            data = self.files.read_bytes(path, DictionaryError)
            if suffix == ".dic":
                compiled, inf = self._compiled(path, data)
            else:
                compiled, inf = data, self._inf(path) if data[:1] in (b"\0", b"\1") else []
            lexicon = DelaLexicon(path.name, BinDictionary(path, compiled, inf), self.alphabet)
            self._lexicons[path] = lexicon, [compiled, "\n".join(inf)]
        loaded, contents = self._lexicons[path]
        self._contents += contents
        return loaded

    def _inf(self, binary: Path) -> list[str]:
        path = binary.with_suffix(".INF" if binary.suffix.isupper() else ".inf")
        if not self.files.exists(path):
            raise DictionaryError(
                Message("a .bin dictionary needs {name} beside it", name=path.name), path=binary
            )
        count, *lines = self.files.read_lines(path, DictionaryError) or [""]
        if not re.fullmatch("[0-9]{1,10}", count.strip()):
            raise DictionaryError(Message("expected the number of lines"), path=path, line=1)
        if len(lines) < int(count):
            cause = Message(
                "the file is cut short: it has {count} of its {total} lines",
                count=len(lines),
                total=int(count),
            )
            raise DictionaryError(cause, path=path, line=len(lines) + 1)
        return lines

    def _compiled(self, path: Path, data: bytes) -> tuple[bytes, list[str]]:
        nfc = self.alphabet.tolerant
        stored = self._cache and self._cache / f"{digest(_CACHE_FORMAT, str(nfc), data)}.dela"
        if stored:
            # Compression gives the file a checksum: a damaged one is simply compiled again.
            with contextlib.suppress(OSError, zlib.error):
                lines, _, compiled = zlib.decompress(stored.read_bytes()).partition(b"\n\n")
                return compiled, lines.decode().split("\n")
        compiled, inf = compress(decode_lines(data, path, DictionaryError), path, nfc=nfc)
        if stored:
            with contextlib.suppress(OSError):
                stored.parent.mkdir(parents=True, exist_ok=True)
                with tempfile.NamedTemporaryFile(dir=stored.parent, delete=False) as draft:
                    draft.write(zlib.compress("\n".join(inf).encode() + b"\n\n" + compiled, 1))
                os.replace(draft.name, stored)
        return compiled, inf


def paths_of(given: Iterable[StrPath]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [Path(path) for path in given]


def _level(path: Path) -> int:
    return {"-": 0, "+": 2}.get(path.stem[-1:], 1)
