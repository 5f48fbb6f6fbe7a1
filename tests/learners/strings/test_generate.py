"""Grammars that the learner makes only now and then."""

from itertools import islice
from random import Random

import pytest

from streamlearn.grammar.cfg import Grammar, Nonterminal, Pattern
from streamlearn.learners.strings.generate import at_random
from streamlearn.learners.strings.hypothesis import StringHypothesis
from streamlearn.learners.strings.syntax import Syntax
from streamlearn.settings import Settings

NUMBER, WORD = Pattern("NUMBER", "[0-9]+"), Pattern("WORD", "[0-9a-f]+")


def syntax_of(*bodies):
    return Syntax(Grammar((Nonterminal("start", bodies),)))


@pytest.mark.parametrize(
    "body", [(NUMBER, WORD, "!"), (WORD, "a", "!"), ("x", Pattern("_WS", "[ \t]+"), "\ty")]
)
def test_no_text_is_made_in_which_a_pattern_swallows_its_neighbour(body):
    syntax = syntax_of(body, (NUMBER, "+", NUMBER))
    made = list(islice(at_random(syntax, Random(0), 10), 200))
    assert len(made) == 200 and all(map(syntax.accepts, made))


def test_an_empty_alternative_can_be_drawn():
    hypothesis = StringHypothesis(Settings(strings=True), None, 1, syntax_of((), (NUMBER,)))
    assert any(r"\"\"" in line for line in hypothesis.export("dot"))
    assert "<svg" in hypothesis.grammar()._repr_svg_()
