"""The report's facts."""

import pytest

from streamlearn.analysis.report import gather, history
from streamlearn.learners.registry import open_hypothesis
from tests.analysis.states import learned
from tests.harness import run
from tests.languages import orders
from tests.learners.substitution.streams import random_stream
from tests.reference import PlainGrammar


def chart(facts, title):
    return next(each["points"] for each in facts["charts"] if each["title"] == title)


@pytest.mark.parametrize("seed", range(10))
def test_growth_and_evidence_are_those_of_the_plain_graph(tmp_path, seed):
    stream, k = random_stream(seed), seed % 2
    facts = gather(open_hypothesis(learned(tmp_path / "state", stream, tokens="chars", k=k)))
    growth, last = chart(facts, "Largest class"), facts["timeline"]["rows"][-1]["n"]
    for n in range(1, last + 1):
        largest = max(map(len, PlainGrammar(stream[:n], k).component.values()))
        assert max(1, *(size for at, size in growth if at <= n)) == largest
    for row in facts["classes"]["rows"]:
        for text, (own, other) in row["members"]:
            assert own[2] == text and own[1::2] == other[1::2]
            for label, *parts in own, other:
                assert tuple("".join(parts)) == stream[int(label[1:]) - 1]
    assert not any("\0" in why["sentence"] or not why["accepted"] for why in facts["drawings"])


def test_a_long_history_is_thinned(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "VERSIONS", 4)
    monkeypatch.setattr(history, "POINTS", 5)
    facts = gather(open_hypothesis(learned(tmp_path / "state", [(f"w{n}",) for n in range(40)])))
    assert [row["version"] for row in facts["timeline"]["rows"]] == [1, 2, 39, 40]
    curve = chart(facts, "Learning curve")
    assert len(curve) <= 7 and (curve[0], curve[-1]) == ((0, 0), (40, 40))
    assert chart(facts, "Foreseen") == [(10, 0), (20, 0), (30, 0), (40, 0)]


def test_the_tiles_are_what_the_commands_say(state):
    stream = orders(300)
    tiles = dict(gather(open_hypothesis(learned(state, stream, forget=stream[:2])))["tiles"])
    [status] = run("status", "--state", state, "--json").json
    names = "sentences", "distinct", "withdrawn", "pending"
    assert [tiles.get(name, 0) for name in names] == [status[name] for name in names]
    assert tiles["withdrawn"] == 2 and tiles["versions"] == status["version"]
    assert tiles["near misses accepted"] == f"{status['near_misses']['percent_accepted']}%"
    assert f" {tiles['rules']:,} rules\n" in run("show", "--state", state).out
