"""As plain data, for JSON."""

from typing import Any

from streamlearn.grammar.cfg import Grammar, Symbol

FORMAT = 1


def as_data(grammar: Grammar) -> dict[str, Any]:
    names = [nonterminal.name for nonterminal in grammar.nonterminals]
    symbols: dict[Symbol, dict[str, str]] = {
        head: {"nonterminal": name} for head, name in enumerate(names)
    }
    for terminal in grammar.terminals():
        if isinstance(terminal, str):
            symbols[terminal] = {"token": terminal}
        else:
            symbols[terminal] = {"token": terminal.token, "pattern": terminal.regex}
    rules: list[dict[str, Any]] = [
        {"head": names[head], "body": [symbols[symbol] for symbol in body]}
        for head, body in grammar.rules()
    ]
    if grammar.weighted:
        counts = [count for one in grammar.nonterminals for count in one.counts]
        for rule, count, probability in zip(rules, counts, grammar.probabilities(), strict=True):
            rule |= {"count": count, "probability": probability}
    return {
        "format": FORMAT,
        "start": names[0] if names else None,
        "nonterminals": [
            {"name": one.name, "examples": one.examples} for one in grammar.nonterminals
        ],
        "rules": rules,
    }
