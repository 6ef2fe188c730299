import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wmspider.text.normalize import INVISIBLE, normalize_text


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        ("Foto:\x03\x03 Boris Ta\x02dic\u0301", "Foto: Boris Tadić"),
        ("\x93da\x94 \x00 ne\x85možda", "da ne možda"),
        (" Ta\u00addic\u034f\u0301\u00a0\u200b \ud800je\n", "Tadić je"),
    ],
)
def test_text_gets_one_spelling(raw, text):
    assert normalize_text(raw) == text


@given(st.text(st.sampled_from("ac \n\x00\x02\x85\x93\u0301\u00a0\u00ad\u034f\u2000") | st.characters()))
def test_normalizing_again_changes_nothing(raw):
    text = normalize_text(raw)
    assert normalize_text(text) == text and not re.search(f"[{INVISIBLE}\0-\x1f\x7f-\x9f]|  ", text)
