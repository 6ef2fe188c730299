import pytest

from wmspider.fst import DictionaryError
from wmspider.fst.dela.importing import read_entries
from wmspider.fst.dela.lines import format_line

TABLE = "Tadića\tTadić\tN+NProp:ms2\nčaše\tčaša\tN:fs2\n"
LINES = ["Tadića,Tadić.N+NProp:ms2", "čaše,čaša.N:fs2"]


@pytest.fixture
def imported(tmp_path):
    def imported(content):
        (tmp_path / "words.txt").write_bytes(content.encode() if isinstance(content, str) else content)
        return [format_line(entry) for entry in read_entries(tmp_path / "words.txt")]

    return imported


@pytest.mark.parametrize(
    "saved",
    [
        TABLE,
        TABLE.encode("utf-16"),
        TABLE.replace("\t", ";").replace("\n", ";;\r\n").encode("utf-8-sig"),
        TABLE.replace("\t", ", "),
        TABLE.replace("\t", "  "),
        f"Rečnik\n\nForm\tLemma\tTag\n{TABLE}\n\t\t\n",
        '"lemma","tag","form"\n"Tadić","N+NProp:ms2","Tadića"\n"čaša","N:fs2","čaše"',
        TABLE + '"\t"\tPUNCT\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(imported, saved):
    assert imported(saved) == LINES


def test_a_treebank_gives_codes_and_inflections(imported):
    rows = [
        "1\tRekla\treći\tVERB\tVmp-sf\tGender=Fem|Number=Sing|Tense=Past|VerbForm=Part|Voice=Act",
        "2-3\tnije\t_\t_\t_\t_",
        "2\tje\tbiti\tAUX\tVar3s\tMood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin",
        "3\t3,5\t3,5\tNUM\tMdc\t_",
        "4\tNišu\tNiš\tPROPN\tNpmsl\tCase=Dat,Loc|Gender=Masc|Number=Sing",
        "5\t.\t.\tPUNCT\tZ\t_",
    ]
    text = "# text = Rekla je\n" + "".join(f"{row}\t0\troot\t_\t_\n" for row in rows)
    assert imported(text) == [
        "rekla,reći.V:Gfs",
        "je,biti.V+Aux:Pzs",
        "3\\,5,.NUM",
        "Nišu,Niš.N+NProp:ms3:ms7",
    ]


def test_multext_tags_keep_their_part_of_speech(imported):
    assert imported("Niša\tNiš\tNpmsg\nu\tu\tSl\n") == ["Niša,Niš.N+NProp+Npmsg", "u,.PREP+Sl"]


def test_a_short_row_is_refused_by_its_line(imported):
    with pytest.raises(DictionaryError, match=r"words\.txt:3: expected a form, a lemma and a tag"):
        imported(TABLE + "vlade\tvlada\n")
