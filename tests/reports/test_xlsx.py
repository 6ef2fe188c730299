import io

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

from wmspider.reports.xlsx import Link, workbook


def sheets(rows, **limits):
    data = b"".join(workbook({"a": 10}, rows, "Rows", **limits))
    return [list(sheet.iter_rows(min_row=2)) for sheet in openpyxl.load_workbook(io.BytesIO(data))]


@pytest.mark.parametrize(
    "text",
    [
        "=1+1",
        "{=A1}",
        "- Da.",
        "@a",
        " 007 ",
        "1.2.2027",
        "http://a.test",
        "<r>&</r>",
        "a\x01\nb",
        "_x0041_",
        "ђ😀",
    ],
)
def test_text_stays_the_same_text(text):
    [[(cell,)]] = sheets([[text]])
    assert (unescape(cell.value), cell.data_type, cell.hyperlink) == (text, "s", None)


def test_only_a_web_address_that_fits_becomes_a_link():
    urls = ["http://a.test/ж?a=1", "javascript:x", "external:c:\\a", "http://a.test/" + "x" * 3000]
    [rows] = sheets([[Link(url, "=naslov")] for url in urls])
    assert [(cell.value, cell.data_type) for (cell,) in rows] == [("=naslov", "s")] * 4
    assert [cell.hyperlink and cell.hyperlink.target for (cell,) in rows] == [urls[0], None, None, None]


def test_what_a_cell_or_a_sheet_has_no_room_for_is_not_lost():
    first, second = sheets([["x" * 70_000], [2], [3]], most_rows=2)
    assert ("".join(cell.value for cell in first[0]), second[0][0].value) == ("x" * 70_000, 3)
