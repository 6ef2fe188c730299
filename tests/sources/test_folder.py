import errno
import io
import os
import zipfile
from urllib.parse import unquote

import pytest

from wmspider.errors import WmspiderError
from wmspider.job import JobError
from wmspider.sources import check_source, files, folder
from wmspider.sources.patterns import Selection


@pytest.fixture
def docs(
    workspace,
    tmp_path,
):
    (tmp_path / "docs").mkdir()
    workspace.job(folder=str(tmp_path / "docs"))
    return tmp_path / "docs"


def write(root, *names, text="Tekst."):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


def names(fetched):
    return [unquote(each.url.rpartition("/")[2]) for each in fetched]


def keep_writing(monkeypatch):
    """No file is quiet, however long the run waits."""
    monkeypatch.setattr(folder, "QUIET_SECONDS", 600)
    monkeypatch.setattr(folder.time, "sleep", lambda _: None)


def test_only_new_and_changed_files_are_read(docs, reader):
    write(docs, "a.txt", "sub/B.PDF", "sub/deep/izveštaj #1?")
    assert names(reader.run()) == ["a.txt", "B.PDF", "izveštaj #1?"]
    assert (reader.run(), reader.unchanged) == ([], 3)
    write(docs, "a.txt", "c.txt", text="Drugi tekst.")
    assert (names(reader.run()), reader.unchanged) == (["c.txt", "a.txt"], 2)
    assert len(reader.run("r2")) == 4


