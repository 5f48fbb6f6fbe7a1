"""The paper's notation for grammars."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamlearn.errors import InputError
from streamlearn.text import ldg
from streamlearn.trees.ldg import DependencyGrammar, Rule
from tests.learners.dependency.paper import grammar
from tests.learners.dependency.strategies import AWKWARD, words

fuzz = settings(max_examples=150, deadline=None, derandomize=True)


def test_the_ways_to_write_rules():
    assert grammar('# a comment\nTop→N runs  # another\n  | "N" N\n\nN->C# | "10 000"') == (
        (
            Rule("Top", ("N",), "runs", ()),
            Rule("Top", (), "N", ("N",)),
            Rule("N", (), "C#", ()),
            Rule("N", (), "10 000", ()),
        ),
        "Top",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "grammar has no rules"),
        ("S -> a\nthe dog barks", "grammar:2: a rule is a name, an arrow"),
        ("S -> NP barks", "grammar:1: .* neither NP nor barks has rules"),
        ("S -> A A\nA -> a", "grammar:1: .* no word"),
        ("S -> a |", "grammar:1: .* no word"),
        ("S -> X1 X2\nX1 -> a", "grammar:1: X2 has no rules"),
        ("S -> a S -> b", "second arrow"),
        ('S -> "a', "not closed"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        grammar(text)


@fuzz
@given(words, words)
def test_what_is_written_is_read_back(first, second):
    written = DependencyGrammar((Rule("S", ("X1",), first, ("S",)), Rule("X1", (), second, ())))
    assert grammar("\n".join(ldg.spell(written))) == written


@fuzz
@given(
    st.lists(st.sampled_from([*AWKWARD, "\n", " ", "\nS -> ", "\nA -> a"]) | st.text(max_size=2))
)
def test_any_text_gives_a_grammar_or_a_message(pieces):
    try:
        read = grammar("S -> " + "".join(pieces).replace("\0", ""))
    except InputError as error:
        assert str(error).startswith("grammar")
    else:
        assert grammar("\n".join(ldg.spell(read))) == read
