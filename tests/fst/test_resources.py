import doctest
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fst.support import DELA, chain, found, save
from wmspider.fst import Matcher, resources
from wmspider.fst.alphabet import Alphabet
from wmspider.fst.concord import concord_ind, concord_n
from wmspider.fst.dela.automata import BinDictionary
from wmspider.fst.dela.compress import compress
from wmspider.fst.dela.lexicon import DelaLexicon
from wmspider.fst.dela.lines import Entry, format_line, parse_line
from wmspider.fst.dela.masks import Mask

WORDS = st.text("ab1,.=/\\+:_- љ𝔞", min_size=1, max_size=6).filter(lambda word: word == word.strip())
CODES = st.lists(WORDS, min_size=1, max_size=2).map(tuple)


@given(st.lists(st.builds(Entry, WORDS, WORDS, CODES, CODES), min_size=1, max_size=6))
def test_entries_survive_formatting_and_compression(entries):
    assert [parse_line(format_line(entry)) for entry in entries] == [[entry] for entry in entries]
    path, alphabet = Path("d.dic"), Alphabet()
    automaton = BinDictionary(path, *compress([format_line(entry) for entry in entries], path))
    lexicon = DelaLexicon("d", automaton, alphabet)
    for entry in entries:
        assert entry in lexicon.read(entry.form)[0]
        gate = lexicon.gate([Mask(entry.lemma)], spaced=" " in entry.form)
        assert gate(alphabet.token.match(entry.form)[0])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \n\n"])
def test_files_work_however_they_were_saved(tmp_path, encoding, ending):
    for name, text in {
        "g.grf": chain("<čaša>", "Đ"),
        "d.dic": "čaše,čaša.N\n",
        "a.txt": "#ač\n#ĎŽ\n",
    }.items():
        (tmp_path / name).write_bytes(text.replace("\n", ending).encode(encoding))
    options = {"dictionaries": [tmp_path / "d.dic"], "alphabet": tmp_path / "a.txt"}
    assert found(Matcher.from_file(tmp_path / "g.grf", **options), "čaše Đ") == ["čaše Đ"]


@pytest.mark.parametrize(
    ("encoding", "form", "lemma"), [("cp1250", "Tadića", "Tadić"), ("cp1251", "Србије", "Србија")]
)
def test_a_dictionary_may_be_in_a_windows_code_page(tmp_path, encoding, form, lemma):
    (tmp_path / "d.dic").write_bytes(f"{form},{lemma}.N\r\n".encode(encoding))
    assert found(f"<{lemma}>", form, dictionaries=[tmp_path / "d.dic"]) == [form]


def test_decomposed_queries_and_dictionaries_work_with_a_language(tmp_path):
    graph = save(tmp_path, "g.grf", unicodedata.normalize("NFD", chain("<čaša.N> ćup")))
    path = save(tmp_path, "d.dic", unicodedata.normalize("NFD", "čaše,čaša.N"))
    assert found(Matcher.from_file(graph, dictionaries=[path], language="sr"), "čaše ćup") == ["čaše ćup"]


def test_a_text_dictionary_is_compiled_once(tmp_path, dela):
    options = {"dictionaries": [dela], "cache_dir": tmp_path / "cache"}
    first = Matcher.from_expression("<cat>", **options)
    (stored,) = (tmp_path / "cache").iterdir()
    written = stored.stat()
    second = Matcher.from_expression("<cat>", **options)
    assert (stored.stat().st_ino, stored.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)
    assert (found(second, "cats"), second.revision, second.files) == (["cats"], first.revision, [dela])
    stored.write_bytes(stored.read_bytes()[:-9])
    assert found("<cat>", "cats", **options) == ["cats"]


def test_the_revision_follows_contents_and_not_paths(tmp_path):
    def revision(folder, word="cat", lines=DELA, **options):
        save(tmp_path / folder, "sub.grf", chain(word))
        path = save(tmp_path / folder, "g.grf", chain(":sub"))
        return Matcher.from_file(
            path, dictionaries=[save(tmp_path / folder, "d.dic", lines)], **options
        ).revision

    assert revision("one") == revision("two")
    changes = [{}, {"word": "dog"}, {"lines": "a,.N"}, {"policy": "all"}, {"unless": "a"}, {"language": "sr"}]
    changes += [{"language": "sr", "unaccented": False}, {"outputs": "merge"}]
    assert len({revision("one", **change) for change in changes}) == len(changes)


def test_files_lists_subgraphs_from_the_repository(tmp_path):
    names = save(tmp_path, "Graphs/people/names.grf", chain("Ana"))
    main = save(tmp_path, "Graphs/news/g.grf", chain("::people:names"))
    assert Matcher.from_file(main).files == [main, names]
    assert found("::people:names", "Ana", repository=tmp_path / "Graphs") == ["Ana"]


def test_a_unitex_folder_gives_its_alphabet_and_default_dictionaries(tmp_path):
    save(tmp_path, "Alphabet.txt", "#az")
    save(tmp_path, "Dela/one.dic", "se,.N")
    save(tmp_path, "Dela/two.dic", "or,.N")
    assert found("<N>", "señor", unitex_folder=tmp_path) == ["se", "or"]
    save(tmp_path, "system_dic.def", "two.dic\n")
    assert found("<N>", "señor", unitex_folder=tmp_path) == ["or"]


def test_each_dictionary_says_what_it_knows(dela):
    known = dict(resources.Resources(dictionaries=[dela], language="en").look_up("Hot dogs"))
    assert known == {
        "small.dic": [Entry("hot dogs", "hot dog", ("N", "Food"), ("p",))],
        "built-in English lemmas": [],
    }


def test_result_files_count_in_tokens():
    text, alphabet = "a  b 12, the\ncat", Alphabet()
    matches = Matcher.from_expression("the/X cat + the/Y cat", outputs="merge").find(text)
    assert (
        concord_ind(text, matches, alphabet, "merge") == "#M\n8.0.0 10.2.0 Xthe cat\n8.0.0 10.2.0 Ythe cat\n"
    )
    summary = "1 match\n(2 outputs)\n3 recognized units\n(27.273% of the text is covered)\n"
    assert concord_n(text, matches, alphabet) == summary


def test_nothing_heavy_is_imported_until_a_lemma_is_needed():
    script = (
        "import sys; from wmspider.fst import Matcher;"
        "m = Matcher.from_expression('Tadić + <<^a>>', language='sr'); m.find('Tadić'); m.revision;"
        "Matcher.from_expression('<Tadić>', language='sr').check();"
        "print({'scrapy', 'sqlalchemy', 'simplemma', 'lemmagen3'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize("page", ["python-api.md", "languages.md"])
def test_the_examples_in_the_docs_hold(page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8").replace("```", "")
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, page, None, 0))
    assert results.attempted and not results.failed


def test_every_word_is_unknown_when_the_only_dictionary_is_a_graph_that_finds_nothing(tmp_path):
    graph = save(tmp_path, "names.grf", chain("<FIRST>", "<E>/,.N"))
    assert found("<!DIC>", "a cat", dictionaries=[graph]) == ["a", "cat"]
    assert found("<!DIC>", "a Cat", dictionaries=[graph]) == ["a"]
