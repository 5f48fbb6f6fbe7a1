import random
from itertools import product

import nltk
import pytest

from streamlearn.learners.dependency.table.automaton import Automaton
from streamlearn.trees.forest import Forest
from streamlearn.trees.ldg import Recogniser, difference, read_off
from streamlearn.trees.tree import Example, NotATree, Tree, arcs, checked
from tests.learners.dependency.paper import EXAMPLE_1, grammar, tree
from tests.learners.dependency.targets import random_grammar, random_trees, small_case, teach


def derives(rules, name, candidate, word):
    """The definition, top down."""
    below = [each for each, head in enumerate(candidate.heads, 1) if head == word]
    shape = (name, candidate.words[word - 1], sum(each < word for each in below), len(below))
    return any(
        all(derives(rules, *pair) for pair in zip(rule.below, [candidate] * 9, below, strict=False))
        for rule in rules
        if (rule.name, rule.word, len(rule.left), len(rule.below)) == shape
    )


def above(heads, word):
    for _ in heads:
        word = word and heads[word - 1]
        yield word


def is_tree(heads):
    return heads.count(0) == 1 and all(0 in above(heads, n + 1) for n in range(len(heads)))


def is_projective(heads):
    return all(
        head in above(heads, between)
        for word, head in enumerate(heads, 1)
        for between in range(min(word, head) + 1, max(word, head))
    )


def test_the_recogniser_follows_the_definition():
    verdicts = set()
    for seed in range(30):
        rng = random.Random(seed)
        target = random_grammar(rng, names=3, words=2, rules=10)
        accepts = Recogniser(target).accepts
        for made in random_trees(rng, target, 20, depth=2):
            made = made._replace(words=tuple(w if rng.random() < 0.9 else "w0" for w in made.words))
            verdicts.add(accepts(made))
            assert accepts(made) == derives(target.rules, "S", made, made.heads.index(0) + 1)
    assert verdicts == {True, False}


def test_difference_finds_a_tree_of_just_one_grammar():
    whole = grammar(EXAMPLE_1)
    assert difference(whole, whole.renamed()) is None
    for rule in whole.rules:
        part = whole._replace(rules=tuple(other for other in whole.rules if other != rule))
        witness = difference(part, whole)
        assert Recogniser(whole).accepts(witness) and not Recogniser(part).accepts(witness)


def test_every_list_of_up_to_five_heads():
    for size in range(1, 6):
        for heads in product(range(size + 1), repeat=size):
            given = Tree(tuple("abcde"[:size]), heads)
            if not (is_tree(heads) and is_projective(heads)):
                with pytest.raises(NotATree):
                    checked(given)
            if not is_tree(heads):
                continue
            lifted, forest = checked(given, lift=True), Forest()
            assert is_tree(lifted.heads) and is_projective(lifted.heads)
            assert (lifted == given) == is_projective(heads)
            assert all(head in above(heads, word) for word, head in enumerate(lifted.heads, 1))
            root = forest.add(lifted)
            assert forest.tree(root) == lifted
            assert [forest.plug(*split) for split in forest.splits(root)] == [root] * size
            for outer, inner in product(arcs(lifted), repeat=2):
                if outer.head != inner.head and min(outer[:2]) <= inner.head <= max(outer[:2]):
                    assert outer.level > inner.level


def test_a_grammar_with_exceptions_has_exactly_the_language_of_its_hypothesis():
    for seed in range(15):
        target, examples = small_case(seed)
        rng, plain = random.Random(seed), teach(examples, Recogniser(target).accepts).hypothesis
        members = random_trees(rng, target, 60, depth=2)
        others = [made._replace(words=("new", *made.words[1:])) for made in members[:6]]
        exceptions = {made: not plain.accepts(made) for made in members[:5] + others[:3]}
        hypothesis = Automaton(plain.transitions, plain.accepting, exceptions)
        accepts = Recogniser(hypothesis.grammar()).accepts
        assert all(accepts(made) == hypothesis.accepts(made) for made in members + others)


def test_a_treebanks_relations_are_the_nonterminals():
    treebank = [
        Example(tree("[dogs] bark"), False, ("nsubj", "root")),
        Example(tree("[we] like [cats]"), False, ("nsubj", "root", "obj")),
    ]
    accepts = Recogniser(read_off(treebank)).accepts
    assert accepts(tree("[we] bark"))
    assert not accepts(tree("[cats] bark"))
    assert not accepts(tree("dogs"))


def test_the_cfg_has_the_sentences_words():
    cfg = grammar(EXAMPLE_1).cfg()
    rules = [
        nltk.Production(
            nltk.Nonterminal(head), [s if isinstance(s, str) else nltk.Nonterminal(s) for s in body]
        )
        for head, body in cfg.rules()
    ]
    parser = nltk.ChartParser(nltk.CFG(nltk.Nonterminal(0), rules))
    for left, right in product(range(6), repeat=2):
        parsed = any(parser.parse(list("b" * left + "a" + "c" * right)))
        assert parsed == (left in (2, 4) and right % 2 == 1)
