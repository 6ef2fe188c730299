import pytest

from wmspider.alerts.channels.folder import Folder


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir()}


def test_files_of_one_name_stand_side_by_side_and_a_repeat_adds_none(tmp_path):
    (tmp_path / "vest.html").write_bytes(b"edited")
    with Folder(tmp_path) as folder:
        stems = [folder.add("vest", ".html", body) for body in (b"a", b"b", b"a")]
    assert stems == ["vest-2", "vest-3", "vest-2"]
    assert contents(tmp_path) == {"vest.html": b"edited", "vest-2.html": b"a", "vest-3.html": b"b"}


def test_an_error_leaves_no_file_and_a_resend_clears_a_killed_runs_draft(tmp_path):
    with pytest.raises(ZeroDivisionError), Folder(tmp_path) as folder:
        folder.add("vest", ".html", b"a")
        raise ZeroDivisionError
    assert contents(tmp_path) == {}
    Folder(tmp_path).add("vest", ".html", b"half")
    with Folder(tmp_path) as folder:
        folder.add("vest", ".html", b"whole")
    assert contents(tmp_path) == {"vest.html": b"whole"}
