"""For people. As in the paper, a class is written as one of its phrases in brackets."""

from collections.abc import Iterator

from streamlearn.grammar.cfg import Grammar, Symbol, token_of
from streamlearn.grammar.export.common import examples, printable, quoted, with_leading_bars
from streamlearn.wording import counted


def spellings(grammar: Grammar) -> dict[Symbol, str]:
    """How each symbol is shown. A token is quoted if it could be taken for anything else."""
    shown: dict[Symbol, str] = {
        head: printable(f"[{nonterminal.name}]") if head else "S"
        for head, nonterminal in enumerate(grammar.nonterminals)
    }
    for terminal in grammar.terminals():
        token = token_of(terminal)
        odd = token in ("", "S", "|", "->") or token[0] in '["' or " " in token
        shown[terminal] = quoted(token) if odd or not token.isprintable() else token
    return shown


def size(grammar: Grammar) -> str:
    if not grammar.nonterminals:
        return "the empty language"
    nonterminals = counted(len(grammar.nonterminals), "nonterminal")
    return f"{nonterminals}, {counted(grammar.rule_count, 'rule')}"


def shown(grammar: Grammar, title: str, separator: str) -> list[str]:
    """The rules under their heading."""
    return [
        f"# {title}: {size(grammar)}" if title else f"# {size(grammar)}",
        *write(grammar, separator),
    ]


def write(grammar: Grammar, separator: str = " ") -> Iterator[str]:
    spell = spellings(grammar).__getitem__
    for head, nonterminal in enumerate(grammar.nonterminals):
        alternatives = [" ".join(map(spell, body)) for body in nonterminal.bodies]
        yield from with_leading_bars(f"{spell(head)} ->", alternatives)
        yield from examples(nonterminal, separator, "    #")
