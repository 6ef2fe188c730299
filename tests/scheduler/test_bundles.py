import shutil

import pytest
from sqlalchemy import func, select

from tests.support.waiting import dead_url
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import build_matcher
from wmspider.run import artifacts
from wmspider.scheduler import shipping
from wmspider.search.article import ArticleText
from wmspider.search.topics import TopicSet
from wmspider.store.cluster import bundles, run_files
from wmspider.store.crawling import runs
from wmspider.store.tables.scheduling import bundle_parts

URL = dead_url()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def graph(box):
    return f'#Unigraph\n#\n3\n"<E>" 70 200 1 2 \n"" 300 200 0 \n"{box}" 150 200 1 1 \n'


def found(job, home, text):
    return [text[match.start : match.end] for match in build_matcher(job, home)[0].find(text)]


@pytest.fixture
def node(tmp_path):
    return Home(tmp_path / "node")


def test_a_node_gets_the_topics_with_their_files_and_a_broken_one_spoils_no_other(
    store, workspace, node, tmp_path
):
    write(workspace.home.topics / "grafovi/ime.grf", graph("Boris"))
    dictionary = write(tmp_path / "imena.dic", "Tadića,Tadić.N\n")
    workspace.job(url=URL, query=None)
    workspace.topic(
        "graf", query=None, language="en", boolean='graph:"grafovi/ime.grf"', alarm={"location": "saved"}
    )
    workspace.topic("lema", query="<Tadić.N>", dictionaries=str(dictionary))
    workspace.topic("bez grafa", query=None, graph="nema.grf")
    shipping.publish(store, workspace.home, workspace.load())
    bundles.keep_only(store, ["news"])
    shutil.rmtree(workspace.home.topics)
    dictionary.unlink()
    topics = TopicSet(node, files=bundles.load_topics(store, node))
    assert list(topics.search(ArticleText("Boris zove Tadića", []))) == ["graf", "lema"]
    assert (list(topics.broken), topics.topic("graf").alarm.location) == (
        ["bez grafa"],
        workspace.path / "saved",
    )

    shipping.publish(store, workspace.home, workspace.load())
    assert TopicSet(node, files=bundles.load_topics(store, node)).sources == {}


def test_a_node_gets_subgraphs_and_dictionaries_from_anywhere_and_sees_edits(
    store, workspace, node, tmp_path
):
    outside = tmp_path / "lingvistika"
    write(outside / "grafovi/main.grf", graph(":..:delovi:ime"))
    part = write(outside / "delovi/ime.grf", graph("Boris"))
    dictionary = write(outside / "imena.dic", "Tadića,Tadić.N\n")
    write(outside / "private.txt", "not part of the job")
    fields = {"graph": str(outside / "grafovi/main.grf"), "dictionaries": str(dictionary)}
    workspace.job(url=URL, query=None, alarm={"location": "saved"}, **fields)
    first = shipping.publish(store, workspace.home, workspace.load())
    assert shipping.publish(store, workspace.home, workspace.load()) == first
    assert found(bundles.load(store, node, first), node, "Boris zove Tadića") == ["Boris"]

    write(part, graph("<Tadić.N>"))
    second = shipping.publish(store, workspace.home, workspace.load())
    shutil.rmtree(outside)
    job = bundles.load(store, node, second)
    assert found(job, node, "Boris zove Tadića") == ["Tadića"]
    assert (job.name, job.alarm.location) == ("news", workspace.path / "saved")
    assert len({path.stat().st_ino for path in node.var.rglob("imena.dic")}) == 1
    assert not list(node.var.rglob("private.txt"))


def test_a_large_file_arrives_whole_and_leaves_the_store_with_its_last_job(store, workspace, node):
    big = workspace.path / "jobs/big.bin"
    big.write_bytes(bytes(range(256)) * 40_000)
    digests = {}
    for name in ("one", "two"):
        workspace.job(name, url=URL, dictionaries="big.bin")
        digests[name] = bundles.publish(store, workspace.home, workspace.load(name), [big])
    bundles.keep_only(store, ["two"])
    assert bundles.load(store, node, digests["two"]).dictionaries[0].read_bytes() == big.read_bytes()
    bundles.keep_only(store, [])
    with store.read() as connection:
        assert connection.scalar(select(func.count()).select_from(bundle_parts)) == 0
    with pytest.raises(WmspiderError, match="WMSPIDER_DATABASE_URL"):
        bundles.load(store, node, digests["one"])


def test_a_missing_file_is_named_before_anything_is_sent(workspace, home_store):
    workspace.job(url=URL, query=None, graph="absent.grf")
    with pytest.raises(WmspiderError, match=r"news\.toml:\d+: graph: .*absent\.grf"):
        shipping.publish(home_store, workspace.home, workspace.load())


def test_a_growing_log_is_copied_to_the_schedulers_machine(store, workspace, node):
    workspace.job(url=URL)
    run = runs.start(store, "news")
    log = write(artifacts.log_path(node, "news", run.id), "prvi red\n")
    sender = run_files.Sender(store, run, [log, artifacts.feed_path(node, "news", run.id)])
    for text in ("prvi red\n", "prvi red\n" + "još\n" * 300_000):
        write(log, text)
        sender.send()
        shipping.collect(store, workspace.home, {"news": workspace.load()})
        assert artifacts.log_path(workspace.home, "news", run.id).read_bytes() == log.read_bytes()
