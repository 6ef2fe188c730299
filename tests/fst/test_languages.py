import unicodedata

import pytest

from tests.fst.support import chain, found, save
from wmspider.fst import Matcher
from wmspider.fst.languages.lemmas import LANGUAGES
from wmspider.text.normalize import normalize_text

SPELLINGS = [
    "Tadićem",
    "Тадићу",
    "ТАДИЋ",
    "TADIĆA",
    "Tadica",
    "TADICU",
    "Ta\u00addić",
    "Ta\u200bdiću",
    "Tadic\u0301a",
]
TEAM = {
    "reprezentacija Srbije": "reprezentacijom Srbije",
    "naša reprezentacija": "нашој репрезентацији",
    "reprezentativci Srbije": "reprezentativaca Srbije",
    "fudbaleri Srbije": "FUDBALERIMA SRBIJE",
    "tim „orlova“": 'timu "orlova"',
    "naš nacionalni tim": "naseg nacionalnog tima",
    "tim Radomira Antića": "тимом Радомира Антића",
    "srpski fudbaleri": "Srpskih fudbalera",
    "srpska ekipa": "srpsku ekipu",
    "srpska reprezentacija": "српске репрезентације",
}


@pytest.mark.parametrize("query", ["<Tadić>", "<Тадић>", "<<^Tadić>>", "<<^Тадић>>"])
def test_every_spelling_of_a_name_is_found_as_the_page_wrote_it(query):
    text = "Љубав\u00a0 и " + ", ".join([*SPELLINGS, "Tadija", "Tadič", "Тадица", "tadić"])
    assert found(query, text, language="sr") == SPELLINGS


@pytest.mark.parametrize("query", ["Đoković", "Ђоковић", '"Đoković"', "<Đoković>", "<<^Đoković$>>"])
def test_diacritics_may_be_missing_but_not_different(query):
    text = "Djokovic Djoković Đokovic Ђоковић Đokovič Ђоковиц"
    assert found(query, text, language="sr") == ["Djokovic", "Djoković", "Đokovic", "Ђоковић"]
    assert found(query, text, language="sr", unaccented=False) == ["Ђоковић"]


@pytest.mark.parametrize(
    "forms",
    [
        "Tramp Trampa Трампу TRAMPOM",
        "Nenad Nenada Nenadu",
        "Čačak Čačka Чачку Cackom",
        "Šabac Šapca ШАПЦУ Sapcem",
        "Pavle Pavla Pavlu Pavlom",
        "Lukašenko Lukašenka Lukašenkom",
        "Sarkozi Sarkozija Саркозијем",
        "Mario Marija Marijem",
        "Požega Požege Požezi",
        "Rama Rame Rami Ramu Ramom",
        "Ljubiša LJubiše LJUBIŠI Љубишом",
        "Đinđić Djindjica Dindicu",
    ],
)
def test_a_name_is_found_in_every_case(forms):
    assert found(f"<{forms.split()[0]}>", forms, language="sr") == forms.split()


def test_d_stands_for_dj_only_in_a_name_that_is_no_other_word():
    assert found("<Đoković> + <vođa>", "Dokovic Doković Voda voda", language="sr") == ["Dokovic"]
    assert found("<Đoković>", "Dokovic", language="sr", unaccented=False) == []


def test_a_word_with_some_diacritics_is_taken_as_written():
    assert found("Koštić", "Kostić Kostic Koštić", language="sr") == ["Kostic", "Koštić"]


@pytest.mark.parametrize("query", ["ljubav", "љубав", "<ljubav>", "<<^љуб>>", "<<^[љњ]ub>>"])
def test_digraphs_are_one_letter_in_cyrillic(query):
    words = ["ljubav", "Ljubav", "LJUBAV", "љубав", "Љубав", "ЉУБАВ"]
    assert found(query, " ".join(words), language="sr") == words


@pytest.mark.parametrize(
    "lines",
    ["Njegošu,Njegoš.N:3\ndžepnim nožem,džepni nož.N:6", "Његошу,Његош.N:3\nџепним ножем,џепни нож.N:6"],
)
@pytest.mark.parametrize("query", ["<N>", "<Njegoš.N:3> + <џепни нож>"])
def test_a_dela_in_either_script_serves_both(tmp_path, lines, query):
    words = ["Njegošu", "ЊЕГОШУ", "NJEGOSU", "џепним ножем", "dzepnim nozem", "DŽEPNIM NOŽEM"]
    path = save(tmp_path, "d.dic", lines)
    assert found(query, ", ".join([*words, "njegošu", "Његосу"]), language="sr", dictionaries=[path]) == words


def test_a_dela_adds_to_the_built_in_lemmas(tmp_path):
    path = save(tmp_path, "d.dic", "Noletu,Đoković.N")
    assert found("<Đoković>", "Noletu Đokoviću", language="sr", dictionaries=[path]) == ["Noletu", "Đokoviću"]


def test_a_code_is_not_mistaken_for_the_built_in_lemma_of_a_letter(tmp_path):
    path = save(tmp_path, "d.dic", "nov,.A")
    assert found("<A>", "A onda?", language="sr", dictionaries=[path]) == []


