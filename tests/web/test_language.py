import ast
import pickle
import re
import string
from pathlib import Path

import pytest
from flask import Flask
from jinja2 import Environment, nodes

import wmspider.web
from tests.support.waiting import dead_url
from wmspider.errors import Message, WmspiderError
from wmspider.fst import Matcher
from wmspider.fst.languages.lemmas import LANGUAGES
from wmspider.home import Home
from wmspider.job.fields import settings
from wmspider.job.loading import CAUSES
from wmspider.job.topic import Topic
from wmspider.search.query import Queries
from wmspider.web.editor.fields import FIELDS, TITLES
from wmspider.web.i18n import _n, catalog, cause

WEB = Path(wmspider.web.__file__).parent
WIDTHS = ("narrow", "tiny")  # class names that fill a block
TEMPLATES = {path.name: Environment().parse(path.read_text("utf-8")) for path in WEB.rglob("*.html")}


def keys_of(function):
    """The texts that code and templates pass to a function of translation."""
    for path in WEB.rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "id", None) == function:
                yield from (first.value for first in call.args[:1] if isinstance(first, ast.Constant))
    for template in TEMPLATES.values():
        for call in template.find_all(nodes.Call):
            if getattr(call.node, "name", None) == function and isinstance(call.args[0], nodes.Const):
                yield call.args[0].value


def texts():
    fields = [
        text
        for f in (*FIELDS.values(), *settings(Topic).values())
        for text in (f.label, f.help, *dict(f.choices).values())
    ]
    return dict.fromkeys(filter(None, [*keys_of("_"), *TITLES.values(), *fields, *LANGUAGES.values()]))


def placeholders(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


def entries(context=None, plural=False):
    found = (each for each in catalog() if each.id and (each.context, each.pluralizable) == (context, plural))
    return {each.id[0] if plural else each.id: each.string for each in found}


def error_codes():
    """The codes that anything can fail with, but for those with no words."""
    for path in WEB.parent.rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") in (
                "Message",
                "Invalid",
                "FieldError",
            ):
                code = call.args[-1]
                if isinstance(code, ast.Constant) and re.search(r"\w", re.sub("{.*?}", "", code.value)):
                    yield code.value


def test_every_text_has_a_translation_and_none_is_left_over():
    assert set(texts()) == set(entries())
    assert set(keys_of("_n")) == set(entries(plural=True))
    assert {*error_codes(), *CAUSES.values()} - set(entries("error")) == set()


def test_translations_keep_their_placeholders_and_are_in_latin_script():
    for english, serbian in [*entries().items(), *entries("error").items()]:
        assert serbian and placeholders(serbian) == placeholders(english), english
        assert not re.search("[\u0400-\u04ff]", serbian)
    for english, forms in entries(plural=True).items():
        assert [placeholders(form) for form in forms] == [placeholders(english)] * 3, english


@pytest.fixture
def in_serbian():
    with Flask(__name__).test_request_context(headers={"Accept-Language": "sr"}):
        yield


def test_an_error_is_translated_by_its_code_and_its_values_are_left_alone(in_serbian):
    error = WmspiderError(
        Message("{value!r} is not an e-mail address", value="is required"), path="a", line=3
    )
    assert str(error) == "a:3: 'is required' is not an e-mail address"
    assert cause(pickle.loads(pickle.dumps(str(error)))) == "a:3: 'is required' nije adresa e-pošte"


@pytest.mark.parametrize(
    ("stored", "serbian"),
    [
        ("a.toml:3: levels: must be at least 1", "a.toml:3: levels: mora biti najmanje 1"),
        (
            "a.toml:3: x: no such field; did you mean 'y'?",
            "a.toml:3: x: nema takvog polja; da li ste mislili 'y'?",
        ),
        ("the login of ana was refused", "prijava korisnika ana je odbijena"),
        (
            'is required for IMAP, such as password = "${A}"',
            'je obavezno za IMAP, na primer password = "${A}"',
        ),
        ("empty", "nema sadržaja"),
        ("the folder must be empty", "the folder must be empty"),
    ],
)
def test_known_wordings_in_stored_text_are_translated(in_serbian, stored, serbian):
    assert cause(stored) == serbian


@pytest.mark.parametrize(
    ("expression", "serbian"),
    [
        ("(is required", "znak ( nije zatvoren\n  (is required\n"),
        ("a + *", "ispred znaka * nedostaje reč, <maska> ili (; za sam znak upišite \\*"),
        ("<<a{x}>>", "filter <<a{x}>> nije ispravan: očekuje se broj ponavljanja, kao {2} ili {2,4}"),
        ("<N>", "<N> traži vrste reči: dodajte DELA rečnik"),
    ],
)
def test_a_querys_error_is_translated_by_its_code_and_also_once_stored(in_serbian, expression, serbian):
    with pytest.raises(WmspiderError) as raised:
        Matcher.from_expression(expression).check()
    assert isinstance(error := str(raised.value), Message)
    assert cause(error).startswith(serbian)
    assert cause(error[:]).startswith(serbian.partition("\n")[0])


