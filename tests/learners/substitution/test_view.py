import pytest

from tests.learners.sentences.cores import Learner
from tests.learners.substitution.streams import probes, random_stream
from tests.reference import PlainGrammar, spans


def graphs(k, l):
    for seed in range(40):
        stream, learner = random_stream(seed), Learner(k, l)
        learner.add(stream)
        learner.fold()
        yield stream, learner, PlainGrammar(stream, k, l)


@pytest.mark.parametrize(("k", "l"), [(0, 0), (1, 0), (1, 1)])
def test_classes_are_the_components_of_the_plain_graph(k, l):
    for _, learner, plain in graphs(k, l):
        sizes = learner.graph.classes()
        phrases = learner.graph.phrases(sizes, 10_000)
        expected = {component for component in plain.component.values() if len(component) > 1}
        assert {frozenset(members) for members in phrases.values()} == expected
        for symbol, members in phrases.items():
            assert sizes[symbol] == learner.graph.size(symbol) == len(members)
            assert {learner.graph.class_of(member) for member in members} == {symbol}
            assert learner.graph.phrases([symbol], 1)[symbol] == [min(members, key=len)]


@pytest.mark.parametrize(("k", "l"), [(0, 0), (1, 1)])
def test_evidence_is_a_chain_of_shared_contexts(k, l):
    for _, learner, plain in graphs(k, l):

        def contexts(phrase, number, learner=learner, plain=plain):
            s = plain.pad(learner.sentence(number))
            return {(s[: i + k], s[j - l :]) for i, j in spans(s) if s[i:j] == phrase}

        for component in set(plain.component.values()):
            one, other = min(component), max(component)
            at = one
            for step in learner.graph.evidence(one, other):
                assert step.left == at
                assert contexts(at, step.left_sentence) & contexts(step.right, step.right_sentence)
                at = step.right
            assert at == other
            stranger = next((u for u in plain.component if u not in component), ("?",))
            assert learner.graph.evidence(one, stranger) is None


@pytest.mark.parametrize(("k", "l"), [(0, 0), (1, 1)])
def test_a_derivation_uses_only_rules_that_were_seen(k, l):
    for stream, learner, plain in graphs(k, l):
        class_of = learner.graph.class_of
        for string in stream + probes(stream, 0, 20):
            tree = learner.graph.derivation(plain.pad(string))
            assert (tree is not None) == plain.accepts(string)
            stack = [tree] if tree else []
            while stack:
                node = stack.pop()
                assert class_of(node.witness) == node.symbol
                if node.children:
                    left, right = node.children
                    assert left.phrase + right.phrase == node.phrase
                    assert class_of(node.witness[: node.cut]) == left.symbol
                    assert class_of(node.witness[node.cut :]) == right.symbol
                    stack += node.children
