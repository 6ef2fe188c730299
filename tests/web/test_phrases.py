"""What a phrase will match, in the job form."""

import lxml.html

from tests.support.stored import article, record
from wmspider.web.phrases.views import MOST_PHRASES


def listing(client, **fields):
    reply = client.send("/phrases/forms", **fields)
    return reply.status_code, lxml.html.fromstring(reply.text)


def test_the_form_lists_a_phrase_s_forms_and_adds_a_spelling_from_the_archive(served, db, tab):
    record(db, article("http://a.example/1", "Korisnici Jetela kažu da Jetel ne radi."))
    tab.goto(f"{served}/new")
    phrases = tab.get_by_role("textbox", name="Phrases")
    tab.get_by_text("What will these phrases match?").click()
    tab.get_by_text("Type a phrase above.").wait_for()
    phrases.fill("Yettel")
    tab.get_by_text("Yettelom").wait_for()
    tab.get_by_role("button", name="Jetel 2 more matches").click()
    tab.get_by_text("Jetelom").wait_for()
    assert phrases.input_value() == "Yettel\nJetel"
    assert tab.locator("[data-phrase]").count() == 0


def test_a_phrase_stays_text_and_a_bad_one_is_explained(client):
    status, page = listing(client, phrases="<b>Niš</b>")
    assert (status, page.xpath("//h3/text()"), page.xpath("//b")) == (200, ["<b>Niš</b>"], [])
    for fields, cause in [
        ({"phrases": "..."}, "has no word"),
        ({"phrases": "a", "language": "xx"}, "unknown"),
    ]:
        status, page = listing(client, **fields)
        assert status == 422
        assert cause in page.text_content()


def test_of_a_long_list_the_last_phrases_are_shown(client):
    _, page = listing(client, phrases="\n".join(f"A{number}" for number in range(MOST_PHRASES + 2)))
    assert page.xpath("//h3/text()")[0] == "A2"
    assert "The first 2 phrases are not listed." in page.text_content()
