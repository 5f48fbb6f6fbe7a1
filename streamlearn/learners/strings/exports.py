"""The grammar for Lark and as GBNF. Both accept what `check` does."""

from collections.abc import Iterable, Iterator
from itertools import product

from streamlearn.grammar.cfg import Body, Grammar, Nonterminal, Symbol
from streamlearn.grammar.characters import EVERY
from streamlearn.grammar.export.automaton import automaton
from streamlearn.grammar.export.common import identifiers
from streamlearn.grammar.export.expressions import of_regex
from streamlearn.grammar.export.gbnf_terminals import NO_CHARACTER, character_class
from streamlearn.grammar.export.left_corner import without_left_recursion
from streamlearn.learners.strings.ebnf import Writer
from streamlearn.learners.strings.syntax import Syntax, is_gap, required
from streamlearn.learners.strings.touching import without_seams

ENDLESS = 300  # symbols in the average sample
PASSES = 50


def lark(syntax: Syntax) -> Iterator[str]:
    """Lark multiplies out every group and option of an alternative, so groups with a choice and
    gaps are rules of their own. Their names begin with `_`, which keeps them out of its trees."""
    if not (grammar := without_seams(syntax)).nonterminals:
        yield r"start: /[^\s\S]/"
    named = (
        one._replace(name=f"_choice{head}") if not one.name and () not in one.bodies else one
        for head, one in enumerate(grammar.nonterminals)
    )
    yield from Writer(_with_exits(Grammar(tuple(named))), for_lark=True).lines()


def _with_exits(grammar: Grammar) -> Grammar:
    """A fuzzer that picks alternatives at random stops at one that has only terminals. If its
    samples would never end, each rule repeats such an alternative that it has through another."""
    rules = grammar.nonterminals

    def exits(bodies: Iterable[Body]) -> list[Body]:
        return [body for body in bodies if not any(isinstance(x, int) or is_gap(x) for x in body)]

    sizes, usual = [0.0] * len(rules), [exits(one.bodies) or one.bodies for one in rules]
    for _, (head, bodies) in product(range(PASSES), enumerate(usual)):
        total = sum(sizes[x] if isinstance(x, int) else 1 for body in bodies for x in body)
        sizes[head] = min(total / len(bodies), 2 * ENDLESS)
    if not rules or max(sizes) < ENDLESS:
        return grammar

    def with_exit(rule: Nonterminal) -> Nonterminal:
        reached = [rule]
        for one in reached:
            if found := exits(filter(None, one.bodies)):
                return rule._replace(bodies=tuple(dict.fromkeys((*rule.bodies, found[0]))))
            units = [body[0] for body in one.bodies if len(body) == 1]
            reached += [rules[x] for x in units if isinstance(x, int) and rules[x] not in reached]
        return rule

    return Grammar(tuple(with_exit(rule) if rule.name else rule for rule in rules))


def gbnf(syntax: Syntax) -> Iterator[str]:
    """Each character is a lexeme, since llguidance's lexer never goes back. So a pattern is a rule
    for each state of its automaton, and `cut`, which matches nothing, keeps lexemes apart."""
    if not (grammar := without_seams(syntax)).nonterminals:
        yield f"root ::= {NO_CHARACTER}"
        return
    # No empty body is at the left of a rule that is recursive, so it can pass for a terminal.
    grammar = without_left_recursion(
        Grammar(
            tuple(
                Nonterminal(one.name or "group", tuple(body or ("",) for body in one.bodies))
                for one in grammar.nonterminals
            )
        )
    )
    names = identifiers(grammar, "root", "-", ["start", "cut"])
    patterns: dict[str, str] = {}  # a name with two hyphens in a row is no other rule's

    def spelled(symbol: Symbol) -> str:
        if isinstance(symbol, int):
            return names[symbol]
        if isinstance(symbol, str):
            return " ".join([character_class(1 << ord(one)) for one in symbol])
        word = (required(symbol) if is_gap(symbol) else symbol).token.strip("_").replace("_", "-")
        return (
            patterns.setdefault(symbol.regex, f"{word.lower()}--{len(patterns)}")
            + "-0"
            + "?" * is_gap(symbol)
        )

    for name, rule in zip(names, grammar.nonterminals, strict=True):
        bodies = (" ".join([*filter(None, map(spelled, body)), "cut"]) for body in rule.bodies)
        yield f"{name} ::= " + " | ".join(bodies)
    for regex, stem in patterns.items():
        for number, (accepting, moves) in enumerate(automaton(of_regex(regex), EVERY, 0)):
            ways = [f"{character_class(members)} {stem}-{to}" for to, members in moves.items()]
            yield f"{stem}-{number} ::= " + (" | ".join(ways + ["cut"] * accepting) or NO_CHARACTER)
    yield f"cut ::= ({NO_CHARACTER} cut)?"
