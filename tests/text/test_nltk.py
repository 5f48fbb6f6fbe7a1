import nltk as real_nltk
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamlearn.errors import InputError
from streamlearn.grammar.characteristic import characteristic_set
from streamlearn.grammar.simplify import without_empty_rules
from streamlearn.text import nltk

FUZZ = settings(max_examples=120, deadline=None, derandomize=True, database=None)
NAMES = ["S", "NP", "a/b", "X-1", "V<3>", "é", "7"]
TERMINALS = ["'a'", '"it\'s"', "'#'", "'|'", "'->'", "'\\'", "' '", "'\"'", "'[1]'", "'%start'"]
SCRAPS = [
    *NAMES,
    *TERMINALS,
    "->",
    " -> ",
    "|",
    "\n",
    "\\\n",
    "\\",
    "#",
    "%start ",
    "'",
    "[.5]",
    " ",
]


def parse(text):
    return nltk.parse(enumerate(text.split("\n"), 1), "g.cfg")


def plain(grammar):
    names = [one.name for one in grammar.nonterminals]
    return names[0], {
        (names[head], tuple((names[s],) if isinstance(s, int) else s for s in body))
        for head, body in grammar.rules()
    }


@st.composite
def grammars(draw):
    symbols = st.lists(st.sampled_from(NAMES + TERMINALS), max_size=3)
    lines = []
    for name in draw(st.permutations(NAMES)):
        gap, bar = draw(st.sampled_from([" ", "\t", " \\\n"])), draw(st.sampled_from(["|", " | "]))
        bodies = draw(st.lists(symbols, min_size=1, max_size=3))
        lines.append(f"{name} -> " + bar.join(gap.join(body) for body in bodies))
        lines += draw(st.sampled_from([[], [""], ["  # it's -> no rule"], [f"%start {name}"]]))
    return "\n".join(lines)


@FUZZ
@given(grammars())
def test_it_reads_what_nltk_reads(text):
    theirs = real_nltk.CFG.fromstring(text)
    rules = {
        (str(rule.lhs()), tuple(s if isinstance(s, str) else (str(s),) for s in rule.rhs()))
        for rule in theirs.productions()
    }
    assert plain(parse(text)) == (str(theirs.start()), rules)


@FUZZ
@given(grammars() | st.just(""), st.lists(st.sampled_from(SCRAPS) | st.text(max_size=2)))
def test_any_text_gives_sentences_or_a_message(text, scraps):
    try:
        grammar = without_empty_rules(parse(text + "".join(scraps)))
        sentences = characteristic_set(grammar, 1000)
    except InputError as error:
        assert "g.cfg" in str(error) or "can be empty" in str(error)
    else:
        assert all(sentences) and bool(sentences) == bool(grammar.nonterminals)


def test_what_people_write_beyond_nltks_own_reader():
    assert plain(parse("S->A 'b' [0.5] | A [0.5]  # weights\nA → 'a'")) == plain(
        parse("S -> A 'b' | A\nA -> 'a'")
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no rules"),
        ("the man died", "g.cfg:1: this is no rule"),
        ("S -> 'a'\nS -> the dog", "g.cfg:2: the has no rules; if it is a word, quote it"),
        ("S -> 'a", "a ' is not closed"),
        ("S -> ‘a’", "typographic quote"),
        ("S ::= 'a'", "':' is not in quotes"),
        ("S -> 'a' A -> 'b'", "no rule"),
        ("%start T\nS -> 'a'", "g.cfg:1: the start symbol T has no rules"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)
