"""The compiled parts, against the formulas and a general parser."""

from collections import Counter
from math import lgamma, log
from random import Random

import pytest

from streamlearn.grammar.cfg import Grammar, Nonterminal
from streamlearn.grammar.parser import Parser as GeneralParser
from streamlearn.learners.weighted.engine.native import Corpus, Engine, Parser, Rules
from streamlearn.learners.weighted.estimate import START, without_unit_cycles
from streamlearn.learners.weighted.search import Search, Style
from tests.learners.weighted.targets import CLASSICS

NAT = 1 << 16


def plain_cost(rules):
    """Each symbol and each choice of a rule in turn, priced by those before it."""
    cost, seen, uses = 0.0, Counter(), {}
    for head, body, count in rules:
        for symbol in (*body, "end"):
            cost -= log((seen[symbol] or 1) / (seen.total() + 1))
            seen[symbol] += 1
        own = uses.setdefault(head, Counter())
        for _ in range(count):
            odds = own[body] - 0.5 if own[body] else 1 + len(own) / 2
            cost -= log(odds / (own.total() + 1))
            own[body] += 1
    return cost


def general_parser(rules):
    heads = [START, *sorted({head for head, _, _ in rules} - {START})]
    spelled = {head: place for place, head in enumerate(heads)}
    grammar = Grammar(
        tuple(
            Nonterminal(
                str(head),
                tuple(tuple(spelled.get(s, str(s)) for s in b) for h, b, _ in rules if h == head),
                counts=tuple(count for h, _, count in rules if h == head),
            )
            for head in heads
        )
    )
    parser = GeneralParser(grammar, map(log, grammar.probabilities()))
    return lambda shape: parser.log_weight(list(map(str, shape)))


def random_rules(rng):
    """Ambiguous, and with cycles of unit rules."""
    heads = range(START, START + rng.randint(1, 4))
    rules = {(head, (rng.randint(2, 4),)) for head in heads}
    for _ in range(rng.randint(2, 10)):
        rules.add((rng.choice(heads), tuple(rng.choices([2, 3, 4, *heads], k=rng.randint(1, 3)))))
    return [(head, body, rng.randint(1, 30)) for head, body in sorted(rules) if body != (head,)]


def shapes_of(name, size, seed):
    sentences = CLASSICS[name].sample(size, Random(seed))
    classes = {word: 2 + at for at, word in enumerate(sorted(set().union(*sentences)))}
    return Counter(bytes(map(classes.get, sentence)) for sentence in sentences)


def test_logarithms_are_rounded_as_an_exact_one_would_be():
    engine = Engine()
    for number in (*range(1, 3000), 65_537, 199_999):
        assert engine.log(number) == round(NAT * log(number))
    assert engine.log_factorial(1000) / NAT == pytest.approx(lgamma(1001), abs=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_the_cost_is_that_of_the_two_processes(seed):
    rules = random_rules(Random(seed))
    assert Engine().cost(Rules(rules)) / NAT == pytest.approx(plain_cost(rules), abs=0.01)


@pytest.mark.parametrize("seed", range(40))
def test_the_chart_finds_the_likeliest_parse_in_any_order_of_shapes(seed):
    rng = Random(seed)
    rules = random_rules(rng)
    parser, reference = Parser(Engine(), Rules(rules)), general_parser(rules)
    merged = general_parser(without_unit_cycles(rules))
    shapes = [bytes(rng.choices([2, 3, 4], k=rng.randint(1, 7))) for _ in range(60)]
    for shape in (*shapes, *sorted(shapes)):
        cost, expected = parser.cost(shape), reference(shape)
        assert (cost is None) == (expected is None) == (merged(shape) is None)
        assert cost is None or -cost / NAT == pytest.approx(expected, abs=0.001)
    for shape in shapes:
        costs = [parser.cost(bytes([kind]) + shape[1:]) for kind in (2, 3, 4)]
        best = min((cost for cost in costs if cost is not None), default=None)
        assert parser.cost(b"\0" + shape[1:]) == best


def test_unit_cycles_are_merged():
    a, b = START + 1, START + 2
    rules = [(START, (a, b), 4), (a, (b,), 1), (b, (a,), 2), (a, (2,), 5), (b, (3,), 3)]
    assert without_unit_cycles(rules) == [(START, (a, a), 4), (a, (2,), 5), (a, (3,), 3)]


def check_counts(rules, shapes):
    """Each symbol is used just as often as it is produced, and every shape still has a parse."""
    listed, made, used = list(rules.listed().values()), Counter({START: shapes.total()}), Counter()
    for shape, weight in shapes.items():
        for kind in shape:
            used[kind] += weight
    for head, body, count in listed:
        assert count > 0
        used[head] += count
        for symbol in body:
            made[symbol] += count
    assert made == used
    reference = general_parser(listed)
    assert all(reference(shape) is not None for shape in shapes)


@pytest.mark.parametrize("name", CLASSICS)
@pytest.mark.parametrize("strictness", [2, 100, 400])
def test_no_move_loses_a_sentence_or_a_count(name, strictness):
    engine, shapes = Engine(), shapes_of(name, 40, strictness)
    rules, rounds = Rules((START, shape, weight) for shape, weight in shapes.items()), 0
    while moved := engine.step(rules, 120, True, strictness, rounds):
        check_counts(moved, shapes)
        assert strictness < 100 or engine.cost(moved) < engine.cost(rules)
        rules, rounds = moved, rounds + 1
        assert rounds < 200, "moves undo one another for ever"
    assert rounds or strictness > 100


@pytest.mark.parametrize("name", CLASSICS)
def test_parsing_pruning_and_splicing_keep_the_counts_true(name):
    engine, few, shapes = Engine(), shapes_of(name, 8, 1), shapes_of(name, 60, 2)
    search = Search(engine, few, Random(0), 10**7)
    corpus = Corpus(sorted(shapes.items()))
    parses = engine.parse(search.settle(search.flat(), Style(100, True)), corpus)
    check_counts(parses.rules, shapes)
    before = engine.cost(parses.rules)
    engine.prune(parses)
    assert engine.cost(parses.rules) <= before
    check_counts(parses.rules, shapes)
    for head in parses.rules.nonterminals():
        check_counts(engine.rebuild(parses, [head], corpus), shapes)
    flat = engine.rebuild(parses, parses.rules.nonterminals(), corpus)
    assert {bytes(body): count for _, body, count in flat.listed().values()} == shapes
