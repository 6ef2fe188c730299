import tomllib
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from wmspider.job import JobError, editing, syntax

PATH = Path("news.toml")


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        (
            "",
            {"url": "a", "alarm.email": "b", "levels": 2},
            'url = "a"\nlevels = 2\n\n[alarm]\nemail = "b"\n',
        ),
        ("# top\nLEVELS = 2   # deep\n", {"levels": 3}, "# top\nLEVELS = 3   # deep\n"),
        ('url = "a#b" # why\npaused = true', {"url": None, "paused": None}, "# why\n"),
        ("timeInterval = 60000 # ms\n", {"interval": "2m"}, 'interval = "2m" # ms\n'),
        ("timeInterval = 60000\n", {"levels": 1}, "timeInterval = 60000\nlevels = 1\n"),
        (
            'Alarm = "a@b; null" # c\n',
            {"alarm.location": "s"},
            '# c\nAlarm.email = "a@b"\nAlarm.location = "s"\n',
        ),
        ('alarm = "a@b; s"\n', {"paused": True}, 'alarm = "a@b; s"\npaused = true\n'),
        ('alarm = {email = "a"}\n', {"alarm.email": "b"}, 'alarm.email = "b"\n'),
        (
            'url = "a"\n\n# who\n[ALARM]\nEmail = "b"\n',
            {"paused": True, "alarm.digest": "run"},
            'url = "a"\npaused = true\n\n# who\n[ALARM]\nEmail = "b"\ndigest = "run"\n',
        ),
        ('url = [\n "a", # one\n "b",\n]\n', {"url": ["a"]}, '# one\nurl = ["a"]\n'),
        ('[auth]\nuser = "u"\npassword = "p"\n', {"auth.user": None, "auth.password": None}, ""),
        (
            '[headers]\nA = "1" # c\nB = "2"\n',
            {"headers": {"A": "1", "x.y": "3"}},
            '[headers]\nA = "1" # c\n"x.y" = "3"\n',
        ),
        ('login.fields.a = "1"\n', {"login.url": "u"}, 'login.fields.a = "1"\nlogin.url = "u"\n'),
        (
            '[Login]\nurl = "u"\n',
            {"login.fields": {"a": "1"}},
            '[Login]\nurl = "u"\n\n[Login.fields]\na = "1"\n',
        ),
        ('query = """\n[a]\n# b\n"""\n', {"levels": 1}, 'query = """\n[a]\n# b\n"""\nlevels = 1\n'),
    ],
)
def test_an_edit_keeps_comments_and_spellings(before, changes, after):
    assert editing.edited(before, PATH, changes) == after
    tomllib.loads(after)


def test_any_text_survives_as_a_value():
    value = "a \"b\" \\d+ 'c' # ć\n[x]\ty\u2028\x7f"
    assert tomllib.loads(editing.edited("query = 'x' # c", PATH, {"query": value})) == {"query": value}


def test_an_edit_made_elsewhere_is_noticed_and_kept(tmp_path):
    path = tmp_path / "news.toml"
    path.write_text("levels = 1\n")
    seen = editing.digest(path)
    path.write_text("levels = 2\n")
    with pytest.raises(editing.EditConflict):
        editing.update_fields(path, {"paused": True}, seen)
    with pytest.raises(editing.EditConflict):
        editing.write_text(path, "", editing.ABSENT)
    assert path.read_text() == "levels = 2\n"
    assert list(tmp_path.iterdir()) == [path]


def test_permissions_line_ends_and_links_survive(tmp_path):
    real, link = tmp_path / "real.toml", tmp_path / "news.toml"
    real.write_bytes(b"levels = 1\r\n")
    real.chmod(0o600)
    link.symlink_to(real)
    editing.update_fields(link, {"paused": True})
    assert real.read_bytes() == b"levels = 1\r\npaused = true\r\n"
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o600)


def test_a_file_that_is_not_toml_is_left_alone(tmp_path):
    path = tmp_path / "news.toml"
    path.write_text("url = \n")
    with pytest.raises(JobError, match=r"news\.toml:1"):
        editing.update_fields(path, {"paused": True})
    assert path.read_text() == "url = \n"


LINES = [
    *("", "  # note", "levels = 2 \t", "  a = [\n 1, # c\n]", "q = '''\n[x]\n'''", "t = {a = {b = 1}} # c"),
    *("login.url = 'u'", "login . fields.a = 1", "alarm.email = true", "[login]  # c", "[login.fields]"),
    *("[alarm]", " [ auth ] ", "[auth.x.y]", "[[many]]"),
]


@given(st.lists(st.sampled_from(LINES), unique=True, max_size=8))
def test_an_edit_adds_one_line_and_moves_none(lines):
    text = "".join(f"{line}\n" for line in lines)
    try:
        before = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        assume(False)
    after = editing.edited(text, PATH, {"paused": True})
    assert tomllib.loads(after) == before | {"paused": True}
    assert after.replace("paused = true\n", "") == text
    assert after.split("\n")[syntax.line_of(after, "paused") - 1] == "paused = true"
