from streamlearn.grammar.cfg import Grammar, Nonterminal, Pattern

UNTIDY = Grammar(
    (
        Nonterminal("S", ((3, "x"), (1, "y"), ("b", "b", "b"))),
        Nonterminal("Endless", ((1, "z"),)),
        Nonterminal("Unused", (("u",),)),
        Nonterminal("A", (("b",), ("a",), (3, 3))),
    )
)


def test_shortest_is_the_least_phrase_by_length_then_tokens():
    assert UNTIDY.shortest() == {0: ("a", "x"), 2: ("u",), 3: ("a",)}


def test_trimming_drops_useless_nonterminals_and_renumbers():
    assert UNTIDY.trimmed().nonterminals == (
        Nonterminal("S", ((1, "x"), ("b", "b", "b"))),
        Nonterminal("A", (("b",), ("a",), (1, 1))),
    )
    assert Grammar((Nonterminal("S", ((0, "a"),)),)).trimmed() == Grammar()


def test_a_pattern_is_a_terminal_that_is_spelled_as_its_token():
    number = Pattern("x", r"\d+")
    grammar = Grammar((Nonterminal("S", (("a", number), (0, "b"))),))
    assert grammar.terminals() == ["a", number, "b"]
    assert grammar.shortest()[0] == ("a", "x")