def test_a_latin_alphabet_file_does_not_hide_cyrillic(tmp_path):
    path = save(tmp_path, "Alphabet.txt", "Aa\nBb\n")
    assert found("<WORD>", "Тадић", language="sr", alphabet=path) == ["Тадић"]


def test_the_morphological_mode_and_outputs_keep_the_script_of_the_page(tmp_path):
    path = save(tmp_path, "g.grf", chain("$<", "najlj", "$x(", "<LETTER>/$[1,]$", "$x)", "$>", "<E>/=$x$"))
    matches = Matcher.from_file(path, language="sr", outputs="merge").find("најљући najljuci")
    assert [match.output for match in matches] == ["најљући=ући", "najljuci=uci"]


@pytest.mark.parametrize(("phrase", "inflected"), TEAM.items())
def test_the_national_team_phrases_of_the_paper(phrase, inflected):
    matcher = Matcher.from_phrases(TEAM, language="sr")
    for written in (phrase, inflected):
        assert found(matcher, f"Danas o tome: {written}, kažu.") == [written]
    assert found(matcher, "reprezentacija Hrvatske, srpska vlada, taj Radomir Antić") == []


@pytest.mark.parametrize(
    ("phrase", "text", "expected"),
    [
        ("Predsednik Srbije", "sa predsednikom Srbije", ["predsednikom Srbije"]),
        ("boris tadić", "Borisu Tadiću", ["Borisu Tadiću"]),
        ("Vuk", "vuk i Vuka", ["Vuka"]),
        ("SAD", "Sad u SAD", ["SAD"]),
        ("list Blic", "u listu „Blicu", ["listu „Blicu"]),
        ("G17 plus", "G17 plus, G170 plus", ["G17 plus"]),
        ("C++ (jezik)", "C++ (jezika)", ["C++ (jezika)"]),
        ("Crvena Zvezda", "Crvenoj zvezdi", ["Crvenoj zvezdi"]),
        ("NOVI SAD", "iz Novog Sada", ["Novog Sada"]),
        ("predsednik SAD", "predsednik sad, predsednika SAD-a", ["predsednika SAD-a"]),
        ("MUP Srbije", "МУП-у Србије, MUP Srbije", ["МУП-у Србије", "MUP Srbije"]),
        ("mup srbije", "MUP-a Srbije", ["MUP-a Srbije"]),
        ("SNS-a", "SNS, SNS-om, SNSu, SNS-SPS", ["SNS", "SNS-om", "SNSu", "SNS"]),
        ("NATO", "Nato, Natoa, nato", ["Nato", "Natoa"]),
        ("aleksandar vucic", "Александра Вучића", ["Александра Вучића"]),
        ("Djoković", "Đokovića, Đokovič", ["Đokovića"]),
        ("Bela kuca", "Beloj kući", ["Beloj kući"]),
        ("Ponos", "Ponošu", ["Ponošu"]),
        ("Dokovic", "Đokoviću", ["Đokoviću"]),
        ("Donalda Trampa", "Donald Tramp", ["Donald Tramp"]),
        ("sto", "što sto", ["sto"]),
        ("tramp", "Trampa", ["Trampa"]),
        ("Vučić", "Vučićevoj, ВУЧИЋЕВ, Vucicevog", ["Vučićevoj", "ВУЧИЋЕВ", "Vucicevog"]),
        ("Ana Brnabić", "Ani Brnabić, Ane Brnabićeve", ["Ani Brnabić", "Ane Brnabićeve"]),
        ("Kos", "Kosovu, Kosovo, Kosu", ["Kosu"]),
        ("Srbi", "Srbija, Srbiju, Srbima", ["Srbima"]),
        ("Rašković-Ivić", "Rašković Ivić, Rašković–Ivić", ["Rašković Ivić", "Rašković–Ivić"]),
    ],
)
def test_phrases_need_no_syntax(phrase, text, expected):
    assert found(Matcher.from_phrases([phrase], language="sr"), text) == expected


def test_unless_drops_only_the_matches_that_it_overlaps():
    text = "Dušan Tadić, Boris Tadić, Душана Тадића i Tadiću"
    assert found("<Tadić>", text, language="sr", unless="<Dušan> <Tadić>") == ["Tadić", "Tadiću"]


def test_other_languages_have_lemmas_and_see_through_odd_characters():
    text = unicodedata.normalize("NFD", "Les che\u00advaux\u202fétaient là")
    assert found("<cheval> <être>", text, language="fr") == [text[4:-4]]
    assert found("<mouse>", "MICE and mouses", language="en")[0] == "MICE"
    assert found("chevaux", text) == []


def test_every_language_of_simplemma_is_offered():
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    assert set(LANGUAGES) - {"sr", "hr", "bs"} == SUPPORTED_LANGUAGES


def test_normalize_text():
    assert normalize_text(" Ta\u00addic\u200b\u0301 \u00a0\n je\t") == "Tadić je"
    assert normalize_text("a\x1fb  c ") == "a b c"
