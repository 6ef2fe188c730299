from datetime import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job, JobError, load_job, parse_job, require_secrets, syntax, values
from wmspider.job.fields import declared

CLEAN = """\
url = "https://example.org/"
query = "Tadić + Đoković"
levels = 3
paused = true
dictionaries = ["dela/names.dic"]

[alarm]
email = "desk@example.org"
location = "saved/news"
"""
MINIMAL = 'url = "https://example.org/"\nquery = "Tadić"\n'


@pytest.fixture
def load(tmp_path):
    (tmp_path / "jobs").mkdir()

    def load(content, **overrides):
        (tmp_path / "jobs/news.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_job(Home(tmp_path), "news", overrides)

    return load


def test_defaults_are_the_papers(load):
    job = load(MINIMAL)
    assert (job.levels, job.interval, job.delay, job.scope, job.revisit) == (2, 1800, 0.5, "site", "auto")
    assert (job.max_pages, job.max_time, job.timeout, job.retries) == (1000, 1200, 60, 3)


def test_location_is_relative_to_the_home_and_other_paths_to_the_job(load, tmp_path):
    job = load(CLEAN)
    assert job.alarm.location == tmp_path / "saved/news"
    assert job.dictionaries == (tmp_path / "jobs/dela/names.dic",)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1250"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("url", "URL").replace("[alarm]", "[Alarm]").replace("email", "E-Mail"),
        CLEAN.replace("true", "True"),
        CLEAN.replace("= 3", '= "3"'),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace('"Tadić + Đoković"', "„Tadić + Đoković“"),
        CLEAN.replace("dela/names", "dela\\names").replace("saved/news", "saved\\news"),
        CLEAN.replace("dela/names", "dela\\\\names"),
        CLEAN.replace('"desk@example.org"', '"The Desk <desk@example.org>"'),
        CLEAN.replace('["dela/names.dic"]', '"dela/names.dic"'),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, saved):
    assert load(saved) == load(CLEAN)


@pytest.mark.parametrize("query", ["Тадић", "Влада", "Šešelj", "češće", "građani", "član"])
def test_a_windows_code_page_is_recognised(load, query):
    encoding = "cp1251" if query > "А" else "cp1250"
    assert load(MINIMAL.replace("Tadić", query).encode(encoding)).query == query


def test_a_query_too_short_to_show_its_code_page_is_refused(load):
    with pytest.raises(JobError, match="save it as UTF-8"):
        load(MINIMAL.replace("Tadić", "ДС").encode("cp1251"))


def test_quotes_inside_a_value_are_left_alone(load):
    assert load(MINIMAL.replace("Tadić", "tim „orlova“") + "paused = True").query == "tim „orlova“"


@pytest.mark.parametrize(
    ("alarm", "email", "location"),
    [
        ("a@example.org; saved", ("a@example.org",), "saved"),
        ("null; saved", (), "saved"),
        ("a@example.org;NULL", ("a@example.org",), None),
    ],
)
def test_the_papers_spellings_are_accepted(load, tmp_path, alarm, email, location):
    job = load(f'{MINIMAL}timeInterval = 90000\nalarm = "{alarm}"')
    assert (job.interval, job.alarm.email) == (90, email)
    assert job.alarm.location == (location and tmp_path / location)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("levles = 2", "3: levles: no such field; did you mean 'levels'?"),
        ("levels = 0", "3: levels: must be at least 1"),
        ("levels = true", "3: levels: must be a whole number"),
        ('interval = "often"', "3: interval: 'often' is not a duration"),
        ("interval = 30", "3: interval: 30 is not a duration"),
        ('outlet = "Naš list" AND x', "3: outlet: text that has quotes goes in single ones"),
        ("interval = 30m", "3: interval: the value is not valid TOML; text goes in quotes"),
        ("timeInterval = 5", "3: interval: '5ms' is less than"),
        ("delay = nan", "3: delay: nan is not a number of seconds"),
        ('policy = "first"', "3: policy: must be 'longest', 'shortest' or 'all'"),
        ('graph = "a.grf"', "3: graph: cannot go with query"),
        ('URL = "https://example.org/b"', "3: URL: is given twice"),
        ('ignore = ["\\d+"]', "3: ignore: a backslash needs single quotes"),
        ('ignore = ["\\bword"]', "3: ignore: holds a control character"),
        ('deny = "("', "3: deny: '(' is not a regular expression"),
        ('select = "div >"', "3: select: 'div >' is not a CSS selector"),
        ('timezone = "Beograd"', "3: timezone: 'Beograd' is not a time zone"),
        ('active_hours = "25:00-3"', "3: active_hours: 25:00 is not a time of day"),
        ('email = "a@example.org"', "3: email: belongs under an [alarm] line"),
        ("[alarm]\nlevels = 2", "4: alarm.levels: belongs above the [alarm] line"),
        ('[alarm]\nemail = "desk"', "4: alarm.email: 'desk' is not an e-mail address"),
        ('[alarm]\nemail = "a@b.rs\\nBcc: c@d.rs"', "4: alarm.email: "),
        ('[auth]\nuser = "me"', "3: auth.password: is required"),
        ('[headers]\nX-Key = "a\\r\\nb"', "4: headers.X-Key: must be one line"),
        ('encoding = "serbian"', "3: encoding: 'serbian' is not an encoding"),
        ('encoding = "base64"', "3: encoding: 'base64' is not an encoding"),
        ("watch = 30", "3: watch: 30 is not a duration"),
        ('name = "other"', "3: name: no such field"),
    ],
)
def test_a_fault_names_the_file_the_line_and_the_cause(load, line, message):
    with pytest.raises(JobError) as refusal:
        load(MINIMAL + line)
    assert f"news.toml:{message}" in str(refusal.value)


