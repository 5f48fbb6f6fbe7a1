import random
from itertools import pairwise

import pytest

from streamlearn.analysis.diff import diff
from streamlearn.grammar.export.plain import spellings
from streamlearn.learners.registry import open_hypothesis
from tests.analysis.states import learned, taught
from tests.languages import requests
from tests.learners.dependency.paper import EXAMPLE_5, SAMPLE_5, grammar, sample, tree
from tests.learners.dependency.targets import small_case
from tests.learners.substitution.streams import probes, random_stream
from tests.reference import PlainGrammar


def assert_leads(old, changes, new):
    """The old rules, renamed, less the removed and plus the added, are the new."""
    names = dict(changes["renamed"])
    renamed = {" ".join(names.get(symbol, symbol) for symbol in rule) for rule in old}
    assert renamed >= set(changes["removed"]) and renamed.isdisjoint(changes["added"])
    assert renamed - set(changes["removed"]) | set(changes["added"]) == set(map(" ".join, new))


def compared(state, first, second, most):
    return diff(*(open_hypothesis(state, version).side() for version in (first, second)), most)


def rules_of(subject):
    reduced = subject.learner.grammar()
    spell = spellings(reduced).get
    return [(spell(head), "->", *map(spell, body)) for head, body in reduced.rules()]


@pytest.mark.parametrize("k, l", [(0, 0), (1, 0), (1, 1)])
def test_against_the_plain_grammars(tmp_path, k, l):
    gains = losses = merges = 0
    for seed in range(12):
        stream, rng = random_stream(seed)[:12], random.Random(seed)
        state = learned(
            tmp_path / str(seed), stream, [rng.choice(stream)], tokens="chars", k=k, l=l
        )
        last = open_hypothesis(state).version
        for versions in (last - 1, last), sorted(rng.sample(range(last + 1), 2)):
            facts = compared(state, *versions, None)
            subjects = [open_hypothesis(state, version) for version in versions]
            assert_leads(rules_of(subjects[0]), facts["rules"], rules_of(subjects[1]))
            old, new = (PlainGrammar(subject.explainer.sentences(), k, l) for subject in subjects)
            for name, regrouped, wide, narrow in (
                ("now_accepted", "merged", new, old),
                ("now_rejected", "split", old, new),
            ):
                found = [one["sentence"] for one in facts[name]]
                assert all(wide.accepts(s) and not narrow.accepts(s) for s in found[:10])
                assert found or all(map(narrow.accepts, filter(wide.accepts, probes(stream, 0, 9))))
                for each in facts[regrouped]["classes"] if not k + l else ():
                    firsts = [tuple(part["examples"][0]) for part in each["parts"]]
                    [whole] = {wide.component[phrase] for phrase in firsts}
                    parts = [narrow.component.get(phrase, frozenset([phrase])) for phrase in firsts]
                    assert len(set(parts)) == len(parts) > 1 and len(whole) == each["size"]
                    assert [len(p & whole) for p in parts] == [p["size"] for p in each["parts"]]
            gains += bool(facts["now_accepted"])
            losses += bool(facts["now_rejected"])
            merges += facts["merged"]["count"]
    assert gains and losses and merges


def test_the_cautious_learner_both_gains_and_loses(tmp_path):
    state = learned(tmp_path / "state", requests(200, names=12), caution=3)
    old, new = open_hypothesis(state, 6), open_hypothesis(state)
    facts = compared(state, 6, None, 5)
    for name, verdicts in ("now_accepted", [False, True]), ("now_rejected", [True, False]):
        for one in facts[name]:
            assert [
                each.learner.accepts(one["sentence"].split()) for each in (old, new)
            ] == verdicts
    assert len(facts["now_accepted"]) == 5 and facts["merged"]["count"]


@pytest.mark.parametrize("seed", range(6))
def test_trees(tmp_path, seed):
    case = small_case(seed) if seed else (grammar(EXAMPLE_5), sample(*SAMPLE_5))
    state = taught(tmp_path / "state", *case)
    subjects = [
        open_hypothesis(state, v) for v in range(min(open_hypothesis(state).version, 8) + 1)
    ]
    for old, new in pairwise(subjects):
        facts = compared(state, old.version, new.version, None)
        before, after = ([line.split() for line in one.spelled.values()] for one in (old, new))
        assert_leads(before, facts["rules"], after)
        for name, verdicts in ("now_accepted", [False, True]), ("now_rejected", [True, False]):
            for one in facts[name]:
                assert [s.accepts(tree(one["tree"])) for s in (old, new)] == verdicts
        assert facts["now_accepted"] or facts["now_rejected"] or before == after
