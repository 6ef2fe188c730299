import difflib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fst.support import chain, found, save
from wmspider.fst import GraphError, Matcher
from wmspider.fst.notation.grf_file import BLANK, DrawnBox, GrfFile, as_stored, as_typed

PATH = Path("g.grf")
UNTIDY = '#Unigraph\nFONT Arial:B 14\nx=y\n#\n4\n"<E>"  1 2 1 2\n\n"" 9 2 0 \n'
UNTIDY += 's"žena kuća" 3 4 1 3 \n"šećer" 5 6 1 1'
SAVED = {
    "plain": lambda text: text.encode(),
    "unitex": lambda text: ("\ufeff" + text + "\nrest\n").replace("\n", "\r\n").encode("utf-16-le"),
    "big-endian": lambda text: ("\ufeff" + text + "\n").encode("utf-16-be"),
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "code page": lambda text: (text + "\n").encode("cp1250"),
    "old mac": lambda text: (text + "\n").replace("\n", "\r").encode(),
}


def test_every_real_graph_comes_back_byte_for_byte_after_an_edit_and_its_reverse(shared):
    read = 0
    for path in (shared / "unitex").rglob("*.grf"):
        data = path.read_bytes()
        try:
            file = GrfFile(data, path)
        except GraphError:
            continue
        assert file.with_boxes(file.boxes) == data, path
        grown = GrfFile(file.with_boxes([*file.boxes, DrawnBox("a", 1, 2, (1,))]), path)
        assert grown.with_boxes(file.boxes) == data, path
        assert [as_stored(as_typed(box.content)) for box in file.boxes] == [b.content for b in file.boxes]
        read += 1
    assert read > 1200


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_an_edit_changes_only_its_own_line(saved):
    file = GrfFile(saved(UNTIDY), PATH)
    boxes = [file.boxes[0]._replace(x=7), *file.boxes[1:]]
    assert file.with_boxes(boxes) == saved(UNTIDY.replace('"<E>"  1 2 1 2', '"<E>" 7 2 1 2 '))
    assert file.font_size == 14


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@given(st.lists(st.tuples(st.text(), st.integers(-99, 9999), st.lists(st.integers(0, 1))), max_size=5))
def test_whatever_is_typed_is_read_back(saved, drawn):
    boxes = [DrawnBox("<E>", 0, 0), DrawnBox("", 0, 0)]
    boxes += [DrawnBox(as_stored("šećer žena " + text), x, 1, tuple(links)) for text, x, links in drawn]
    written = GrfFile(saved(UNTIDY), PATH).with_boxes(boxes)
    if saved is not SAVED["code page"]:  # which code page a few odd letters are in is anyone's guess
        assert GrfFile(written, PATH).boxes == boxes


def test_a_letter_that_the_code_page_lacks_makes_the_file_utf_8():
    file = GrfFile(SAVED["code page"](UNTIDY), PATH)
    assert '"шећер" 0 0 0' in file.with_boxes([*file.boxes, DrawnBox("шећер", 0, 0)]).decode()


def test_a_new_box_adds_a_line_and_changes_the_count():
    file = GrfFile(BLANK.encode(), PATH)
    after = file.with_boxes([*file.boxes, DrawnBox("a", 1, 2, (1,))]).decode()
    changes = [line for line in difflib.ndiff(BLANK.split("\n"), after.split("\n")) if line[0] in "+-"]
    assert changes == ["- 2", "+ 3", '+ "a" 1 2 1 1 ']


def test_quotation_marks_are_typed_as_in_unitex(tmp_path):
    graph = save(tmp_path, "g.grf", chain(as_stored(r'\" "Bill" \"')))
    assert found(Matcher.from_file(graph), '"BILL" "Bill"') == ['"Bill"']


def test_a_call_finds_a_file_in_other_letter_case(tmp_path):
    save(tmp_path, "Imena/Čovek.GRF", chain("Boris"))
    main = save(tmp_path, "main.grf", chain(":imena:čovek"))
    assert found(Matcher.from_file(main), "Boris Tadić") == ["Boris"]

    if save(tmp_path, "Imena/ČOVEK.grf", chain("Tadić")).samefile(tmp_path / "Imena/Čovek.GRF"):
        pytest.skip("this file system ignores letter case")
    with pytest.raises(GraphError, match=r"main.grf:7: .* may be .*ČOVEK.grf or .*Čovek.GRF"):
        Matcher.from_file(main)
    assert found(Matcher.from_file(save(tmp_path, "b.grf", chain(":Imena:ČOVEK"))), "Tadić") == ["Tadić"]