@pytest.mark.parametrize("url", ["file:///etc/x", "www.blic.rs", "http://[bad", "http://a.rs, http://b.rs"])
def test_a_seed_must_be_one_web_address(load, url):
    with pytest.raises(JobError, match=r"news\.toml:1: url: "):
        load(MINIMAL.replace("https://example.org/", url))


def test_a_misspelt_required_field_is_one_fault(load):
    with pytest.raises(JobError) as refusal:
        load(MINIMAL.replace("query", "querry"))
    assert [problem.field for problem in refusal.value.problems] == ["querry"]


def test_overrides_replace_fields_for_one_run(load):
    seeds = '["http://127.0.0.1/a", "http://127.0.0.1/b"]'
    job = load(CLEAN, URL=seeds, levels="1", graph="a.grf", paused="false", **{"alarm.email": ""})
    assert job.url == ("http://127.0.0.1/a", "http://127.0.0.1/b")
    assert (job.levels, job.query, job.graph.name, job.paused) == (1, None, "a.grf", False)
    assert (job.alarm.email, job.alarm.location.name) == ((), "news")


def test_an_unknown_job_gets_a_suggestion(load, tmp_path):
    load(MINIMAL)
    with pytest.raises(WmspiderError, match="did you mean 'news'"):
        load_job(Home(tmp_path), "new")


def test_secrets_come_from_the_environment_and_are_never_shown(load, monkeypatch):
    job = load(MINIMAL + '[auth]\nuser = "me"\npassword = "x-${NEWS_PASSWORD}"')
    with pytest.raises(JobError, match=r"news\.toml:5: auth\.password: .* NEWS_PASSWORD is not set"):
        require_secrets(job)
    monkeypatch.setenv("NEWS_PASSWORD", "tajna")
    assert job.auth.password.reveal() == "x-tajna"
    assert "x-" not in repr(job.auth)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("30m", 1800), ("30 minuta", 1800), ("1h 30m", 5400), ("1,5H", 5400), ("2 days", 172800)],
)
def test_durations_read_as_people_write_them(text, seconds):
    assert values.duration(text) == seconds


def test_times_of_day_read_as_people_write_them():
    assert values.hours("22 – 6.30") == (time(22), time(6, 30))
    assert values.digest("Daily at 7:15") == ("day", time(7, 15))


@given(st.integers(0, 10**9))
def test_a_formatted_duration_reads_back(seconds):
    assert values.duration(values.format_duration(seconds)) == seconds


VALUES = st.sampled_from(
    [
        "0",
        "-1",
        "1e400",
        "true",
        '""',
        '"x"',
        '"0s"',
        "[]",
        "[[1]]",
        "{}",
        "{a = 1}",
        "1979-05-27",
        '"http://["',
    ]
)


@given(
    st.lists(st.tuples(st.sampled_from([*declared(Job), "timeInterval", "alarm.email"]), VALUES)), st.text()
)
def test_any_text_is_a_job_or_a_clear_refusal(tmp_path_factory, fields, noise):
    home = Home(tmp_path_factory.getbasetemp())
    lines = "".join(f"{name} = {value}\n" for name, value in dict(fields).items())
    for text in (lines, MINIMAL + noise):
        try:
            assert parse_job(syntax.mend(text), home.jobs / "a.toml", home).name == "a"
        except JobError as refusal:
            assert str(refusal).startswith(str(home.jobs / "a.toml"))


def test_the_parts_of_a_revision_are_those_of_the_release(load):
    job = load(MINIMAL + 'ignore = "x"\nselect = "p"\nheaders.B = "1"\nheaders.A = "2"\ncookies.c = "3"')
    released = [("x",), "job", ("p",), (), False, 20_000_000, True, True, ["c"], ["A", "B"]]
    assert list(job.revision_parts()) == released


def test_every_secret_is_listed_with_its_field(load):
    job = load(
        MINIMAL + 'proxy = "p"\nlogin = {url = "http://a.rs", fields = {u = "1"}}\nalarm.notify = ["n"]'
    )
    assert {(name, secret.source) for name, secret in job.secrets()} == {
        ("proxy", "p"),
        ("login.fields.u", "1"),
        ("alarm.notify", "n"),
    }


def test_an_encoding_has_one_name_and_makes_pages_due(load):
    plain, job = load(MINIMAL), load(MINIMAL + 'encoding = "Windows-1250"\nwatch = "2 dana"')
    assert (plain.encoding, plain.watch, job.encoding, job.watch) == (None, 30 * 86400, "cp1250", 2 * 86400)
    assert list(job.revision_parts()) == [*plain.revision_parts(), "cp1250"]
