import pytest

from streamlearn.errors import InputError
from streamlearn.grammar.characteristic import characteristic_set
from streamlearn.grammar.simplify import without_empty_rules
from streamlearn.text import nltk
from tests.grammar.languages import language, learned


def grammar_of(text):
    return without_empty_rules(nltk.parse(enumerate(text.split(";"), 1), "g"))


def test_example_5():
    assert characteristic_set(grammar_of("S -> 'a' S 'b' | 'c'"), 9) == [("c",), tuple("acb")]


def test_the_least_context_is_taken():
    grammar = grammar_of("S -> 'x' 'y' N | 'b' N | 'a' N; N -> 'n' | 'm' 'm'; U -> U 'u'")
    assert list(map("".join, characteristic_set(grammar, 9))) == ["an", "bn", "amm", "xyn"]


@pytest.mark.parametrize(
    "text",
    [
        "S -> 'a' S 'a' | 'b' S 'b' | 'c'",
        "S -> S S | 'a' | 'b'",
        "E -> '(' E O E ')' | N; O -> '+' | '*'; N -> 'x' | 'y'",
        "S -> 'go' P '.' | 'stop' '!'; P -> 'the' A 'room' | 'near' P 'end'; A -> | 'big' A",
    ],
)
def test_it_is_enough_to_learn_from(text):
    target = grammar_of(text)
    sample = characteristic_set(target, 100)
    assert len(sample) <= target.rule_count
    learner = learned(sample)
    assert learner.folded == len(sample)
    assert language(learner.grammar(), 9) == language(target, 9) > set(sample)


def test_example_2_is_refused_at_once():
    rules = [f"N{n} -> N{n - 1} N{n - 1}" for n in range(200, 1, -1)] + ["N1 -> 'a' 'a'"]
    with pytest.raises(InputError, match="more than 1000 tokens"):
        characteristic_set(grammar_of(";".join(rules)), 1000)


def test_too_many_symbols_that_can_be_empty():
    with pytest.raises(InputError, match="can be empty"):
        grammar_of("S -> " + "A " * 100 + "; A -> | 'a'")
