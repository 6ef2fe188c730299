"""The built-in grammar of Serbian, Croatian and Bosnian."""

import random

import pytest

from tests.fst.support import found, save
from wmspider.fst import Matcher
from wmspider.fst.dela.lines import format_line
from wmspider.fst.forms import phrase_forms
from wmspider.fst.languages.hbs.word_list import word_list
from wmspider.fst.required import WordKeys
from wmspider.fst.resources import Resources
from wmspider.fst.serbian import cyrillic, without_diacritics
from wmspider.text.keys import text_keys, word_key

SERBIAN = Resources(language="sr")


def readings(word):
    return {format_line(entry) for _, entries in SERBIAN.look_up(word) for entry in entries if entry.codes}


def phrase_finds(phrase, marked, language="sr"):
    """Whether the matches are what stands in brackets."""
    expected = [part.partition("]")[0] for part in marked.split("[")[1:]]
    text = marked.replace("[", "").replace("]", "")
    assert found(Matcher.from_phrases([phrase], language=language), text) == expected


@pytest.mark.parametrize(
    "line",
    [
        "vojnicima,vojnik.N:mp3:mp6:mp7",
        "građani,građanin.N:mp1:mp5",
        "nosiocu,nosilac.N:ms3:ms5:ms7",
        "poslovima,posao.N:mp3:mp6:mp7",
        "banci,banka.N:fs3:fs7",
        "sestara,sestra.N:fp2",
        "sudijom,sudija.N:ms6",
        "radošću,radost.N:fs6",
        "imenom,ime.N:ns6",
        "društava,društvo.N:np2",
        "ljudima,čovek.N:mp3:mp6:mp7",
        "teškoj,težak.A:afs3:afs7",
        "najboljoj,dobar.A:cfs3:cfs7",
        "brže,brzo.ADV:b",
        "pišemo,pisati.V:Pxp",
        "kupujući,kupovati.V:S",
        "rekla,reći.V:Gsf:Gpn",
        "radićemo,raditi.V:Fxp",
        "uhapšenoj,uhapsiti.A+PP:afs3:afs7",
        "nisu,biti.V+Aux:Pzp",
        "kojoj,koji.PRO:fs3:fs7",
        "bez,.PREP+p2",
        "Beogradom,Beograd.N+NProp:ms6",
        "tvitujemo,tvitovati.V+Guess:Pxp",
        "Vučićevoj,Vučićev.A+Pos+Guess:afs3:afs7",
    ],
)
def test_a_word_is_read_as_a_dela_would_have_it(line):
    assert line in readings(line.partition(",")[0])


@pytest.mark.parametrize("language", ["sr", "hr", "bs"])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("<A> <N>", ["Nova vlada", "važnog zakona"]),
        ("<PREP> <A:2> <N:2>", ["bez važnog zakona"]),
        ("<biti.V> <V:G>", ["je ostala"]),
        ("<N+NProp:7>", ["Zagrebu"]),
        ("<CONJ>", ["ali"]),
    ],
)
def test_masks_need_no_set_up(language, query, expected):
    matcher = Matcher.from_expression(query, language=language)
    assert matcher.check() == []
    assert found(matcher, "Nova vlada je ostala bez važnog zakona, ali ne u Zagrebu.") == expected


def test_masks_see_both_scripts_and_bare_letters():
    assert found("<A:f> <N:7>", "у новој кући, u novoj kuci", language="sr") == ["новој кући", "novoj kuci"]
    assert found("<кућа.N>", "у кући, u kući", language="bs") == ["кући"]


def test_a_code_is_not_taken_for_a_letter_and_an_unknown_code_is_reported():
    assert found("<A> + <V> + <N:m>", "A V", language="sr") == []
    assert "Hum" in Matcher.from_expression("<N+Hum>", language="sr").check()[0]


@pytest.mark.parametrize(
    ("query", "forms"),
    [
        ("<morati>", "mora moraju"),
        ("<more>", "mora moru"),
        ("<premijer>", "premijeru premijeri"),
        ("<premijera>", "premijeru premijerama"),
        ("<objekat>", "objekat objektu objekti objekata"),
        ("<efekat>", "efekta efektima"),
        ("<grip>", "gripa gripu gripom"),
        ("<uvesti>", "uveo uvela uveze"),
        ("<poskupeti>", "poskupi poskupelo"),
        ("<autoput>", "autoputevi autoputovi"),
        ("<veliki.A>", "velika veći"),
        ("<teritorija.N:7>", "teritoriji"),
        ("<Tramp.N+NProp>", "Trampa Trampu"),
        ("<knez>", "kneže Kneže кнеже kneze"),
        ("<nedra>", "nedara"),
    ],
)
def test_a_lemma_finds_the_forms_that_it_shares_with_another(query, forms):
    assert found(query, forms, language="sr") == forms.split()


def test_a_lemma_that_only_the_query_believes_in_gives_no_reading_to_other_masks():
    assert found("<knjig.N:2>", "knjiga", language="sr") == ["knjiga"]
    assert found("<knjig.N:7> + <N:m>", "knjiga", language="sr") == []


