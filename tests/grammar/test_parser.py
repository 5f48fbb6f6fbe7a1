"""The compiled parser against a plain table of the best weight of every span."""

import math
import re
from itertools import product
from random import Random

import pytest

from streamlearn.grammar.cfg import Grammar, Nonterminal, Pattern
from streamlearn.grammar.parser import Failure, Node, Parser, Token, TooAmbiguous

TOKENS = ["a", "b", Pattern("a", "[ac]")]
PIECES = ["a", "b", "ab", Pattern("c", "[ac]+"), Pattern("", "b*"), Pattern("a", "(?<!a)a(?!c)")]


def grammar_of(*bodies):
    return Grammar(tuple(Nonterminal(f"n{at}", tuple(one)) for at, one in enumerate(bodies)))


def random_grammar(rng, terminals):
    symbols = [*range(count := rng.randint(1, 4)), *terminals]

    def body():
        return tuple(rng.choices(symbols, k=rng.choice([0, 1, 1, 2, 2, 2, 3])))

    return grammar_of(*[[body() for _ in range(rng.randint(1, 4))] for _ in range(count)])


def end_of(terminal, source, start):
    regex = re.compile(terminal.regex if isinstance(terminal, Pattern) else terminal)
    if isinstance(source, str):
        return found.end() if (found := regex.match(source, start)) else None
    return start + 1 if start < len(source) and regex.fullmatch(source[start]) else None


def reference(grammar, weights, source):
    """best[head, start][end], by going over all the rules until nothing improves."""
    best, changed = {}, True
    while changed:
        changed = False
        for ((head, body), weight), start in product(
            zip(grammar.rules(), weights, strict=True), range(len(source) + 1)
        ):
            reached = [(start, weight)]
            for symbol in body:
                if isinstance(symbol, int):
                    reached = [
                        (end, so_far + more)
                        for at, so_far in reached
                        for end, more in best.get((symbol, at), {}).items()
                    ]
                else:
                    reached = [(end_of(symbol, source, at), so_far) for at, so_far in reached]
                    reached = [pair for pair in reached if pair[0] is not None]
            for end, total in reached:
                if total > best.setdefault((head, start), {}).get(end, -math.inf):
                    best[head, start][end], changed = total, True
    return best


def weight_of_valid(tree, grammar, weights, source):
    rules, total = list(grammar.rules()), 0
    assert (tree.head, tree.start, tree.end) == (0, 0, len(source))
    for node in tree.walk():
        if isinstance(node, Token):
            assert end_of(node.terminal, source, node.start) == node.end
            continue
        assert rules[node.rule] == (node.head, tuple(child[0] for child in node.children))
        starts = [child.start for child in node.children]
        assert [node.start, *(child.end for child in node.children)] == [*starts, node.end]
        total += weights[node.rule]
    return total


@pytest.mark.parametrize("scannerless", [False, True])
def test_verdicts_trees_weights_and_spans_are_the_references(scannerless):
    rng, accepted = Random(1), 0
    for _ in range(150):
        grammar = random_grammar(rng, PIECES if scannerless else TOKENS)
        weights = [-rng.randrange(4) for _ in grammar.rules()]
        plain = Parser(grammar, scannerless=scannerless)
        weighted = Parser(grammar, weights, scannerless=scannerless)
        for _ in range(12):
            source = rng.choices("aabc", k=rng.randrange(6))
            source = "".join(source) if scannerless else source
            best = reference(grammar, weights, source)
            wanted = best.get((0, 0), {}).get(len(source))
            assert plain.accepts(source) == weighted.accepts(source) == (wanted is not None)
            heads, starts = range(len(grammar.nonterminals)), range(len(source) + 1)
            spans = plain.spans(source, starts, heads)
            for head, start in product(heads, starts):
                ends = best.get((head, start), ())
                assert spans[start].get(head, 0) == sum(1 << end for end in ends)
            if wanted is not None:
                accepted += 1
                weight_of_valid(plain.parse(source).tree, grammar, weights, source)
                tree, weight = weighted.parse(source)
                assert weight == wanted == weight_of_valid(tree, grammar, weights, source)
    assert accepted > 150


def test_a_failure_has_its_place_and_what_could_stand_there():
    number = Pattern("1", r"\d+")
    parser = Parser(grammar_of([(0, "+", 1), (1,)], [(number,), ("(", 0, ")")]))
    assert parser.failure("1 + 22".split()) is None
    assert parser.parse("1 + + 2".split()) == Failure(2, (number, "("))
    assert parser.failure("( 1".split()) == Failure(2, ("+", ")"))
    assert Parser(Grammar()).failure(["a"]) == Failure(0, ())


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "bodies",
    [
        [[("a", 0), ("a",)]],
        [[(0, "a"), ("a",)]],
        [[("a", 1), ("a",)], [(0,)]],
        [[("a", 0), ()]],
    ],
)
def test_recursion_on_either_side_takes_linear_steps_and_no_stack(bodies, weighted):
    grammar, length = grammar_of(*bodies), 20_000
    weights = [-1] * grammar.rule_count if weighted else None
    tree = Parser(grammar, weights, most_steps=12 * length).parse(["a"] * length).tree
    assert isinstance(tree, Node)
    assert [one.start for one in tree.walk() if isinstance(one, Token)] == list(range(length))


def test_it_gives_up_on_too_many_parses_and_can_be_used_again():
    parser = Parser(grammar_of([(0, 0), ("a",)]), most_steps=10_000)
    with pytest.raises(TooAmbiguous):
        parser.accepts(["a"] * 200)
    assert parser.accepts(["a"] * 5)


def test_spans_reach_past_the_bits_of_a_machine_word():
    spans = Parser(grammar_of([(0, "a"), ("a",)])).spans(["a"] * 200, [0], [0])
    assert spans[0][0] == (1 << 201) - 2