def test_templates_hold_no_words_outside_translations():
    for name, template in TEMPLATES.items():
        markup = "".join(data.data for data in template.find_all(nodes.TemplateData))
        spoken = re.findall(r'(?:title|aria-label|alt)="([^"]*)"', markup)
        bare = re.sub(r'<[^>]*>|[\w-]+="[^"]*"', " ", markup) + " ".join(spoken)
        assert set(re.findall("[A-Za-z]{2,}", bare)) <= {"wmspider", "toml", *WIDTHS}, name


@pytest.mark.parametrize(
    ("form", "counts"),
    [
        ("pogodak", [1, 21, 101, 1001]),
        ("pogotka", [2, 4, 22, 104]),
        ("pogodaka", [0, 5, 11, 12, 14, 20, 111, 112]),
    ],
)
def test_serbian_has_three_plural_forms(in_serbian, form, counts):
    assert {_n("{n} match", "{n} matches", count).split()[1] for count in counts} == {form}


@pytest.mark.parametrize(
    ("accepted", "heading"),
    [("sr-Cyrl-RS,en;q=0.5", "Poslovi"), ("de,hr;q=0.8", "Poslovi"), ("en,sr;q=0.5", "Jobs"), ("ja", "Jobs")],
)
def test_the_browser_s_language_is_the_default(client, accepted, heading):
    assert client.page("/", headers={"Accept-Language": accepted}).findtext(".//title").startswith(heading)


def test_a_choice_of_language_and_colours_lasts(client):
    assert client.send("/preferences", language="sr", theme="dark", next="/new").location == "/new"
    page = client.page("/new", headers={"Accept-Language": "en"})
    assert (page.get("lang"), page.get("data-theme"), page.findtext(".//h1")) == (
        "sr-Latn",
        "dark",
        "Novi posao",
    )


@pytest.mark.parametrize(
    ("field", "value", "serbian"),
    [
        ("interval", "soon", "'soon' nije trajanje"),
        ("levels", "0", "mora biti najmanje 1"),
        ("levels", "x", "mora biti ceo broj"),
        ("alarm.email", "desk", "'desk' nije adresa e-pošte"),
        ("alarm.email", "desk@example.org", "još ne može da šalje e-poštu"),
        ("url", "ftp://x", "nije http ili https adresa"),
        ("timezone", "Mars", "nije vremenska zona"),
        ("active_hours", "day", "nije raspon sati"),
    ],
)
def test_common_faults_of_a_job_are_told_in_serbian(client, field, value, serbian):
    client.set_cookie("language", "sr")
    reply = client.submit("/new", **{"url": dead_url(), "phrases": "Tadić", field: value})
    assert serbian in client.errors(reply)[field]


def test_a_mistake_in_a_boolean_query_is_translated_with_its_caret(in_serbian, tmp_path):
    with pytest.raises(WmspiderError) as raised:
        Queries(Home(tmp_path)).typed("a ili b", "sr")
    assert cause(str(raised.value)) == "ili nije operator; napišite OR\n  a ili b\n    ^"


_BROKEN = ["(a", "a)", "a +", "* a", "<a", '"a', "{a", "a\\", "<<(>>", "<<a)>>", "<<[a>>", "<<*>>", "<<a{2>>"]
_BROKEN += [
    "<<[z-a]>>",
    "<<a>>_x_",
    "<E>",
    "a*",
    "<a,>",
    "<.>",
    "<>",
    "{STOP}",
    ":a",
    "a:b",
    "a/b$",
    "<hot dog>",
]


@pytest.mark.parametrize(
    ("query", "language"),
    [
        *((each, "sr") for each in _BROKEN),
        ("<a>", None),
        ("<N>", "en"),
        ("<DIC>", None),
        ("<LETTER> + <!NB>", "sr"),
    ],
)
def test_faults_of_a_query_are_told_in_serbian(in_serbian, lemma_cache, query, language):
    try:
        faults = Matcher.from_expression(
            query, language=language, outputs="merge", cache_dir=lemma_cache
        ).check()
    except WmspiderError as error:
        faults = [str(error)]
    assert faults
    for fault in faults:
        words, told = (set(re.findall(r"\b[a-z]{3,}\b", text)) for text in (fault, cause(fault)))
        assert words & told <= {"hot", "dog", "dic", "bin", "filter", "meta"}, cause(fault)
