import pytest

from streamlearn.grammar.export.reduction_system import write
from streamlearn.grammar.reduction_system import Outcome, ReductionSystem
from tests.grammar.languages import alphabet_of, learned, nested, palindromes, strings
from tests.learners.substitution.streams import random_stream
from tests.reference import PlainGrammar


def system_of(sample):
    sample = list(map(tuple, sample))
    return ReductionSystem(map(list, set(PlainGrammar(sample).component.values())), sample[0])


def from_learner(stream):
    learner = learned(stream)
    members = learner.graph.phrases(learner.graph.classes(), 10**6)
    return ReductionSystem(members.values(), learner.sentence(0))


def rewrites(string, rules):
    return {
        string[:at] + right + string[at + len(left) :]
        for left, right in rules
        for at in range(len(string))
        if string[at : at + len(left)] == left
    }


@pytest.mark.parametrize("seed", range(4))
def test_the_papers_systems(seed):
    assert list(write(from_learner(palindromes(seed)), "")) == ["# axiom: c", "aca → c", "bcb → c"]
    assert list(write(from_learner(nested(seed)), " ")) == ["# axiom: c", "a c b → c"]


def test_in_the_limit_it_has_the_grammars_language():
    system = from_learner(palindromes(0))
    for string in strings("abc", 7):
        palindrome = string == string[::-1] and string.count("c") == 1
        assert (system.reduce(string, 1000).outcome is Outcome.AXIOM) == palindrome


def test_before_the_limit_it_may_have_more():
    sample = ["abc", "ba", "cc"]
    assert system_of(sample).reduce(tuple("accb"), 100).outcome is Outcome.AXIOM
    assert not PlainGrammar(list(map(tuple, sample))).accepts("accb")


def test_no_rule_can_be_reduced_by_another():
    for seed in range(60):
        system = system_of(random_stream(seed))
        for left, right in system.rules:
            assert (len(right), right) < (len(left), left)
            assert rewrites(left, system.rules) == {right}
            assert not rewrites(right, system.rules)
        assert not rewrites(system.axiom, system.rules)


def test_reducing_tries_every_way():
    outcomes = set()
    for seed in range(40):
        stream = random_stream(seed)[:4]
        system = system_of(stream)
        for string in stream + strings(alphabet_of(stream), 3):
            reached, new = set(), {string}
            while new:
                reached |= new
                new = set().union(*(rewrites(one, system.rules) for one in new)) - reached
            outcome, path = system.reduce(string, 10**6)
            outcomes.add(outcome)
            assert (outcome is Outcome.AXIOM) == (system.axiom in reached)
            assert path[0] == string
            assert (path[-1] == system.axiom) == (outcome is Outcome.AXIOM)
            assert all(
                path[at + 1] in rewrites(one, system.rules) for at, one in enumerate(path[:-1])
            )
    assert outcomes == {Outcome.AXIOM, Outcome.STUCK}


def test_the_step_limit():
    system, string = system_of(["c", "acb"]), tuple("aaacbbb")
    assert system.reduce(string, 3).outcome is Outcome.AXIOM
    assert system.reduce(string, 2).outcome is Outcome.UNDECIDED
