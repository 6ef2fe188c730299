"""Answers recorded from the real Unitex."""

import json

import pytest

from wmspider.fst import Matcher
from wmspider.fst.explaining import Explainer
from wmspider.fst.notation.fst2 import write_fst2

SLICES = 16
STRIDE = 7


@pytest.fixture(scope="module")
def data(shared):
    return shared / "unitex"


@pytest.fixture(scope="module")
def cases(data):
    return [json.loads(line) for line in (data / "cases.jsonl").read_bytes().splitlines()]


def build(case, data, query=None, kind=Matcher):
    options = {
        "alphabet": case["alphabet"] and data / case["alphabet"],
        "dictionaries": [data / path for path in case["dictionaries"]],
        "morpho_dictionaries": [data / path for path in case["morpho_dictionaries"]],
        "policy": case["policy"],
        "outputs": case["outputs"],
    }
    if query or case.get("query"):
        return kind.from_file(query or data / case["query"], **options)
    return kind.from_expression(case["expression"], **options)


def agrees(matcher, case, data):
    matches = matcher.find((data / case["text"]).read_bytes().decode())
    return sorted([match.start, match.end, match.output] for match in matches) == sorted(case["expected"])


@pytest.mark.filterwarnings("error::wmspider.fst.BudgetWarning")
@pytest.mark.parametrize("part", range(SLICES))
def test_matches_are_those_of_unitex(cases, data, part):
    assert len(cases) > 1000
    assert [case["id"] for case in cases[part::SLICES] if not agrees(build(case, data), case, data)] == []


def test_explanations_have_the_matches_of_unitex(cases, data):
    small = [case for case in cases if (data / case["text"]).stat().st_size < 2000]
    for case in small[::STRIDE]:
        explanation = build(case, data, kind=Explainer).explain((data / case["text"]).read_bytes().decode())
        assert sorted([it.start, it.end, it.output] for it in explanation.ways) == sorted(case["expected"]), (
            case["id"]
        )


def test_a_compiled_graph_matches_like_its_source(cases, data, tmp_path):
    small = [case for case in cases if (data / case["text"]).stat().st_size < 2000]
    sources = [case for case in small if case["group"] in ("grf", "expressions")]
    assert len(sources) > 100
    for case in sources:
        compiled = tmp_path / "compiled.fst2"
        compiled.write_text(write_fst2(build(case, data).grammar), encoding="utf-8")
        assert agrees(build(case, data, compiled), case, data), case["id"]


def test_a_written_fst2_is_spelt_as_unitex_spells_it(data):
    path = data / "graphs/subgraphs/call.fst2"
    written = write_fst2(Matcher.from_file(path).grammar).split("\n")
    recorded = path.read_text(encoding="utf-8-sig").split("\n")
    assert written[:7] == recorded[:7]
    assert written[8:10] == recorded[8:10]
    assert sorted(written[10:]) == sorted(recorded[10:])


def test_the_listing_of_the_paper_loads_as_printed(data):
    text = (data / "texts/sr-news.txt").read_text(encoding="utf-8") + " naš nacionalni tim"
    printed, restored = (
        Matcher.from_file(data / f"graphs/paper/orlovi-{name}.fst2").find(text)
        for name in ("as-printed", "spaces-restored")
    )
    assert printed == restored != []
