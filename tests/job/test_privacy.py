import pytest

from wmspider.home import Home
from wmspider.job import JobError, parse_job

SITE = 'url = "http://127.0.0.1/"\n'


def parsed(tmp_path, text):
    return parse_job(text, tmp_path / "jobs/news.toml", Home(tmp_path))


@pytest.mark.parametrize(
    ("text", "is_private"),
    [
        (SITE, False),
        (SITE + 'headers = {accept-language = "sr"}', False),
        (SITE + 'headers = {X-Token = "a"}', True),
        (SITE + 'cookies = {session = "a"}', True),
        (SITE + 'auth = {user = "a", password = "b"}', True),
        (SITE + 'login = {url = "http://127.0.0.1/in", fields = {a = "b"}}', True),
        (SITE + "private = true", True),
        ('folder = "documents"', True),
        ('mailbox = "mail.mbox"', True),
        ('folder = "documents"\nprivate = false', False),
    ],
)
def test_a_job_is_private_if_not_everyone_can_read_its_source(tmp_path, text, is_private):
    assert parsed(tmp_path, text).is_private == is_private


@pytest.mark.parametrize("line", ['private = "maybe"', "phrases = []", 'query = ""'])
def test_an_unclear_privacy_or_an_empty_query_is_refused(tmp_path, line):
    with pytest.raises(JobError):
        parsed(tmp_path, SITE + line)