@pytest.mark.parametrize(
    ("phrase", "marked"),
    [
        ("BiH", "Nije u [BiH], ni u [BIH]. Bih li? Bivši savetnik [BiH-a]."),
        ("Niš", "Nisu iz [Niša] ni iz NIS-a, nego u [NIŠU] i kod [Nisa]."),
        ("Sava", "Svi su na [Savi]. Sve teče [Savom]."),
        ("Bar", "Broj brodova u [Baru], bar danas."),
        ("Kurd", "[Kurdi] i [Kurdima]"),
        ("Ivan", "[Ivanu], ali ne Ivani"),
        ("Turčin", "[Turci], [Turaka], [Turčinom]"),
        ("Karlovci", "u [Karlovcima], iz [Karlovaca]"),
        ("Zelenski", "[Zelenskog] i [Zelenskom]"),
        ("Hrvatska", "u [Hrvatskoj], o hrvatskoj obali"),
        ("Mile", "[Mileta] i [Miletov]"),
        ("Novosti", "u [Novostima], o novostima"),
        ("Vreme", "u [Vremenu], o vremenu"),
        ("Zavetnici", "skup [Zavetnika], sa [Zavetnicima]"),
        ("Divčibare", "na [Divčibarama]"),
        ("Alpi", "u [Alpima]"),
        ("Banja Luka", "u [Banjoj Luci] i [Banja Luci]"),
        ("Nike", "iz [Nikea]"),
        ("Google", "[Googleu], [Googleov] i [Google]-a"),
        ("Huawei", "[Huaweija] i [Huaweia]"),
        ("Ikea", "[Ikee] i [Ikeje]"),
        ("Li", "Da li je sa [Lijem]?"),
        ("Rusi", "[Rusima], a ne Rusija"),
        ("Trampa", "[Tramp] i [Trampu]"),
        ("Vučiću", "[Vučić] i [Vučićem]"),
        ("Srbije", "[Srbija] i [Srbiji], ne Srbi"),
        ("Ivana", "[Ivani], a ne Ivan"),
        ("FIFA", "predsednik [FIFE] i [Fife], u [FIFA-i]"),
        ("CRTA", "nalaz [Crte], a ne crte lica"),
        ("A1", "[A1], [A-1]; A 1. maja; A12"),
        ("G17", "[G 17] i [G17]"),
        ("NATO pakt", "[NATO-paktu], a ne NATO - pakt"),
        ("Ana Ivanović Švajnštajger", "[Ani Ivanović-Švajnštajger]"),
        ("vlada", "[vlade] vladaju"),
        ("ujedinjene nacije", "[ujedinjenih nacija] ujediniše naciju"),
        ("projekat", "[projekt], [projektu]"),
        ("Mesi", "gol [Mesija], [Mesiju]"),
        ("Rumuni", "[Rumunima], a ne Rumunija"),
        ("Petar", "[Petre], dođi"),
        ("Rubio", "[Rubijem], [Rubiom], [Rubiov] i [Rubijev]"),
        ("Lončar", "[Lončarev] i [Lončarov]"),
        ("Borelj", "[Boreljev] i [Boreljov]"),
        ("Pale", "na [Palama], sa [Pala]"),
        ("Maldivi", "sa [Maldiva], na [Maldive]"),
        ("Kurti", "[Kurtija], a ne Kurta"),
        ("Prva", "na [Prvoj], u prvoj"),
        ("KFOR", "[Kforov] helikopter"),
        ("УЕФА", "[Uefina] odluka"),
        ("EPS", "DIREKTOR [EPSA] U [ЕПСУ]"),
        ("NIS", "NISU U [NISu]"),
        ("SAD", "SADA U [SAD]"),
        ("vetropark", "[vetroparkovi], [vetroparkova]"),
        ("auto-put", "[auto-puta], [auto putem], [autoputu]"),
        ("е-управа", "portal [eUprave] i [e-uprave]"),
    ],
)
def test_a_name_is_declined_as_a_name(phrase, marked):
    phrase_finds(phrase, marked)


def test_croatian_declines_short_names_in_its_own_way():
    phrase_finds("Ivo Sanader", "[Ive Sanadera], [Ivi Sanaderu]", language="hr")


def test_a_dictionary_is_the_only_source_of_codes_unless_guesses_are_asked_for(tmp_path):
    options = {"language": "sr", "dictionaries": [save(tmp_path, "d.dic", "vlada,vladati.V\nkuća,.N")]}
    text = "vlada, kuća, zakon"
    assert found("<N>", text, **options) == ["kuća"]
    assert found("<!DIC>", text, **options) == ["zakon"]
    assert found("<N>", text, guess=True, **options) == ["kuća", "zakon"]
    assert found("<vlada>", text, guess=True, **options) == ["vlada"]


