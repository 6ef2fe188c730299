"""Apprise's services: several targets, limits, slow answers and pings."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.stored import mention, read
from tests.support.waiting import eventually
from wmspider.alerts.channels import pieces, pings
from wmspider.store.delivery import outbox

URL = "http://site.test/a"
FORBIDDEN = (403, json.dumps({"code": 40301, "error": "forbidden"}))


def ntfy(hook, *topics):
    return f"ntfy://{hook.place}/{'/'.join(topics)}?mode=private"


def heard(hook, topic, words):
    text = "\n".join(post["message"] for post in hook.posts if post["topic"] == topic)
    return [text.count(f"rekao {word}.") for word in words]


@pytest.mark.parametrize("topics", [("good", "bad"), ("bad", "good")])
def test_a_refusing_target_neither_repeats_nor_holds_up_the_others(desk, hook, topics):
    desk.alarm(notify=ntfy(hook, *topics))
    hook.answer = lambda post: FORBIDDEN if post["topic"] == "bad" else None
    words = [f"w{n}" for n in range(6)]
    for word in words:
        desk.find(word)
        assert "topic 'bad': forbidden" in desk.deliver().errors[0]
    assert heard(hook, "good", words) == [1] * 6
    assert sum(request.post["topic"] == "bad" for request in hook.requests) <= 6 + 3
    hook.answer = lambda post: None
    assert (desk.deliver().waiting, heard(hook, "good", words), heard(hook, "bad", words)) == (
        0,
        *[[1] * 6] * 2,
    )


def test_a_good_target_does_not_wait_for_the_back_off_of_a_bad_one(any_desk, hook):
    any_desk.alarm(notify=ntfy(hook, "good", "bad"))
    hook.answer = lambda post: FORBIDDEN if post["topic"] == "bad" else None
    any_desk.find("jedan")
    any_desk.deliver()
    any_desk.find("dva")
    any_desk.wait(5)
    any_desk.deliver(final=False)
    assert heard(hook, "good", ["jedan", "dva"]) == [1, 1]
    asked = len(hook.requests)
    any_desk.wait(1)
    any_desk.deliver(final=False)
    assert len(hook.requests) == asked


@pytest.mark.parametrize("refusal", [FORBIDDEN, (400, '{"code": 40009}')])
def test_correcting_one_target_repeats_nothing_to_the_other(any_desk, hook, refusal):
    any_desk.alarm(notify=ntfy(hook, "good", "dsek"))
    hook.answer = lambda post: refusal if post["topic"] == "dsek" else None
    any_desk.find("jedan")
    any_desk.deliver()
    any_desk.alarm(notify=ntfy(hook, "good", "desk"))
    result = any_desk.deliver()
    assert (result.waiting, result.failed) == (0, 0)
    assert heard(hook, "good", ["jedan"]) == heard(hook, "desk", ["jedan"]) == [1]


def test_ntfys_five_digit_codes_tell_a_bad_message_from_an_outage(desk, hook):
    desk.alarm(notify=ntfy(hook, "desk"))
    desk.find("jedan")
    hook.answer = lambda post: (429, '{"code": 42901}')
    assert desk.deliver().waiting == 1
    hook.answer = lambda post: (413, '{"code": 41303}')
    assert desk.deliver().failed == 1
    hook.answer = lambda post: None
    outbox.retry(desk.store, "news")
    assert desk.deliver().sent == 1


@pytest.mark.parametrize("word", ["преговори ", "razgovori ", "😀 "])
def test_every_request_fits_ntfy(desk, hook, word):
    desk.alarm(notify=ntfy(hook, "desk"))
    desk.record(*(read(f"{URL}{n}", f"Tadić {word * 60}je rekao w{n}.") for n in range(10)))
    assert desk.deliver().sent == 10
    assert heard(hook, "desk", [f"w{n}" for n in range(10)]) == [1] * 10
    assert all(len(each.raw) <= 8000 and len(each.post["message"].encode()) <= 4096 for each in hook.requests)


def test_a_service_that_shows_two_lines_gets_every_mention_once_despite_an_outage(desk, hook):
    desk.alarm(notify=f"kodi://{hook.place}")
    desk.find(*(f"w{n}" for n in range(8)))
    hook.answer = lambda post: (503, "") if len(hook.posts) == 3 else None
    assert desk.deliver().waiting == 8
    hook.answer = lambda post: None
    assert desk.deliver().sent == 8
    assert [post["params"]["message"] for post in hook.posts] == [
        f"• Boris Tadić je rekao w{n}.\r\nhttp://site.test/w{n}" for n in range(8)
    ]


@given(
    st.text("ač😀 \n", min_size=1, max_size=300),
    st.text("aж ", max_size=40),
    st.builds(
        pieces.Capacity, st.sampled_from([0, 67, 160]), st.integers(0, 3), st.just(0), *[st.booleans()] * 2
    ),
)
def test_pieces_fit_and_hold_the_whole_text(body, title, capacity):
    cut = pieces.split(title, body, capacity)
    assert all(capacity.holds(*piece) for piece in cut)
    assert "".join("".join(text for _, text in cut).split()) in [
        "".join(whole.split()) for whole in (body, title + body)
    ]


def test_a_hook_that_answers_late_gets_one_copy(desk, hook):
    desk.alarm(notify=hook.url)
    desk.find("jedan")
    hook.answer = lambda post: time.sleep(4.2)  # Apprise by itself waits 4 s.
    assert (desk.deliver().sent, len(hook.requests)) == (1, 1)


def test_a_hook_can_tell_a_copy_by_its_key(desk, hook):
    desk.alarm(notify=f"{hook.url}?rto=0.05")
    desk.find("jedan")
    hook.answer = lambda post: time.sleep(0.3)
    assert desk.deliver().waiting == 1
    hook.answer = lambda post: (503, "") if "dva" in post["message"] else None
    desk.find("dva")
    eventually(lambda: desk.deliver() and sum("dva" in each.post["message"] for each in hook.requests) > 1)
    keys = {(each.headers["Idempotency-Key"], "dva" in each.post["message"]) for each in hook.requests}
    assert len(hook.requests) > 2
    assert len(keys) == len({key for key, _ in keys}) == 2


def test_a_page_pings_nobody_but_a_template_may(desk, hook):
    (desk.home.jobs / "words").mkdir()
    template = (
        "@channel {% for m in mentions %}{{ m.before }}{{ m.match }}{{ m.after }} {{ m.url }}{% endfor %}"
    )
    (desk.home.jobs / "words/notify.txt").write_text(template)
    desk.alarm(notify=f"mmost://{hook.place}/t0ken", templates="words")
    sentence = "@here i @everyone, pišite @ana ili ana@example.org"
    desk.record(read(URL, mention("http://site.test/@all", sentence, "everyone")))
    assert desk.deliver().sent == 1
    text = hook.posts[0]["text"]
    assert text.endswith(
        "@channel @\u200bhere i @\u200beveryone, pišite @\u200bana ili ana@example.org http://site.test/%40all"
    )


@pytest.mark.parametrize(
    "ping",
    [
        "x@everyone",
        "@ROOM",
        "<!channel>",
        "!here|svi>",
        "<@U1>",
        "<@&12>",
        "@**all**",
        "<users/all>",
        "(met)all",
    ],
)
@pytest.mark.parametrize("names", [True, False])
def test_no_spelling_of_a_ping_survives(ping, names):
    safe = pings.disarm(f"Tadić {ping}!", names=names)
    assert ping not in safe
    assert safe.replace("\u200b", "") == f"Tadić {ping}!"


def test_a_hook_gets_ordinary_text_unchanged(desk, hook):
    desk.alarm(notify=hook.url)
    desk.record(read("http://site.test/@ana", "Tadić piše @ana i ana@example.org!"))
    desk.deliver()
    assert hook.posts[0]["message"] == "• Tadić piše @ana i ana@example.org!\nhttp://site.test/@ana"


def test_apprises_own_mail_reaches_a_good_address_once_beside_a_refused_one(desk, mail):
    server = f"mailto://127.0.0.1:{mail.port}?from=a@example.org&mode=insecure"
    desk.alarm(notify=f"{server}&to=bad@example.org,good@example.org")
    mail.refuse["bad@example.org"] = "451 later"
    for word in ("jedan", "dva"):
        desk.find(word)
        assert desk.deliver().errors
    mail.refuse.clear()
    assert desk.deliver().waiting == 0
    assert mail.recipients == [["good@example.org"]] * 2 + [["bad@example.org"]] * 2