def test_an_edit_that_keeps_size_and_date_is_noticed(docs, reader):
    write(docs, "a.txt", text="48%")
    reader.run()
    before = (docs / "a.txt").stat()
    while (docs / "a.txt").stat().st_ctime_ns == before.st_ctime_ns:
        write(docs, "a.txt", text="52%")
        os.utime(docs / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [each.body for each in reader.run()] == [b"52%"]


def test_a_file_read_in_the_tick_of_its_writing_is_read_again(docs, reader, monkeypatch):
    write(docs, "a.txt", text="Red.\n")
    with monkeypatch.context() as patch:
        keep_writing(patch)
        reader.run()
    assert [len(reader.run()), len(reader.run())] == [1, 0]


def test_a_file_that_is_being_written_is_waited_for(docs, reader, monkeypatch):
    def finish_writing(_seconds):
        write(docs, "a.txt", text="Tadić je stigao.")
        monkeypatch.setattr(folder, "QUIET_SECONDS", 0)

    write(docs, "a.txt", text="Tadić je sti")
    monkeypatch.setattr(folder, "QUIET_SECONDS", 600)
    monkeypatch.setattr(folder.time, "sleep", finish_writing)
    assert [each.body.decode() for each in reader.run()] == ["Tadić je stigao."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_of_files_that_never_rest_only_whole_lines_are_read(docs, reader, monkeypatch, encoding):
    for name in ("log.txt", "page.HTML"):
        (docs / name).write_bytes("\ufeffTadić je stigao.\nTadić je oti".encode(encoding))
    keep_writing(monkeypatch)
    assert [each.body.decode(encoding) for each in reader.run()] == ["\ufeffTadić je stigao.\n"]
    assert reader.faults == {"page.HTML": "it is still being written"}


def test_files_that_always_change_starve_no_others(docs, reader, workspace):
    workspace.job(folder=str(docs), max_pages=2)
    read = []
    for turn in range(6):
        write(docs, *"abcdef", text="x" * turn)
        read += names(reader.run())
    assert (read, reader.postponed) == (list("abcdef") * 2, 4)


def test_a_baseline_reads_everything_whatever_max_pages_says(docs, reader, workspace):
    workspace.job(folder=str(docs), max_pages=1, baseline=True)
    write(docs, *"abc")
    assert len(reader.run()) == 3
    write(docs, *"de")
    assert len(reader.run()) == 1


def test_links_pipes_and_oversize_files_cost_nothing(docs, reader, workspace, tmp_path):
    workspace.job(folder=str(docs), max_pages=1)
    write(tmp_path, "outside/secret.txt", "docs/z.txt")
    for name, target in {
        "l.txt": "../outside/secret.txt",
        "out": "../outside",
        "loop": ".",
        "dead": "x",
    }.items():
        (docs / name).symlink_to(target)
    os.mkfifo(docs / "pipe.txt")
    with open(docs / "huge.txt", "wb") as huge:
        huge.truncate(10**10)
    assert names(reader.run()) == ["z.txt"]
    assert reader.faults == {"huge.txt": "10,000,000,000 bytes is more than max_size, 20,000,000"}


def test_a_folder_that_becomes_a_link_after_the_walk_leads_nowhere(docs, reader, workspace, tmp_path):
    write(tmp_path, "outside/a.txt", "docs/sub/a.txt")
    source = folder.documents(workspace.load(), reader.store, "r1", workspace.home)
    next(source)
    (docs / "sub").rename(docs / "was")
    (docs / "sub").symlink_to(tmp_path / "outside")
    assert list(source) == []


def test_a_locked_file_is_reported_and_tried_again(docs, reader, monkeypatch):
    def locked(path):
        raise PermissionError(errno.EACCES, "Permission denied")

    write(docs, "a.txt")
    with monkeypatch.context() as patch:
        patch.setattr(files, "open_plain", locked)
        assert (reader.run(), reader.faults) == ([], {"a.txt": "Permission denied"})
    assert names(reader.run()) == ["a.txt"]


def test_a_name_that_is_not_utf8_is_read_once(docs, reader):
    write(docs, os.fsdecode(b"Tadi\xe6.txt"))
    assert [len(reader.run()), len(reader.run())] == [1, 0]


def test_the_homes_state_is_never_read(reader, workspace):
    write(workspace.path, "var/runs/a.txt", "notes.txt")
    workspace.job(folder="..", include=["*.txt", "*.db"])
    assert names(reader.run()) == ["notes.txt"]
    workspace.job(folder="../var/runs")
    with pytest.raises(WmspiderError, match="own state"):
        reader.run()


def test_an_absent_folder_is_refused_before_the_run(workspace):
    workspace.job(folder="nema")
    with pytest.raises(JobError, match=r"news.toml:\d: folder: .*nema: No such file"):
        check_source(workspace.load())


@pytest.mark.parametrize(
    ("include", "exclude", "taken", "left"),
    [
        ([], [], ["a.TXT", "x/README", "a.doc"], ["a.jpg", "a.log", ".a.txt", "~$a.docx", "a.txt~"]),
        (["*.PDF", ".log"], [], ["x/y/a.pdf", "a.log"], ["a.txt"]),
        (["2026/"], [], ["2026/a.txt", "x/2026/y/a.txt"], ["a.txt", "2026/a.jpg"]),
        (["x/*.txt"], [], ["x/a.txt"], ["x/y/a.txt", "y/x/a.txt"]),
        (["./x\\**\\*.txt"], [], ["x/a.txt", "x/y/z/a.txt"], ["a.txt"]),
        ([], ["*nacrt*", "[staro].txt", "č*"], ["a.txt"], ["x/NACRT 2.odt", "[staro].txt", "c\u030cas.txt"]),
    ],
)
def test_patterns_choose_files(include, exclude, taken, left):
    selection = Selection(include, exclude)
    paths = [tuple(path.split("/")) for path in taken + left]
    assert [
        "/".join(path) for path in paths if selection.includes(path) and selection.reads_type(path)
    ] == taken


def test_every_file_that_is_left_unread_has_its_reason_unless_the_job_excludes_it(docs, reader, workspace):
    workspace.job(folder=str(docs), exclude=["*.tmp"])
    write(docs, "a.txt", "scan.tiff", "draft.tmp", ".hidden")
    (docs / "link.txt").symlink_to(docs / "a.txt")
    (docs / "elsewhere").symlink_to(docs.parent)
    assert names(reader.run()) == ["a.txt"]
    assert reader.ignored == {"scan.tiff": "file_type", "link.txt": "link", "elsewhere": "link"}
    assert "`include`" in reader.ignored["scan.tiff"].text


def test_an_excluded_folder_is_not_entered(docs, reader, workspace):
    workspace.job(folder=str(docs), exclude="arhiva")
    write(docs, "x/Arhiva/a.txt", ".git/b.txt", "x/c.txt")
    assert names(reader.run()) == ["c.txt"]


def docx(text):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        body = f"<w:body><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:body>"
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{space}">{body}</w:document>')
    return packed.getvalue()


def test_a_run_alerts_on_each_format_reports_bad_files_and_skips_its_saved_pages(docs, workspace, mail):
    workspace.env["WMSPIDER_SMTP_URL"] = mail.url
    workspace.job(
        folder=str(docs), once_per="page", alarm={"email": "desk@example.org", "location": str(docs)}
    )
    contents = {
        "stari zapis.TXT": "Tadić je došao u Čačak.".encode("cp1250"),
        "wide.txt": "Tadić piše široko.".encode("utf-16"),
        "strana.Html": "<p>Tadić u <b>veb</b> strani.".encode(),
        "akt.docx": docx("Tadić u aktu."),
        "prazan.txt": b"",
        "pokvaren.pdf": b"%PDF-1.4\nnot a document",
    }
    for name, content in contents.items():
        (docs / name).write_bytes(content)
    first = workspace.crawl()
    assert first.code == 0, first.log
    found = ["Tadić je došao u Čačak.", "Tadić piše široko.", "Tadić u aktu.", "Tadić u veb strani."]
    assert first.mentions() == found
    assert "prazan.txt" in first.log and "pokvaren.pdf" in first.log
    assert str(docs / "stari zapis.TXT") in mail.text()
    assert [path.read_bytes() for path in docs.glob("2*.docx")] == [contents["akt.docx"]]

    write(docs, "nova/vest.txt", text="Opet Tadić.")
    assert workspace.crawl().mentions() == ["Opet Tadić."]