def test_the_word_list_reads_as_simplemma_reads_it():
    from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

    theirs = LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary("hbs")
    latin = [form for form in theirs if form < "\u0400"]
    for form in [latin[0], latin[-1], *random.Random(0).sample(latin, 1500)]:
        assert word_list().get(form) == theirs[form]
        assert word_list().get(form + "q") is None
    assert word_list().get("") is word_list().get("я") is None


def test_every_pair_of_the_word_list_holds_and_is_found_from_its_lemma():
    from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

    theirs, lexicon = LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary("hbs"), SERBIAN.lemmas
    plain = [form for form in theirs if form.isalpha() and max(form) < "\u0400"]
    for form in ["ljudi", "najboljoj", "grejanje", *random.Random(3).sample(plain, 300)]:
        assert theirs[form] in {entry.lemma for entry in lexicon.read(form)[0]}, form
        assert form in word_list().forms_of(theirs[form])
        assert form in lexicon.forms(theirs[form])


PIECES = "a e i o u r ti ći s j n l k c ov in ij ama om ih sk iti sti ao io an š đ dj y z v d ß İ љ"


def test_every_lemma_of_a_word_lists_it_among_its_forms_and_lets_it_through_its_gate():
    """The index and the fast path both rest on this."""
    from wmspider.fst.dela.masks import Mask

    dice, lexicon = random.Random(1), SERBIAN.lemmas
    real = "Tadića najboljoj ljudima Čačka nisu uhapšenih CRTE Djokovicu kucama Њихових psa Šapca MORA"
    made = ["".join(dice.choices(PIECES.split(), k=dice.randint(1, 4))) for _ in range(120)]
    for word in [*real.split(), *made, *map(str.capitalize, made[:60]), *map(str.upper, made[:20])]:
        for lemma in {entry.lemma for entry in lexicon.read(word)[0]}:
            assert word_key(word) in set(map(word_key, lexicon.forms(lemma))), (word, lemma)
            assert lexicon.gate([Mask(lemma)], spaced=False)(word), (word, lemma)


@pytest.mark.parametrize("phrase", ["dobar čovek", "Novak Đoković", "MUP Srbije", "Šabac", "A1", "ići"])
def test_each_listed_form_matches_and_has_the_keys_that_the_phrase_needs(phrase):
    matcher = Matcher.from_phrases([phrase], language="sr")
    needed = WordKeys(SERBIAN, spelt=True).required(matcher.grammar)
    assert needed
    for word, forms, possessives in phrase_forms(phrase, SERBIAN):
        for form in forms[:1] if phrase == "A1" else forms + possessives:
            text = phrase.replace(word, form)
            assert matcher.find(text), text
            for spelt in (text, cyrillic(text), without_diacritics(text), text.upper()):
                assert all(keys & text_keys(spelt) for keys in needed), spelt
    assert not all(keys & text_keys("sasvim druge reči") for keys in needed)


@pytest.mark.parametrize("language", ["sr", "hr"])
def test_no_index_rules_out_a_text_in_which_a_phrase_matches(language):
    dice, keys = random.Random(2), WordKeys(Resources(language=language), spelt=True)
    endings = ["", "a", "u", "om", "e", "ovoj", "ima", "-a", "ja"]
    made = ["".join(dice.choices(PIECES.split()[:-3], k=dice.randint(2, 3))) for _ in range(12)]
    real = ["MUP", "BiH", "FIFA", "Djokovic", "Niš", "Čačka", "ljudi", "Њива", "Tramp's"]
    for phrase in [*real, *made, *map(str.capitalize, made)]:
        matcher = Matcher.from_phrases([phrase], language=language)
        needed = keys.required(matcher.grammar)
        words = [stem + ending for stem in (phrase, phrase[:-1]) for ending in endings]
        spellings = (str, cyrillic, without_diacritics, str.upper, str.capitalize)
        for match in set(found(matcher, " | ".join(spell(word) for word in words for spell in spellings))):
            assert all(each & text_keys(match) for each in needed), (phrase, match)


def test_a_dictionary_adds_its_forms_to_the_list_and_is_not_ruled_out_by_an_index(tmp_path):
    options = {"language": "sr", "dictionaries": [save(tmp_path, "d.dic", "Đokovče,Đoković.N")]}
    resources, grammar = Resources(**options), Matcher.from_phrases(["Đoković"], **options).grammar
    assert "Đokovče" in phrase_forms("Đoković", resources)[0].forms
    assert WordKeys(resources, spelt=True).required(grammar) == ()
    keys = WordKeys(resources)
    for text in ("Đokovče", "Đokoviću"):
        assert all(each & keys.of_text(text) for each in keys.required(grammar))


def test_guesses_hold_beside_dictionaries_of_several_priorities(tmp_path):
    paths = [save(tmp_path, "a-.dic", "vlada,vladati.V"), save(tmp_path, "b.dic", "kuća,.N")]
    assert found("<N>", "vlada kuća zakon", language="sr", dictionaries=paths, guess=True) == [
        "kuća",
        "zakon",
    ]
